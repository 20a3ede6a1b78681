package fromotlp

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// Saved returns what Spans and Records would find in a batch of a saved log, had a receiver sent it.
// The text of its pulses is still that of the entries.
func Saved(batch *telemetry.Batch, base pcommon.Resource, file string, keep Keep) (all []*incident.Evidence) {
	for _, group := range batch.WithoutEvents().Traces(base, telemetry.StepSpans).ResourceSpans().All() {
		all = append(all, Spans(group, keep))
	}
	return append(all, savedRecords(batch.Entries(), base, file, keep)...)
}

// savedRecords returns the evidence of each writer in turn. It builds one record at a time, in the same memory.
func savedRecords(entries []decode.Entry, base pcommon.Resource, file string, keep Keep) (all []*incident.Evidence) {
	readers := map[telemetry.Writer]*reader{}
	built, blank := plog.NewLogRecord(), plog.NewLogRecord()
	var record taggedRecord
	for i := range entries {
		e := &entries[i]
		writer := telemetry.WriterOf(e).OrServer()
		r := readers[writer]
		if r == nil {
			resource := pcommon.NewResource()
			writer.Fill(resource, base)
			r = newReader(resource, keep)
			if i == 0 { // most batches have one writer
				r.expected = len(entries)
			}
			readers[writer], all = r, append(all, &r.Evidence)
		}
		if e.Event != nil {
			record.loadEvent(e)
		} else {
			blank.CopyTo(built)
			telemetry.FillRecord(built, e, "")
			record.load(built)
		}
		// With its place in the file, a claim can cite it.
		record.file, record.part, record.isEscaped = file, e.Part, e.Escaped
		record.line = int(e.Origin) //nolint:gosec // a count of lines
		r.readRecord(&record)
	}
	return all
}

// loadEvent is load without the record, since building that and the span would double an event's cost.
func (record *taggedRecord) loadEvent(e *decode.Entry) {
	*record = taggedRecord{
		body: e.Body, severity: telemetry.SeverityText(e), at: pcommon.NewTimestampFromTime(e.Time), traceID: e.TraceID, spanID: e.SpanID,
	}
	record.event = e.Event
	telemetry.PutEventRecord(&record.tags, e.Event)
}
