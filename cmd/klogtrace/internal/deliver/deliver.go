// Package deliver takes the command's output to files, to standard output or to an OTLP endpoint.
package deliver

import (
	"context"
	"io"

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

// SendError is every failure of Send, so that a caller can tell it from a failure to read.
type SendError struct{ error }

func (e SendError) Unwrap() error { return e.error }

func sendError(err error) error {
	if err == nil {
		return nil
	}
	return SendError{err}
}

// jsonLines encodes OTLP JSON, one export request a line.
type jsonLines struct{}

func (jsonLines) Encode(logs plog.Logs, traces ptrace.Traces) (p Payload, err error) {
	if logs.LogRecordCount() > 0 {
		p.Logs, err = new(plog.JSONMarshaler).MarshalLogs(logs)
	}
	if err == nil && traces.SpanCount() > 0 {
		p.Traces, err = new(ptrace.JSONMarshaler).MarshalTraces(traces)
	}
	return p, err
}

func writeLine(w io.Writer, line []byte) error {
	if line == nil {
		return nil
	}
	_, err := w.Write(append(line, '\n'))
	return sendError(err)
}
