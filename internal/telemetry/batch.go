// Package telemetry maps decoded entries to OpenTelemetry logs and spans.
package telemetry

import (
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// ScopeName is the instrumentation scope of all that is built here, whichever way the log came in.
const ScopeName = "github.com/klogtrace/klogtrace"

// A batch is full at either bound. With one last record it stays under the usual 4 MB request limit.
const (
	maxBatchItems = 512
	maxBatchText  = 256 << 10
	// maxLargeBatchItems is for a sender that has one batch at a time. Fewer requests cost an exporter less.
	maxLargeBatchItems = 2048
)

// Batch holds entries, and builds a signal from them only when asked. Building again gives
// fresh data, which a retry needs: a pipeline may have changed or emptied what it refused.
type Batch struct {
	entries []decode.Entry
	pairs   []klog.Pair
	events  []audit.Event
	// withSpans indexes the entries that give spans, so that Traces need not visit the many others.
	withSpans []int
	items     int
	text      int
}

// Add keeps a copy of the entry.
func (b *Batch) Add(e *decode.Entry) {
	b.entries = append(b.entries, *e)
	b.pairs = append(b.pairs, e.Pairs...)
	kept := &b.entries[len(b.entries)-1]
	kept.Pairs = b.pairs[len(b.pairs)-len(e.Pairs):]
	if e.Event != nil {
		kept.Event = b.keep(e.Event)
	}
	b.items, b.text = b.items+1, b.text+len(e.Body)
	if !e.HasSpans() {
		return
	}
	b.withSpans = append(b.withSpans, len(b.entries)-1)
	if e.Block != nil {
		b.items += len(e.Block.Items)
	} else {
		b.items++
	}
}

// keep copies an event into memory that the next batch uses again, which spares the garbage collector one object for each.
func (b *Batch) keep(event *audit.Event) *audit.Event {
	if b.events == nil {
		b.events = make([]audit.Event, 0, cap(b.entries))
	}
	b.events = append(b.events, *event)
	return &b.events[len(b.events)-1]
}

// Grow makes room for n more entries.
func (b *Batch) Grow(n int) {
	b.entries = slices.Grow(b.entries, n)
}

// Full reports whether the batch should be sent before more is added.
func (b *Batch) Full() bool {
	return b.items >= maxBatchItems || b.text >= maxBatchText
}

// FullAsLarge is Full for the larger bound on items.
func (b *Batch) FullAsLarge() bool {
	return b.items >= maxLargeBatchItems || b.text >= maxBatchText
}

// Entries returns what was added. They are valid until Reset.
func (b *Batch) Entries() []decode.Entry {
	return b.entries
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	clear(b.entries)
	clear(b.pairs)
	clear(b.events)
	*b = Batch{entries: b.entries[:0], pairs: b.pairs[:0], events: b.events[:0], withSpans: b.withSpans[:0]}
}

// Logs builds one record for each entry. fileName may be empty.
func (b *Batch) Logs(resource pcommon.Resource, fileName string, observed time.Time) plog.Logs {
	return b.records(resource, observed, func(record plog.LogRecord, e *decode.Entry) { FillRecord(record, e, fileName) })
}

// Lines is Logs for entries that a decoder left as lines. Each record has only what another needs to read it.
func (b *Batch) Lines(resource pcommon.Resource, fileName string, observed time.Time) plog.Logs {
	return b.records(resource, observed, func(record plog.LogRecord, e *decode.Entry) { fillLine(record, e, fileName) })
}

func (b *Batch) records(resource pcommon.Resource, observed time.Time, fill func(plog.LogRecord, *decode.Entry)) plog.Logs {
	logs := plog.NewLogs()
	groups := byWriter[plog.LogRecordSlice]{create: func(w Writer) plog.LogRecordSlice {
		group := logs.ResourceLogs().AppendEmpty()
		w.Fill(group.Resource(), resource)
		scope := group.ScopeLogs().AppendEmpty()
		scope.Scope().SetName(ScopeName)
		if logs.ResourceLogs().Len() == 1 {
			scope.LogRecords().EnsureCapacity(len(b.entries))
		}
		return scope.LogRecords()
	}}
	observedAt := pcommon.NewTimestampFromTime(observed)
	for i := range b.entries {
		record := groups.of(WriterOf(&b.entries[i])).AppendEmpty()
		record.SetObservedTimestamp(observedAt)
		fill(record, &b.entries[i])
	}
	return logs
}

// Traces builds the spans of the batch's blocks, time-outs and audit events.
func (b *Batch) Traces(resource pcommon.Resource, steps Steps) ptrace.Traces {
	traces := ptrace.NewTraces()
	groups := byWriter[ptrace.SpanSlice]{create: func(w Writer) ptrace.SpanSlice {
		group := traces.ResourceSpans().AppendEmpty()
		w.Fill(group.Resource(), resource)
		scope := group.ScopeSpans().AppendEmpty()
		scope.Scope().SetName(ScopeName)
		if traces.ResourceSpans().Len() == 1 {
			scope.Spans().EnsureCapacity(b.items - len(b.entries))
		}
		return scope.Spans()
	}}
	for _, i := range b.withSpans {
		switch e := &b.entries[i]; {
		case e.Block != nil:
			addBlock(groups.of(WriterOf(e)), e, steps)
		case e.TimedOut != nil:
			addTimeout(groups.of(WriterOf(e)), e)
		default:
			addEvent(groups.of(WriterOf(e)), e)
		}
	}
	return traces
}

// byWriter makes one T for each writer. A batch has few, so a list beats a map.
type byWriter[T any] struct {
	create  func(Writer) T
	writers []Writer
	values  []T
}

func (g *byWriter[T]) of(w Writer) T {
	w = w.OrServer()
	if i := slices.Index(g.writers, w); i >= 0 {
		return g.values[i]
	}
	g.writers, g.values = append(g.writers, w), append(g.values, g.create(w))
	return g.values[len(g.values)-1]
}
