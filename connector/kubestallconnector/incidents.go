package kubestallconnector

import (
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/incident/coverage"
	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// maxQuote keeps all of an event's attributes under Loki's 64 KB.
const maxQuote = 400

// clusterMeter holds one cluster's count of incidents.
type clusterMeter struct {
	name      string
	resource  pcommon.Resource
	since     time.Time
	changed   bool
	incidents map[labels]int64
	// omits has an entry for each omission, once the cluster's audit logs can tell.
	omits map[coverage.Omission]bool
}

// clusterMeters holds a meter for each cluster of the analysis's writers, by name.
type clusterMeters map[string]*clusterMeter

// of starts every series at zero.
func (ms clusterMeters) of(name string) *clusterMeter {
	if m := ms[name]; m != nil {
		return m
	}
	m := &clusterMeter{name: name, resource: pcommon.NewResource(), since: time.Now(), changed: true, incidents: map[labels]int64{}, omits: map[coverage.Omission]bool{}}
	m.resource.Attributes().PutStr(attr.ServiceName, decode.APIServer)
	if name != "" {
		m.resource.Attributes().PutStr(attr.K8sClusterName, name)
	}
	for _, severity := range explain.Severities {
		for _, cause := range explain.AllCauses() {
			m.incidents[labels{severity, cause.Name, cause.Reason}] = 0
		}
	}
	ms[name] = m
	return m
}

func (m *clusterMeter) add(i *explain.Incident) {
	m.incidents[labels{i.Severity, i.Cause.Name, i.Cause.Reason}]++
	m.changed = true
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

// track returns the meters that changed, or all, and then keeps only those of the tracked clusters.
func (ms clusterMeters) track(names []string, all bool) (due []*clusterMeter) {
	tracked := map[*clusterMeter]bool{}
	for _, name := range names {
		tracked[ms.of(name)] = true
	}
	for name, m := range ms {
		if all || m.changed {
			due = append(due, m)
		}
		m.changed = false
		if !tracked[m] {
			delete(ms, name)
		}
	}
	return due
}

func describeIncident(i *explain.Incident) string {
	text := fmt.Sprintf("A %s incident of %.1f s. Likely cause: %s.", i.Severity, i.Duration().Seconds(), i.Label())
	if lost := namesOf(i.Lost()); len(lost) > 0 {
		text += " Lost or likely lost: " + plaintext.Some(lost, 3) + "."
	}
	return text
}

func putIncident(attrs pcommon.Map, i *explain.Incident) {
	attrs.PutStr(attr.IncidentID, i.ID.String())
	attrs.PutStr(attr.IncidentStart, stamp(i.Start))
	attrs.PutStr(attr.IncidentEnd, stamp(i.End))
	attrs.PutStr(attr.IncidentSeverity, i.Severity)
	attrs.PutStr(attr.IncidentCause, i.Cause.Name)
	attrs.PutStr(attr.IncidentReason, i.Cause.Reason)
	attrs.PutInt(attr.IncidentRequests, int64(i.Requests))
	attrs.PutInt(attr.IncidentFailedRequests, int64(i.Failed))
	putNames(attrs, attr.IncidentServers, i.ServerLabels())
	putNames(attrs, attr.IncidentAdvice, i.Advice)
	putMaps(attrs, attr.IncidentCulprits, i.Culprits, func(m pcommon.Map, c detect.Culprit) {
		m.PutStr("kind", c.Kind)
		m.PutStr("name", c.Name)
	})
	putMaps(attrs, attr.IncidentEvidence, i.Claims(), putClaim)
	putMaps(attrs, attr.IncidentLeases, i.Leases, func(m pcommon.Map, l *lease.Gap) {
		m.PutStr("namespace", l.Lease.Namespace)
		m.PutStr("name", l.Lease.Name)
		m.PutStr("purpose", l.Purpose())
		m.PutStr("verdict", l.Verdict())
		m.PutStr("holder", l.Holder)
		m.PutDouble("deadline_seconds", l.Deadline.Length.Seconds())
		m.PutStr("deadline_source", l.Deadline.Source)
		if !l.Unrenewed.IsZero() {
			m.PutDouble("gap_seconds", l.Unrenewed.Duration().Seconds())
		}
	})
}

func putClaim(m pcommon.Map, c evidence.Claim) {
	m.PutStr("says", c.Says)
	putMaps(m, "lines", c.Lines[:min(len(c.Lines), 1)], func(m pcommon.Map, l evidence.Line) {
		m.PutStr("file", l.File)
		m.PutStr("time", stamp(l.Time))
		m.PutStr("text", plaintext.Shorten(l.Text, maxQuote))
	})
}

func putMaps[T any](attrs pcommon.Map, key string, items []T, fill func(pcommon.Map, T)) {
	list := attrs.PutEmptySlice(key)
	for _, item := range items[:min(len(items), maxNames)] {
		fill(list.AppendEmpty().SetEmptyMap(), item)
	}
}

func stamp(t time.Time) string {
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}
