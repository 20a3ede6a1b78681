// Package waterfall finds one request in saved logs, and draws it for a terminal.
package waterfall

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/origin"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// maxRecords bounds what is kept of one id, which a client can put on any number of requests.
const maxRecords = 200

// Finder gathers the spans and records of the traces that an id names. Two blocks can have one number.
type Finder struct {
	id      string
	traces  []*trace
	kept    int
	leftOut int
}

type trace struct {
	id      pcommon.TraceID
	spans   []ptrace.Span
	records []record
}

type record struct {
	at         time.Time
	file, text string
	line       uint64
}

// NewFinder takes a trace id, an audit id, or a block's number, also as "Trace[N]".
func NewFinder(id string) *Finder {
	f := &Finder{id: strings.Trim(strings.TrimPrefix(id, "Trace"), "[]:")}
	if parsed, err := uuid.Parse(id); err == nil {
		f.traces = []*trace{{id: pcommon.TraceID(parsed)}}
	}
	return f
}

// NeedsSurvey reports whether the logs must be read once before, to learn the trace id.
func (f *Finder) NeedsSurvey() bool {
	return len(f.traces) == 0
}

// Survey looks in a batch for the trace id.
func (f *Finder) Survey(batch *telemetry.Batch, _ origin.File) {
	for i := range batch.Entries() {
		e := &batch.Entries()[i]
		if f.names(e) && f.traceOf(e) == nil && len(f.traces) < maxRecords {
			f.traces = append(f.traces, &trace{id: e.TraceID})
		}
	}
}

func (f *Finder) names(e *decode.Entry) bool {
	if e.Event != nil {
		return e.Event.ID == f.id
	}
	if e.Block == nil {
		return false
	}
	root := e.Block.Root()
	return strconv.FormatInt(e.Block.Number, 10) == f.id || root != nil && root.Field("audit-id") == f.id
}

func (f *Finder) traceOf(e *decode.Entry) *trace {
	if at := slices.IndexFunc(f.traces, func(t *trace) bool { return t.id == e.TraceID }); at >= 0 && e.TraceID != [16]byte{} {
		return f.traces[at]
	}
	return nil
}

// Add keeps what a batch has of the traces.
func (f *Finder) Add(batch *telemetry.Batch, file origin.File) {
	for i := range batch.Entries() {
		e := &batch.Entries()[i]
		t := f.traceOf(e)
		switch {
		case t == nil, e.Part > 1:
		case f.kept >= maxRecords:
			f.leftOut++
		case t.add(e, file.Name):
			f.kept++
		}
	}
}

// add reports false for a record that it has already.
func (t *trace) add(e *decode.Entry, file string) bool {
	if slices.ContainsFunc(t.records, func(r record) bool { return r.text == e.Body && r.at.Equal(e.Time) }) {
		return false
	}
	t.records = append(t.records, record{at: e.Time, file: file, line: e.Origin, text: strings.Clone(e.Body)})

	var one telemetry.Batch
	one.Add(e)
	for _, group := range one.Traces(pcommon.NewResource(), telemetry.StepSpans).ResourceSpans().All() {
		for _, span := range group.ScopeSpans().At(0).Spans().All() {
			t.spans = append(t.spans, span)
		}
	}
	return true
}

// Found reports whether any record has the id.
func (f *Finder) Found() bool {
	return f.kept > 0
}
