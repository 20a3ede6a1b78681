package waterfall

import (
	"cmp"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"
)

// Found is the traces for a program. Its keys are fixed, and no list is null.
type Found struct {
	Traces []Trace `json:"traces"`
	// LeftOut counts the records past the first 200.
	LeftOut int `json:"records_left_out"`
}

// Trace has its spans and its records, each in order of time.
type Trace struct {
	ID      string   `json:"trace_id"`
	Spans   []Span   `json:"spans"`
	Records []Record `json:"records"`
}

// Span has the attributes that OTLP gives it, as text.
type Span struct {
	ID         string            `json:"span_id"`
	Parent     string            `json:"parent_id"`
	Name       string            `json:"name"`
	Start      time.Time         `json:"start"`
	Duration   float64           `json:"duration_seconds"`
	Error      string            `json:"error,omitempty"`
	Attributes map[string]string `json:"attributes"`
}

// Record is one of the log's.
type Record struct {
	File string    `json:"file"`
	Line uint64    `json:"line"`
	Time time.Time `json:"time"`
	Text string    `json:"text"`
}

// All returns what Write draws.
func (f *Finder) All() Found {
	found := Found{Traces: []Trace{}, LeftOut: f.leftOut}
	for _, t := range f.traces {
		if len(t.records) == 0 {
			continue
		}
		out := Trace{ID: t.id.String(), Spans: []Span{}}
		for _, span := range t.spans {
			out.Spans = append(out.Spans, newSpan(span))
		}
		for _, r := range t.records {
			out.Records = append(out.Records, Record{r.file, r.line, r.at.UTC(), r.text})
		}
		slices.SortStableFunc(out.Spans, func(a, b Span) int { return a.Start.Compare(b.Start) })
		slices.SortStableFunc(out.Records, func(a, b Record) int { return a.Time.Compare(b.Time) })
		found.Traces = append(found.Traces, out)
	}
	return found
}

func newSpan(span ptrace.Span) Span {
	p := periodOf(span)
	out := Span{ID: span.SpanID().String(), Parent: span.ParentSpanID().String(), Name: span.Name(), Start: p.Start.UTC(), Duration: p.Duration().Seconds(), Attributes: map[string]string{}}
	if span.Status().Code() == ptrace.StatusCodeError {
		out.Error = cmp.Or(span.Status().Message(), "failed")
	}
	for key, value := range span.Attributes().All() {
		out.Attributes[key] = value.AsString()
	}
	return out
}
