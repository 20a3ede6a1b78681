package logtest

import (
	"cmp"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// Span is a span in a form that compares and prints well.
type Span struct {
	Name, Kind          string
	TraceID, ID, Parent string
	Start, End          time.Time
	Error               string // the status message
	Attrs               map[string]string
	// Links has a trace's id and a span's, for each of an incident.
	Links []string
}

// Record is a log record in such a form. It leaves out the observed time and the file's name.
type Record struct {
	Time            time.Time
	Severity, Body  string
	TraceID, SpanID string
	Attrs           map[string]string
}

// Output is what a log became.
type Output struct {
	Spans   []Span
	Records []Record
	// Incidents are the spans of their traces, and Heartbeats counts those records. Neither are among the others.
	Incidents  []Span
	Heartbeats int
}

// AddTraces appends the spans in traces.
func (o *Output) AddTraces(traces ptrace.Traces) {
	for _, resource := range traces.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			for _, s := range scope.Spans().All() {
				o.addSpan(s.Links(), Span{
					Name: s.Name(), Kind: s.Kind().String(),
					TraceID: s.TraceID().String(), ID: s.SpanID().String(), Parent: s.ParentSpanID().String(),
					Start: s.StartTimestamp().AsTime(), End: s.EndTimestamp().AsTime(),
					Error: s.Status().Message(), Attrs: Attrs(s.Attributes()),
				})
			}
		}
	}
}

func (o *Output) addSpan(links ptrace.SpanLinkSlice, s Span) {
	if s.Attrs[attr.IncidentID] == "" {
		o.Spans = append(o.Spans, s)
		return
	}
	for _, link := range links.All() {
		s.Links = append(s.Links, link.TraceID().String()+link.SpanID().String())
	}
	o.Incidents = append(o.Incidents, s)
}

// AddLogs appends the records in logs.
func (o *Output) AddLogs(logs plog.Logs) {
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, r := range scope.LogRecords().All() {
				if r.EventName() == attr.HeartbeatEvent {
					o.Heartbeats++
					continue
				}
				attrs := Attrs(r.Attributes())
				delete(attrs, attr.LogFileName)
				o.Records = append(o.Records, Record{
					Time: r.Timestamp().AsTime(), Severity: r.SeverityText(), Body: r.Body().AsString(),
					TraceID: r.TraceID().String(), SpanID: r.SpanID().String(), Attrs: attrs,
				})
			}
		}
	}
}

// Attrs returns each attribute's value as text.
func Attrs(attrs pcommon.Map) map[string]string {
	texts := make(map[string]string, attrs.Len())
	for key, value := range attrs.All() {
		texts[key] = value.AsString()
	}
	return texts
}

// OfLines leaves out what the analysis added.
func (o *Output) OfLines() *Output {
	return &Output{Spans: o.Spans, Records: o.Records}
}

// Items returns the spans whose kube.trace.item is one of kinds.
func (o *Output) Items(kinds ...string) []Span {
	return slices.DeleteFunc(slices.Clone(o.Spans), func(s Span) bool { return !slices.Contains(kinds, s.Attrs[attr.TraceItem]) })
}

// SortedSpans returns the spans in the order of their ids.
func (o *Output) SortedSpans() []Span {
	return slices.SortedFunc(slices.Values(o.Spans), func(a, b Span) int { return cmp.Compare(a.ID, b.ID) })
}

// Bodies returns each record's body.
func (o *Output) Bodies() []string {
	bodies := make([]string, len(o.Records))
	for i, r := range o.Records {
		bodies[i] = r.Body
	}
	return bodies
}

// FailedTraces returns the ids of the traces that have an Error span.
func (o *Output) FailedTraces() map[string]bool {
	failed := map[string]bool{}
	for _, s := range o.Spans {
		if s.Error != "" {
			failed[s.TraceID] = true
		}
	}
	return failed
}
