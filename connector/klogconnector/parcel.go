package klogconnector

import (
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// parcel is the outputs that go to the pipelines together: those of one request, or one tick's.
type parcel []*output

func (p parcel) isEmpty() bool {
	return len(p) == 0
}

// traces builds the spans that are not yet delivered.
func (p parcel) traces(steps telemetry.Steps) ptrace.Traces {
	traces := ptrace.NewTraces()
	for _, out := range p {
		if !out.tracesDone {
			out.appendSpans(traces, steps)
		}
	}
	return traces
}

// logs builds the records that are not yet delivered.
func (p parcel) logs() plog.Logs {
	logs := plog.NewLogs()
	for _, out := range p {
		if !out.logsDone {
			out.appendRecords(logs)
		}
	}
	return logs
}

// markDone notes which signals need not be offered again.
func (p parcel) markDone(traces, logs bool) {
	for _, out := range p {
		out.tracesDone = out.tracesDone || traces
		out.logsDone = out.logsDone || logs
	}
}
