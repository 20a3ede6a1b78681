package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

const (
	// maxMarks bounds the marks on the timeline.
	maxMarks = 20_000
	// maxMarkBytes bounds the memory of their signs, and that of the tenures from which holders are told. Each takes markBytes beside its text.
	maxMarkBytes, markBytes = 8 << 20, 400
	// graveWithin is how near an incident a mark must be to bear on it.
	graveWithin = 10 * time.Second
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
	signs   []*evidence.Sign
	tenures map[string][]tenure
	// losses has the times in which each election's lease was lost.
	losses                 map[string][]evidence.Period
	lossCount              int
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

// addLosses takes every incident, shown or not. It keeps no more than there can be marks.
func (m *marks) addLosses(i *explain.Incident) {
	for _, g := range i.Lost() {
		if g.Purpose() != apipath.LeaderElection || m.lossCount == maxMarks {
			continue
		}
		name, p := g.Lease.FullName(), i.Period
		p.End = evidence.Later(p.End, g.Word.Time)
		m.losses[name], m.lossCount = append(m.losses[name], p), m.lossCount+1
	}
}

// isHandover reports a holder's last words that the analysis took for no loss, since it had been told to stop.
func (m *marks) isHandover(s *evidence.Sign) bool {
	if s.Kind != evidence.ElectorGaveUp || m.lossCount == maxMarks {
		return false
	}
	return !slices.ContainsFunc(m.losses[s.Lease.FullName()], func(p evidence.Period) bool { return p.Near(s.Period, evidence.Skew) })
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

// list returns the marks in order of time. What a server or etcd shrugged off is not grave.
func (m *marks) list(incidents []*finding) (all []pageMark) {
	for _, s := range m.signs {
		lane := laneOf(s.Writer)
		if s.Lease.Name != "" {
			lane = pageLane{leaseLane, s.Lease.FullName()}
		}
		mark := markBySign[s.Kind]
		if lane.Kind != leaseLane && mark.grave {
			mark.grave = slices.ContainsFunc(incidents, func(f *finding) bool { return f.Near(s.Period, graveWithin) })
		}
		if m.isHandover(s) {
			mark.says, mark.grave = "its holder was stopped, and handed it over", false
		}
		all = append(all, pageMark{lane, s.Start.UnixMilli(), s.End.UnixMilli(), mark.says, mark.grave, newPageLine(s.Line)})
	}
	for _, name := range slices.Sorted(maps.Keys(m.tenures)) {
		own := m.tenures[name]
		for n := 1; n < len(own); n++ {
			at, says := own[n].Line.Time.UnixMilli(), fmt.Sprintf("passed from %s to %s", own[n-1].client, own[n].client)
			all = append(all, pageMark{pageLane{leaseLane, name}, at, at, says, false, newPageLine(own[n].Line)})
		}
	}
	slices.SortStableFunc(all, func(a, b pageMark) int { return cmp.Compare(a.End, b.End) })
	return all
}

func laneOf(w *evidence.Writer) pageLane {
	if w.IsServer() {
		return pageLane{serverLane, w.Label()}
	}
	return pageLane{etcdLane, w.Label()}
}
