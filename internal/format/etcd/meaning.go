package etcd

import (
	"strings"
	"time"
)

// Fault is a kind of error with which etcd says that it could not do its work.
type Fault uint8

// Other errors, such as a compacted revision, are answers in good order, and are NoFault.
const (
	NoFault Fault = iota
	TimedOut
	LeaderChanged
	NoLeader
	NoSpace
	OtherFault
)

// faults are from api/v3rpc/rpctypes/error.go and the server's own errors. A longer one comes before its start.
var faults = []struct {
	text  string
	fault Fault
}{
	{"etcdserver: request timed out, possibly due to previous leader failure", LeaderChanged},
	{"etcdserver: request timed out", TimedOut},
	{"etcdserver: leader changed", LeaderChanged},
	{"etcdserver: no leader", NoLeader},
	{"etcdserver: mvcc: database space exceeded", NoSpace},
	{"etcdserver: no space", NoSpace},
	{"etcdserver: too many requests", OtherFault},
	{"etcdserver: corrupt cluster", OtherFault},
}

// RequestTimeout is how long etcd works on a request before it answers TimedOut, with the default election timeout.
const RequestTimeout = 7 * time.Second

// FaultIn finds the first such error that text quotes.
func FaultIn(text string) (fault Fault, quoted string) {
	if !strings.Contains(text, "etcdserver: ") {
		return NoFault, ""
	}
	for _, f := range faults {
		if strings.Contains(text, f.text) {
			return f.fault, f.text
		}
	}
	return NoFault, ""
}

// Kind says what a line of etcd or of kine reports.
type Kind uint8

// Kinds of line.
const (
	Other Kind = iota
	SlowSync
	SlowApply
	SlowSQL
	LostLeader
	ElectedLeader
	AlarmNoSpace
	Stopping
	Starting
	LateHeartbeat
)

// Report is what one line says. Parts that it lacks are zero.
type Report struct {
	Kind Kind
	Took time.Duration
	// Member is the id of the writer. Leader is the one that was lost or elected, and Previous the one that it replaced.
	Member, Leader, Previous string
	// Term is that in which a leader was elected.
	Term string
}

// Read takes a line's message. pair returns the value of one of its pairs.
func Read(message string, pair func(key string) string) Report {
	switch {
	case message == "slow fdatasync":
		return Report{Kind: SlowSync, Took: duration(pair("took"))}
	case strings.HasPrefix(message, "wal: sync duration of "):
		return Report{Kind: SlowSync, Took: durationAfter(message, " of ")}
	case message == "apply request took too long":
		return Report{Kind: SlowApply, Took: duration(pair("took"))}
	case strings.HasPrefix(message, "etcdserver: ") && strings.HasSuffix(message, ") to execute"):
		return Report{Kind: SlowApply, Took: durationAfter(message, " took too long (")}
	case strings.HasPrefix(message, "Slow SQL"): // newer kine has the time as a field
		return Report{Kind: SlowSQL, Took: max(durationAfter(message, "(total time: "), duration(pair("duration")))}
	case (message == "alarm raised" || strings.HasSuffix(message, "due to an alarm")) && strings.HasSuffix(strings.TrimSpace(pair("alarm")), "NOSPACE"), strings.HasPrefix(message, "etcdserver: alarm NOSPACE raised"):
		return Report{Kind: AlarmNoSpace}
	case message == "received signal; shutting down", strings.HasPrefix(message, "pkg/osutil: received terminated signal"):
		return Report{Kind: Stopping}
	case message == "starting an etcd server", strings.HasPrefix(message, "etcdmain: etcd Version: "):
		return Report{Kind: Starting}
	case strings.HasPrefix(message, "leader failed to send out heartbeat on time"):
		return Report{Kind: LateHeartbeat, Took: duration(pair("exceeded-duration"))}
	case strings.HasPrefix(strings.TrimPrefix(message, "raft: "), "raft.node: "):
		return readRaft(message)
	default:
		return Report{}
	}
}

// readRaft reads "raft.node: A elected leader B", "A lost leader B" and "A changed leader from B to C", each before "at term N".
func readRaft(message string) Report {
	_, rest, _ := strings.Cut(message, "raft.node: ")
	switch words := strings.Fields(rest); {
	case len(words) == 7 && words[1] == "elected":
		return Report{Kind: ElectedLeader, Member: words[0], Leader: words[3], Term: words[6]}
	case len(words) == 7 && words[1] == "lost":
		return Report{Kind: LostLeader, Member: words[0], Leader: words[3]}
	case len(words) == 10 && words[1] == "changed":
		return Report{Kind: ElectedLeader, Member: words[0], Leader: words[6], Previous: words[4], Term: words[9]}
	default:
		return Report{}
	}
}

func durationAfter(text, mark string) time.Duration {
	at := strings.LastIndex(text, mark)
	if at < 0 {
		return 0
	}
	text = text[at+len(mark):]
	if end := strings.IndexAny(text, ",)"); end >= 0 {
		text = text[:end]
	}
	return duration(text)
}

// duration returns zero for what cannot be the length of one operation.
func duration(text string) time.Duration {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 || d > time.Hour {
		return 0
	}
	return d
}
