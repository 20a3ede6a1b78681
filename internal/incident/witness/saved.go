package witness

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// Saved reads the batches of saved logs, one at a time.
type Saved struct {
	Keep Keep
	// pulses is the memory of the last batch's, since nearly every audit event gives one.
	pulses []evidence.Pulse
	// parts has how far each audit log has been read.
	parts map[partKey]*part
}

// Read returns what Spans and Records would find in a batch, had a receiver sent it.
// Its pulses are valid until the next Read, and their text is still that of the entries.
func (s *Saved) Read(batch *telemetry.Batch, base pcommon.Resource, file string) (all []*evidence.Batch) {
	for _, group := range batch.WithoutEvents().Traces(base, telemetry.StepSpans).ResourceSpans().All() {
		all = append(all, Spans(group, s.Keep))
	}
	return append(all, s.records(batch.Entries(), base, file)...)
}

type readerKey struct {
	writer telemetry.Writer
	part   int
}

// records returns the evidence of each writer in turn. It builds one record at a time, in the same memory.
func (s *Saved) records(entries []decode.Entry, base pcommon.Resource, file string) (all []*evidence.Batch) {
	readers := map[readerKey]*reader{}
	built, blank := plog.NewLogRecord(), plog.NewLogRecord()
	var record taggedRecord
	var r *reader
	var key readerKey
	var read *part
	for i := range entries {
		e := &entries[i]
		writer := telemetry.WriterOf(e).OrServer()
		if read == nil || writer != key.writer {
			read = s.partOf(partKey{file, writer})
		}
		if next := (readerKey{writer, read.numberOf(e)}); next != key {
			key, r = next, readers[next]
		}
		if r == nil {
			resource := pcommon.NewResource()
			writer.Fill(resource, base)
			r = newReader(resource, s.Keep)
			r.Source.Part = key.part
			if i == 0 { // most batches have one writer
				clear(s.pulses)
				r.Pulses = s.pulses[:0]
			}
			readers[key], all = r, append(all, &r.Batch)
		}
		if e.Event != nil {
			record.loadEvent(e)
		} else {
			blank.CopyTo(built)
			telemetry.FillRecord(built, e, "")
			record.load(built)
		}
		// With its place in the file, a claim can cite it.
		record.file, record.part, record.isEscaped, record.intact = file, e.Part, e.Escaped, e.Intact
		record.line = int(e.Origin) //nolint:gosec // a count of lines
		r.readRecord(&record)
	}
	if len(all) > 0 {
		s.pulses = all[0].Pulses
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
