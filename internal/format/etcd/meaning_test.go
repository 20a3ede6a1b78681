package etcd

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var faultByText = map[string]Fault{
	"rpc error: etcdserver: request timed out":                               TimedOut,
	"etcdserver: request timed out, possibly due to previous leader failure": LeaderChanged,
	"etcdserver: leader changed":                                             LeaderChanged,
	"etcdserver: no leader":                                                  NoLeader,
	"etcdserver: mvcc: database space exceeded":                              NoSpace,
	"etcdserver: no space":                                                   NoSpace,
	"etcdserver: too many requests":                                          OtherFault,
	"etcdserver: corrupt cluster":                                            OtherFault,
	"etcdserver: mvcc: required revision has been compacted":                 NoFault,
	"request timed out":                                                      NoFault,
}

// Each of a line's pairs has the one value.
var reports = []struct {
	message, value string
	want           Report
}{
	{"slow fdatasync", "1h", Report{Kind: SlowSync, Took: time.Hour}},
	{"slow fdatasync", "1h1ns", Report{Kind: SlowSync}},
	{"slow fdatasync", "-1ns", Report{Kind: SlowSync}},
	{"wal: sync duration of 2s, expected less than 1s", "", Report{Kind: SlowSync, Took: 2 * time.Second}},
	{"apply request took too long", "1s", Report{Kind: SlowApply, Took: time.Second}},
	{`etcdserver: request " took too long (9s)" took too long (1s) to execute`, "", Report{Kind: SlowApply, Took: time.Second}},
	{"Slow SQL (started: noon) (total time: 1s): SELECT 1", "", Report{Kind: SlowSQL, Took: time.Second}},
	{"Slow SQL: SELECT 1", "1s", Report{Kind: SlowSQL, Took: time.Second}},
	{"alarm raised", "NOSPACE", Report{Kind: AlarmNoSpace}},
	{"alarm raised", "CORRUPT", Report{}},
	{"etcdserver: alarm NOSPACE raised by peer a", "", Report{Kind: AlarmNoSpace}},
	{"received signal; shutting down", "", Report{Kind: Stopping}},
	{"pkg/osutil: received terminated signal, shutting down...", "", Report{Kind: Stopping}},
	{"raft: raft.node: a elected leader b at term 2", "", Report{Kind: ElectedLeader, Member: "a", Leader: "b", Term: "2"}},
	{"raft.node: a lost leader b at term 2", "", Report{Kind: LostLeader, Member: "a", Leader: "b"}},
	{"raft.node: a changed leader from b to c at term 2", "", Report{Kind: ElectedLeader, Member: "a", Leader: "c", Previous: "b", Term: "2"}},
	{"raft.node: a changed leader from b", "", Report{}},
	{"raft.node: a lost", "", Report{}},
}

func TestFaultIn(t *testing.T) {
	for text, want := range faultByText {
		got, _ := FaultIn(text)
		assert.Equal(t, want, got, text)
	}
}

func TestRead(t *testing.T) {
	for _, r := range reports {
		assert.Equal(t, r.want, Read(r.message, func(string) string { return r.value }), r.message)
	}
}

func FuzzMeaning(f *testing.F) {
	for _, r := range reports {
		f.Add(r.message, r.value)
	}
	for text := range faultByText {
		f.Add(text, "")
	}
	f.Fuzz(func(t *testing.T, message, value string) {
		fault, quoted := FaultIn(message)
		assert.Equal(t, fault == NoFault, quoted == "")
		report := Read(message, func(string) string { return value })
		assert.True(t, report.Took >= 0 && report.Took <= time.Hour, report.Took)
		for _, part := range []string{quoted, report.Member, report.Leader, report.Previous} {
			assert.Contains(t, message, part)
		}
	})
}
