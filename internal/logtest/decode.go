package logtest

import (
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/telemetry"
	"github.com/klogtrace/klogtrace/internal/telemetry/subject"
)

// FileTime is the modification time that Decode assumes. No fixture is from its year.
var FileTime = time.Date(2031, time.December, 31, 0, 0, 0, 0, time.UTC)

// Result is a decoded log, after the processor.
type Result struct {
	Output
	Batch    telemetry.Batch
	Logs     plog.Logs
	Traces   ptrace.Traces
	Stats    decode.Stats
	Warnings []decode.Warning
}

// EachAttributes visits the attributes of each resource, record and span.
func (r *Result) EachAttributes(visit func(pcommon.Map)) {
	for _, group := range r.Logs.ResourceLogs().All() {
		visit(group.Resource().Attributes())
		for _, record := range group.ScopeLogs().At(0).LogRecords().All() {
			visit(record.Attributes())
		}
	}
	for _, group := range r.Traces.ResourceSpans().All() {
		for _, span := range group.ScopeSpans().At(0).Spans().All() {
			visit(span.Attributes())
		}
	}
}

// Services returns each service.name in the records, in order of appearance.
func (r *Result) Services() (names []string) {
	for _, group := range r.Logs.ResourceLogs().All() {
		names = append(names, Attrs(group.Resource().Attributes())["service.name"])
	}
	return names
}

// Run says how to decode. Its zero value uses the defaults and one write.
type Run struct {
	Clock       wallclock.Settings
	Steps       telemetry.Steps
	Names       decode.Names
	KeepObjects bool
	// Feed, if set, writes the text in its own way.
	Feed func(d *decode.Decoder, text []byte)
}

// Decode decodes text with the defaults.
func Decode(text string) *Result {
	return Run{}.Decode(text)
}

// Decode decodes text as a whole file.
func (run Run) Decode(text string) *Result {
	var result Result
	batch := &result.Batch
	decoder := decode.New(decode.Options{
		Clock:       run.Clock,
		Names:       run.Names,
		KeepObjects: run.KeepObjects,
		Hint:        func() wallclock.Hint { return decode.Survey(strings.NewReader(text), FileTime) },
		Emit:        batch.Add,
		Warn:        func(w decode.Warning) { result.Warnings = append(result.Warnings, w) },
	})
	if run.Feed == nil {
		run.Feed = (*decode.Decoder).Write
	}
	run.Feed(decoder, []byte(text))
	decoder.Flush()

	resource := telemetry.FileResource("", nil)
	result.Logs, result.Traces = batch.Logs(resource, "", FileTime), batch.Traces(resource, run.Steps)
	subject.MarkLogs(result.Logs)
	subject.MarkTraces(result.Traces)
	result.AddLogs(result.Logs)
	result.AddTraces(result.Traces)
	result.Stats = decoder.Stats()
	return &result
}
