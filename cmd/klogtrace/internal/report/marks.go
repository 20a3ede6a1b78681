package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident"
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

var markBySign = map[incident.SignKind]struct {
	says  string
	grave bool
}{
	incident.SlowSync:        {"slow sync", true},
	incident.SlowSQL:         {"slow SQL", true},
	incident.LeaderLost:      {"leader lost", true},
	incident.LeaderElected:   {"leader elected", false},
	incident.EtcdStopping:    {"told to stop", false},
	incident.ServerStopping:  {"shutting down", false},
	incident.ServerStarted:   {"started", false},
	incident.ElectorAcquired: {"acquired", false},
	incident.ElectorGaveUp:   {"its holder gave up", true},
	incident.NodeMarked:      {"node marked unknown", true},
}

// tenure is a run of one client's renewals. Its line is that of the first.
type tenure struct {
	incident.Fact
	client incident.Client
}

// marks gathers what the timeline shows beside requests.
type marks struct {
	signs                  []*incident.Sign
	tenures                map[string][]tenure
	signBytes, tenureBytes int
	cut                    bool
}

func (m *marks) addSign(s *incident.Sign) {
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

func (m *marks) addPulses(pulses []incident.Pulse) {
	for i := range pulses {
		p := &pulses[i]
		if !p.Renews || p.Lease.LeasePurpose() != apipath.LeaderElection {
			continue
		}
		lease := p.Lease.FullName()
		own := m.tenures[lease]
		if last := len(own) - 1; last >= 0 && own[last].client == p.Client && p.End.Sub(own[last].End).Abs() <= m.tenureGap() {
			own[last].End = p.End
			continue
		}
		m.tenureBytes += markBytes + len(p.Line.Text) + len(lease) + len(p.Client.Program)
		if m.tenureBytes > maxMarkBytes {
			m.cut = true
			continue
		}
		next := tenure{p.Fact, p.Client.Clone()}
		next.Line.Text = strings.Clone(p.Line.Text)
		m.tenures[lease] = append(own, next)
	}
}

// tenureGap is a time in which a standby cannot take a lease and lose it again.
func (m *marks) tenureGap() time.Duration {
	// So many tenures come from holders that renew seldom, and their leases last longer still.
	if m.tenureBytes > maxMarkBytes/2 {
		return time.Minute
	}
	return 10 * time.Second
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
		slices.SortStableFunc(own, func(a, b tenure) int { return a.Start.Compare(b.Start) })
		for n := 1; n < len(own); n++ {
			if at := own[n].Start.UnixMilli(); own[n].client != own[n-1].client {
				says := fmt.Sprintf("passed from %s to %s", own[n-1].client, own[n].client)
				all = append(all, pageMark{pageLane{leaseLane, lease}, at, at, says, false, newPageLine(own[n].Line)})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b pageMark) int { return cmp.Compare(a.Start, b.Start) })
	return all
}

func laneOf(w *incident.Writer) pageLane {
	if w.IsServer() {
		return pageLane{serverLane, w.Label()}
	}
	return pageLane{etcdLane, w.Label()}
}
