package telemetry

import (
	"crypto/sha256"
	"crypto/subtle"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// Shift moves logs and spans in time. It also gives them ids that belong to this shift,
// since a back end would merge the copy with the original into one trace.
func Shift(logs plog.Logs, traces ptrace.Traces, by time.Duration) {
	s := shifter{by: by, mask: sha256.Sum256([]byte(by.String()))}
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				record.SetTimestamp(s.time(record.Timestamp()))
				record.SetTraceID(s.traceID(record.TraceID()))
				record.SetSpanID(s.spanID(record.SpanID()))
			}
		}
	}
	for _, resource := range traces.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				s.span(span)
			}
		}
	}
}

type shifter struct {
	by   time.Duration
	mask [sha256.Size]byte
}

func (s *shifter) span(span ptrace.Span) {
	span.SetStartTimestamp(s.time(span.StartTimestamp()))
	span.SetEndTimestamp(s.time(span.EndTimestamp()))
	span.SetTraceID(s.traceID(span.TraceID()))
	span.SetSpanID(s.spanID(span.SpanID()))
	span.SetParentSpanID(s.spanID(span.ParentSpanID()))
	for _, event := range span.Events().All() {
		event.SetTimestamp(s.time(event.Timestamp()))
	}
	for _, link := range span.Links().All() {
		link.SetTraceID(s.traceID(link.TraceID()))
		link.SetSpanID(s.spanID(link.SpanID()))
	}
}

func (s *shifter) time(t pcommon.Timestamp) pcommon.Timestamp {
	if t == 0 {
		return 0
	}
	return pcommon.NewTimestampFromTime(t.AsTime().Add(s.by))
}

func (s *shifter) traceID(id pcommon.TraceID) pcommon.TraceID {
	if !id.IsEmpty() {
		subtle.XORBytes(id[:], id[:], s.mask[:])
	}
	return id
}

func (s *shifter) spanID(id pcommon.SpanID) pcommon.SpanID {
	if !id.IsEmpty() {
		subtle.XORBytes(id[:], id[:], s.mask[:])
	}
	return id
}
