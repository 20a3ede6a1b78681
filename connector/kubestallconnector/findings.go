package kubestallconnector

import (
	"maps"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

const (
	// forgetTold is how long what was sent is remembered after the analysis last showed it. It shows an open incident every few seconds.
	forgetTold = 2 * incident.LongestSilence
	// laterEnd is how much longer an incident must have grown to be sent again.
	laterEnd = 10 * time.Second
)

// finding is an incident, a stall, or a lease that was likely lost outside any stall.
type finding struct {
	resource pcommon.Resource
	// whole is the incident that it is, or is a part of.
	whole      *explain.Incident
	isIncident bool
	stall      *explain.Stall
	leases     []*lease.Gap
	// continues says that it only has leases of a stall, which is sent by itself.
	continues bool
}

// told remembers what was sent of the incidents that are still open, so that each stall and verdict goes out once.
type told struct {
	incidents map[incidentKey]*toldIncident
	// parts has when each was last shown.
	parts map[partKey]time.Time
}

type incidentKey struct {
	cluster string
	id      explain.ID
}

type toldIncident struct {
	severity         string
	cause            *explain.Cause
	lost             int
	end, sent, shown time.Time
}

// partKey is a stall, or a verdict on a lease in one, or outside any in an incident.
type partKey struct {
	server  *evidence.Writer
	start   int64
	id      explain.ID
	lease   apipath.Target
	verdict string
}

func newTold() told {
	return told{incidents: map[incidentKey]*toldIncident{}, parts: map[partKey]time.Time{}}
}

func (t *told) isNew(key partKey) bool {
	_, wasTold := t.parts[key]
	t.parts[key] = time.Now()
	return !wasTold
}

func (t *told) forget(now time.Time) {
	maps.DeleteFunc(t.incidents, func(_ incidentKey, i *toldIncident) bool { return now.Sub(i.shown) > forgetTold })
	maps.DeleteFunc(t.parts, func(_ partKey, shown time.Time) bool { return now.Sub(shown) > forgetTold })
}

func (c *stallConnector) addFinal(i *explain.Incident) {
	c.addIncident(i, i.Noticed)
}

// addIncident sends what is new of it. What was noticed after quiet still goes on.
func (c *stallConnector) addIncident(i *explain.Incident, quiet time.Time) {
	c.addEvent(i, !i.Noticed.After(quiet))
	inStall := map[apipath.Target]bool{}
	for _, s := range i.Stalls {
		key, hasEnded := partKey{server: s.Server, start: s.Start.UnixNano()}, !s.Noticed.After(quiet)
		leases := pick.Where(s.Leases, func(g *lease.Gap) bool {
			inStall[g.Lease] = inStall[g.Lease] || g.IsLost()
			return (hasEnded || g.IsLost()) && c.told.isNew(key.with(g))
		})
		if isNew := hasEnded && c.told.isNew(key); isNew || len(leases) > 0 {
			c.addFinding(s.Server, finding{whole: i, stall: s, leases: leases, continues: !isNew})
		}
	}
	for _, g := range i.Lost() {
		if c.told.isNew(partKey{id: i.ID, lease: g.Lease}) {
			c.clusters.of(i.Cluster).addLoss(g, i.Cause.Name)
		}
		if !inStall[g.Lease] && c.told.isNew(partKey{server: g.Server, id: i.ID}.with(g)) {
			c.addFinding(g.Server, finding{whole: i, leases: []*lease.Gap{g}})
		}
	}
}

func (key partKey) with(g *lease.Gap) partKey {
	key.lease, key.verdict = g.Lease, explain.StallVerdict(g)
	return key
}

// addEvent sends an incident again if it has changed. It counts again only if it has grown worse.
func (c *stallConnector) addEvent(i *explain.Incident, hasEnded bool) {
	now, before := time.Now(), pick.Entry(c.told.incidents, incidentKey{i.Cluster, i.ID})
	before.shown = now
	isWorse := slices.Index(explain.Severities, i.Severity) > slices.Index(explain.Severities, before.severity)
	hasChanged := i.Severity != before.severity || i.Cause != before.cause || len(i.Lost()) != before.lost || i.End.Sub(before.end) > laterEnd
	if !isWorse && (!hasChanged || !hasEnded && now.Sub(before.sent) < incident.LongestSilence) {
		return
	}
	*before = toldIncident{severity: i.Severity, cause: i.Cause, lost: len(i.Lost()), end: i.End, sent: now, shown: now}
	cluster := c.clusters.of(i.Cluster)
	if isWorse {
		cluster.add(i)
	}
	c.found = append(c.found, finding{resource: cluster.resource, whole: i, isIncident: true})
}

func (c *stallConnector) addFinding(server *evidence.Writer, f finding) {
	m := c.meters.of(server)
	f.resource = m.resource
	if server.IsServer() {
		m.addFinding(f)
	} else {
		cluster := c.clusters.of(server.Cluster)
		countVerdicts(cluster.verdicts, f)
		cluster.changed = true
	}
	for rest, isFirst := f.leases, true; isFirst || len(rest) > 0; isFirst, f.continues = false, true {
		n := min(len(rest), maxRecords)
		f.leases, rest = rest[:n], rest[n:]
		c.found = append(c.found, f)
	}
}
