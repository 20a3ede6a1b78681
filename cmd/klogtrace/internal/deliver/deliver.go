// Package deliver takes the command's output to files or to an OTLP endpoint.
package deliver

import (
	"context"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// Destination is a place for logs and spans.
type Destination interface {
	// Encode can be called from several goroutines at once.
	Encode(plog.Logs, ptrace.Traces) (Payload, error)
	// Send is called for one payload at a time, in the log's order.
	Send(context.Context, Payload) error
	Close() error
	// String says where the data went.
	String() string
}

// Payload is one batch, encoded. A signal that has nothing to send is nil.
type Payload struct {
	Logs, Traces []byte
}

func encode(logs plog.Logs, logsAs plog.Marshaler, traces ptrace.Traces, tracesAs ptrace.Marshaler) (p Payload, err error) {
	if logsAs != nil && logs.LogRecordCount() > 0 {
		p.Logs, err = logsAs.MarshalLogs(logs)
	}
	if err == nil && tracesAs != nil && traces.SpanCount() > 0 {
		p.Traces, err = tracesAs.MarshalTraces(traces)
	}
	return p, err
}
