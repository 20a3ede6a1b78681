package postmortem

import (
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// A list has maxItems, and a quote maxQuote characters. That keeps all of an event's attributes under Loki's 64 KB.
const maxItems, maxQuote = 32, 400

// Resource is that of a cluster's incidents.
func Resource(cluster string) pcommon.Resource {
	resource := pcommon.NewResource()
	resource.Attributes().PutStr(attr.ServiceName, decode.APIServer)
	if cluster != "" {
		resource.Attributes().PutStr(attr.K8sClusterName, cluster)
	}
	return resource
}

// PutIncident gives a span or an event the fields that the report has.
func PutIncident(attrs pcommon.Map, i *explain.Incident) {
	attrs.PutStr(attr.IncidentID, i.ID.String())
	attrs.PutStr(attr.IncidentSays, i.Headline())
	attrs.PutStr(attr.IncidentStart, stamp(i.Start))
	attrs.PutStr(attr.IncidentEnd, stamp(i.End))
	attrs.PutStr(attr.IncidentSeverity, i.Severity)
	attrs.PutStr(attr.IncidentCause, i.Cause.Name)
	attrs.PutStr(attr.IncidentReason, i.Cause.Reason)
	attrs.PutInt(attr.IncidentRequests, int64(i.Requests))
	attrs.PutInt(attr.IncidentFailedRequests, int64(i.Failed))
	PutNames(attrs, attr.IncidentServers, i.ServerLabels())
	PutNames(attrs, attr.IncidentAdvice, i.Advice)
	putMaps(attrs, attr.IncidentCulprits, i.Culprits, func(m pcommon.Map, c detect.Culprit) {
		m.PutStr("kind", c.Kind)
		m.PutStr("name", c.Name)
	})
	putMaps(attrs, attr.IncidentChanges, i.Changes, putChange)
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

func putChange(m pcommon.Map, c evidence.Change) {
	m.PutStr("time", stamp(c.Line.Time))
	m.PutStr("user", c.User)
	m.PutStr("verb", c.Verb)
	m.PutStr("resource", c.Target.Resource)
	m.PutStr("namespace", c.Target.Namespace)
	m.PutStr("name", c.Target.Name)
}

// PutNames puts the first of them.
func PutNames(attrs pcommon.Map, key string, names []string) {
	list := attrs.PutEmptySlice(key)
	for _, name := range names[:min(len(names), maxItems)] {
		list.AppendEmpty().SetStr(name)
	}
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
	for _, item := range items[:min(len(items), maxItems)] {
		fill(list.AppendEmpty().SetEmptyMap(), item)
	}
}

func stamp(t time.Time) string {
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}
