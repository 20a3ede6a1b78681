// Package postmortem writes an incident as OTLP, in the same way for a live log and a saved one.
package postmortem

import (
	"crypto/sha256"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const (
	// RootName is that of each incident's root span.
	RootName = "Incident"
	// Scope is the instrumentation scope of its trace.
	Scope = "github.com/klogtrace/klogtrace/connector/kubestallconnector"
)

const (
	// maxGaps bounds the lost leases that get a span, and longestName the characters of a step's name.
	maxGaps, longestName = 256, 160
	// instant is the length of a step that has none, since Jaeger warns of such a span.
	instant = time.Millisecond
)

// IDs returns those of the incident's trace and its root span.
func IDs(i *explain.Incident) (pcommon.TraceID, pcommon.SpanID) {
	return pcommon.TraceID(i.ID), spanID(i, RootName)
}

// spanID is the same each time that the incident is sent, so that a back end can tell a span that comes again.
func spanID(i *explain.Incident, part string) pcommon.SpanID {
	sum := sha256.Sum256(append(i.ID[:], part...))
	return pcommon.SpanID(sum[:8])
}

// AppendTrace adds a root, and under it a span for each step of the chain and each lost lease's gap.
func AppendTrace(spans ptrace.SpanSlice, i *explain.Incident) {
	t := trace{spans: spans, incident: i, whole: i.Period}
	root := spans.AppendEmpty()
	for n, step := range i.Chain {
		t.addStep(step, n)
	}
	lost := i.Lost()
	for _, g := range lost[:min(len(lost), maxGaps)] {
		t.addGap(g)
	}

	t.fill(root, RootName, RootName, t.whole)
	PutIncident(root.Attributes(), i)
	if i.Severity != explain.Minor {
		fail(root, i.Headline())
	}
	for _, request := range i.Links {
		link := root.Links().AppendEmpty()
		link.SetTraceID(request.TraceID)
		link.SetSpanID(request.SpanID)
	}
}

type trace struct {
	spans    ptrace.SpanSlice
	incident *explain.Incident
	// whole grows to hold every child, or Jaeger would take one for a skewed clock's and move it.
	whole evidence.Period
}

func (t *trace) fill(span ptrace.Span, name, part string, during evidence.Period) {
	during.End = evidence.Later(during.End, during.Start.Add(instant))
	t.whole.Cover(during)
	span.SetTraceID(pcommon.TraceID(t.incident.ID))
	span.SetSpanID(spanID(t.incident, part))
	span.SetName(name)
	span.SetKind(ptrace.SpanKindInternal)
	span.SetStartTimestamp(pcommon.NewTimestampFromTime(during.Start))
	span.SetEndTimestamp(pcommon.NewTimestampFromTime(during.End))
}

func (t *trace) child(name, part string, during evidence.Period) ptrace.Span {
	span := t.spans.AppendEmpty()
	t.fill(span, name, part, during)
	span.SetParentSpanID(spanID(t.incident, RootName))
	span.Attributes().PutStr(attr.IncidentID, t.incident.ID.String())
	return span
}

// addStep lets the step last until the last line that proves it.
func (t *trace) addStep(step explain.Step, n int) {
	during, alike := evidence.Instant(step.Time), 0
	for _, line := range step.Lines {
		during.End = evidence.Later(during.End, line.Time)
	}
	for _, earlier := range t.incident.Chain[:n] {
		if earlier.Time.Equal(step.Time) {
			alike++
		}
	}
	span := t.child(plaintext.Shorten(step.Says, longestName), fmt.Sprint(step.Time.UnixNano(), " ", alike), during)
	span.Attributes().PutStr(attr.IncidentSays, step.Says)
	for _, line := range step.Lines {
		event := span.Events().AppendEmpty()
		event.SetName(plaintext.Shorten(line.Text, maxQuote))
		event.SetTimestamp(pcommon.NewTimestampFromTime(line.Time))
		event.Attributes().PutStr(attr.LogFileName, line.File)
	}
}

func (t *trace) addGap(g *lease.Gap) {
	name, during := g.Lease.FullName(), g.Period
	if !g.Unrenewed.IsZero() {
		during = g.Unrenewed
	}
	span := t.child("Gap of "+name, name, during)
	span.Attributes().PutStr(attr.NamespaceName, g.Lease.Namespace)
	span.Attributes().PutStr(attr.LeaseName, g.Lease.Name)
	span.Attributes().PutStr(attr.LeasePurpose, g.Purpose())
	span.Attributes().PutStr(attr.LeaseVerdict, g.Verdict())
	fail(span, fmt.Sprintf("No renewal for %s, against a deadline of %v.", explain.LengthOf(g), g.Deadline.Length))
}

func fail(span ptrace.Span, message string) {
	span.Status().SetCode(ptrace.StatusCodeError)
	span.Status().SetMessage(message)
}
