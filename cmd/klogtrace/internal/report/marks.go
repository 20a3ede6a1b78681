package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

const (
	// maxMarks bounds the marks on the timeline.
	maxMarks = 20_000
	// maxMarkBytes bounds the memory of their signs, and that of the tenures from which holders are told. Each takes markBytes beside its text.
	maxMarkBytes, markBytes = 8 << 20, 400
)

// Kinds of lane.
const serverLane, etcdLane, leaseLane = "server", "etcd", "lease"

// pageLane is a row of the timeline.
type pageLane struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// pageMark is an event in a lane.
type pageMark struct {
	Lane  pageLane  `json:"lane"`
	Start int64     `json:"start"`
	End   int64     `json:"end"`
	Says  string    `json:"says"`
	Grave bool      `json:"grave,omitempty"`
	Line  *pageLine `json:"line"`
}

var markBySign = map[evidence.SignKind]struct {
	says  string
	grave bool
}{
	evidence.SlowSync:        {"slow sync", true},
	evidence.SlowSQL:         {"slow SQL", true},
	evidence.LeaderLost:      {"leader lost", true},
	evidence.LeaderElected:   {"leader elected", false},
	evidence.EtcdStopping:    {"told to stop", false},
	evidence.ServerStopping:  {"shutting down", false},
	evidence.ServerStarted:   {"started", false},
	evidence.ElectorAcquired: {"acquired", false},
	evidence.ElectorGaveUp:   {"its holder gave up", true},
	evidence.NodeMarked:      {"node marked unknown", true},
}

// tenure is one client's time as the holder. Its line is that of its first renewal.
type tenure struct {
	Line   evidence.Line
	client evidence.Client
}

// marks gathers what the timeline shows beside requests.
type marks struct {
	signs                  []*evidence.Sign
	tenures                map[string][]tenure
	signBytes, tenureBytes int
	cut                    bool
}

func (m *marks) addSign(s *evidence.Sign) {
	if _, isMark := markBySign[s.Kind]; !isMark {
		return
	}
	m.signBytes += markBytes + len(s.Line.Text) + len(s.Lease.Name)
	if len(m.signs) >= maxMarks || m.signBytes > maxMarkBytes {
		m.cut = true
		return
	}
	own := *s
	m.signs = append(m.signs, &own)
}

// addRun takes runs in order of time.
func (m *marks) addRun(run *evidence.Run) {
	if run.Kind != evidence.Renewing || run.Lease.LeasePurpose() != apipath.LeaderElection {
		return
	}
	name, client := run.Lease.FullName(), run.Client.At(run.Writer)
	own := m.tenures[name]
	if len(own) > 0 && own[len(own)-1].client == client {
		return
	}
	m.tenureBytes += markBytes + len(run.First.Text) + len(name) + len(client.Program)
	if m.tenureBytes > maxMarkBytes {
		m.cut = true
		return
	}
	m.tenures[name] = append(own, tenure{run.First, client})
}

// list returns the marks in order of time.
func (m *marks) list() (all []pageMark) {
	for _, s := range m.signs {
		lane := laneOf(s.Writer)
		if s.Lease.Name != "" {
			lane = pageLane{leaseLane, s.Lease.FullName()}
		}
		mark := markBySign[s.Kind]
		all = append(all, pageMark{lane, s.Start.UnixMilli(), s.End.UnixMilli(), mark.says, mark.grave, newPageLine(s.Line)})
	}
	for _, lease := range slices.Sorted(maps.Keys(m.tenures)) {
		own := m.tenures[lease]
		for n := 1; n < len(own); n++ {
			at, says := own[n].Line.Time.UnixMilli(), fmt.Sprintf("passed from %s to %s", own[n-1].client, own[n].client)
			all = append(all, pageMark{pageLane{leaseLane, lease}, at, at, says, false, newPageLine(own[n].Line)})
		}
	}
	slices.SortStableFunc(all, func(a, b pageMark) int { return cmp.Compare(a.Start, b.Start) })
	return all
}

func laneOf(w *evidence.Writer) pageLane {
	if w.IsServer() {
		return pageLane{serverLane, w.Label()}
	}
	return pageLane{etcdLane, w.Label()}
}
