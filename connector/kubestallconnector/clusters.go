package kubestallconnector

import (
	"maps"
	"math"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/coverage"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/postmortem"
)

// maxNamed bounds a cluster's series that name a lease or an etcd member, for each metric.
const maxNamed = 256

// These stand for the leases that have no series of their own.
const everyNode, otherLeases = "(nodes)", "(others)"

// clusterMeter holds what is counted and gauged of a whole cluster.
type clusterMeter struct {
	name     string
	resource pcommon.Resource
	since    time.Time
	// changed asks for its counters to go out, and moved for its gauges.
	changed, moved bool

	// verdicts are those that no server's log shows.
	incidents, losses, verdicts, slowSyncs map[labels]int64
	// omits has an entry for each omission, once the cluster's audit logs can tell.
	omits map[coverage.Omission]bool

	pages                  pages
	active, info, headroom gauge
}

// clusterMeters holds a meter for each cluster of the analysis's writers, by name.
type clusterMeters map[string]*clusterMeter

// of starts every count of incidents at zero.
func (ms clusterMeters) of(name string) *clusterMeter {
	if m := ms[name]; m != nil {
		return m
	}
	m := &clusterMeter{
		name: name, resource: postmortem.Resource(name), since: time.Now(), changed: true, moved: true, omits: map[coverage.Omission]bool{},
		incidents: map[labels]int64{}, losses: map[labels]int64{}, verdicts: map[labels]int64{}, slowSyncs: map[labels]int64{},
	}
	for _, severity := range explain.Severities {
		for _, cause := range explain.AllCauses() {
			m.incidents[labels{severity, cause.Name, cause.Reason}] = 0
		}
	}
	m.active.set(points{keyOf(explain.Major, evidence.Unknown, ""): 0}) // so that a calm cluster is told from one that is not seen
	ms[name] = m
	return m
}

func (m *clusterMeter) add(i *explain.Incident) {
	m.incidents[labels{i.Severity, i.Cause.Name, i.Cause.Reason}]++
	m.changed = true
}

func (m *clusterMeter) addLoss(g *lease.Gap, cause string) {
	key := labels{g.Lease.Namespace, g.Lease.Name, cause}
	if g.Purpose() == apipath.NodeHeartbeat {
		key[1] = everyNode
	} else if m.losses[key] == 0 && len(m.losses) >= maxNamed {
		key[0], key[1] = "", otherLeases
	}
	m.losses[key]++
	m.changed = true
}

func (m *clusterMeter) addSlowSyncs(member string, n int64) {
	if _, isKnown := m.slowSyncs[labels{member}]; isKnown && n == 0 || !isKnown && len(m.slowSyncs) >= maxNamed {
		return
	}
	m.slowSyncs[labels{member}] += n
	m.changed = true
}

// setState keeps at zero what has been active, since that is no more series than there are causes.
func (m *clusterMeter) setState(state incident.State, now time.Time) {
	active, info, headroom := maps.Clone(m.active.now), points{}, points{}
	for key := range active {
		active[key] = 0
	}
	for _, i := range state.Ongoing {
		active[keyOf(i.Severity, i.Cause.Name, i.Cause.Reason)] = 1
	}
	m.pages.update(state.Ongoing, now)
	for _, p := range m.pages {
		if p != nil && p.labels != nil {
			info[keyOf(p.labels...)] = float64(p.changed.UnixMilli()) / 1000
		}
	}
	for _, h := range state.Headrooms[:min(len(state.Headrooms), maxNamed)] {
		headroom[keyOf(h.Lease.Namespace, h.Lease.Name)] = math.Round(h.Share()*100) / 100
	}
	m.moved = slices.Contains([]bool{m.active.set(active), m.info.set(info), m.headroom.set(headroom), m.moved}, true)
}

// setOmitted returns the omissions that are new.
func (m *clusterMeter) setOmitted(omitted []coverage.Omission) (fresh []coverage.Omission) {
	for _, omission := range coverage.Omissions {
		did, isKnown := m.omits[omission]
		does := slices.Contains(omitted, omission)
		m.omits[omission], m.changed = does, m.changed || !isKnown || did != does
		if does && !did {
			fresh = append(fresh, omission)
		}
	}
	return fresh
}

// clusterReading is a meter that is due to go out. Its gauges always do.
type clusterReading struct {
	*clusterMeter
	withCounters bool
}

// track returns the meters that changed, or all, and then keeps only those of the tracked clusters.
func (ms clusterMeters) track(names []string, all bool) (due []clusterReading) {
	tracked := map[*clusterMeter]bool{}
	for _, name := range names {
		tracked[ms.of(name)] = true
	}
	for name, m := range ms {
		if !tracked[m] {
			m.setState(incident.State{}, time.Now())
			delete(ms, name)
		}
		if all || m.changed || m.moved {
			due = append(due, clusterReading{m, all || m.changed})
		}
		m.changed, m.moved = false, false
	}
	return due
}
