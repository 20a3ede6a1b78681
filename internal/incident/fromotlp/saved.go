package fromotlp

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// Attributes that cite adds. They are for this package alone, and never leave the process.
const lineNumber, lineEscaped = "klogtrace.line", "klogtrace.escaped"

// SavedRecords is Records for the entries of a saved log, and returns the evidence of each writer in turn.
// It builds the record that a receiver would send, but one at a time, in the same memory.
func SavedRecords(entries []decode.Entry, base pcommon.Resource, file string, keep Keep) (all []*incident.Evidence) {
	readers := map[telemetry.Writer]*reader{}
	record, blank := plog.NewLogRecord(), plog.NewLogRecord()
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
		blank.CopyTo(record)
		cite(record, &entries[i], file)
		r.readRecord(record)
	}
	return all
}

// cite fills a record so that a claim can give its place in the file.
func cite(record plog.LogRecord, e *decode.Entry, file string) {
	telemetry.FillRecord(record, e, file)
	record.Attributes().PutInt(lineNumber, int64(e.Origin)) //nolint:gosec // a count of lines
	if e.Escaped {
		record.Attributes().PutBool(lineEscaped, true)
	}
}
