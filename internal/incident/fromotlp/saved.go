package fromotlp

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// SavedRecords is Records for the entries of a saved log, and returns the evidence of each writer in turn.
// It builds the record that a receiver would send, but one at a time, in the same memory.
func SavedRecords(entries []decode.Entry, base pcommon.Resource, file string, keep Keep) (all []*incident.Evidence) {
	readers := map[telemetry.Writer]*reader{}
	record, blank := &taggedRecord{LogRecord: plog.NewLogRecord()}, plog.NewLogRecord()
	for i := range entries {
		writer := telemetry.WriterOf(&entries[i]).OrServer()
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
		blank.CopyTo(record.LogRecord)
		record.fill(&entries[i], file)
		r.readRecord(record)
	}
	return all
}

// fill also notes the entry's place in its file, so that a claim can give it.
func (record *taggedRecord) fill(e *decode.Entry, file string) {
	if e.Event != nil {
		// Only an event's tags are read, and building its attributes would be a fifth of its cost.
		telemetry.FillFields(record.LogRecord, e)
		record.tags = tags{}
		telemetry.PutEventRecord(&record.tags, e.Event)
	} else {
		telemetry.FillRecord(record.LogRecord, e, "")
		record.tags = tagsOf(record.Attributes())
	}
	record.file, record.part, record.isEscaped = file, e.Part, e.Escaped
	record.line = int(e.Origin) //nolint:gosec // a count of lines
}
