package logtest

import (
	"context"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/telemetry/subject"
)

// RealLogs names every capture and sample.
func RealLogs(tb testing.TB) []string {
	tb.Helper()
	return append(Glob(tb, "captures/*/apiserver.log.gz"), Glob(tb, "samples/*.txt")...)
}

// PlainCorpus returns the five samples with their line breaks restored.
func PlainCorpus(tb testing.TB) string {
	tb.Helper()
	var text strings.Builder
	for _, name := range Glob(tb, "samples/*.txt") {
		text.WriteString(Unflatten(Read(tb, name)))
	}
	return text.String()
}

// Corpora returns the texts that benchmarks repeat, by form.
func Corpora(tb testing.TB) map[string]string {
	tb.Helper()
	plain := PlainCorpus(tb)
	var blocks strings.Builder
	for line := range strings.Lines(plain) {
		if strings.Contains(line, "Trace[") {
			blocks.WriteString(line)
		}
	}
	return map[string]string{
		"plain":     plain,
		"cri":       CRI(16 << 10)(plain),
		"json":      Capture(tb, "1.34.3-v2-json"),
		"flattened": Flatten(plain) + " ",
		"v3":        Capture(tb, "1.34.3-v3"),
		"blocks":    blocks.String(),
	}
}

// MarkingSink costs what the processor and the nop exporter do.
type MarkingSink struct{ Sink }

// ConsumeLogs implements consumer.Logs.
func (*MarkingSink) ConsumeLogs(_ context.Context, logs plog.Logs) error {
	subject.MarkLogs(logs)
	return nil
}

// ConsumeTraces implements consumer.Traces.
func (*MarkingSink) ConsumeTraces(_ context.Context, traces ptrace.Traces) error {
	subject.MarkTraces(traces)
	return nil
}
