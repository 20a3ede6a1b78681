package delivery

import (
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// Signal is what delivery needs to know of logs or of traces.
type Signal[T any] struct {
	// name is that of its pipelines, and items that of what it holds.
	name, items string

	count     func(T) int
	marshal   func(T) ([]byte, error)
	unmarshal func([]byte) (T, error)
	// filter returns a copy with the items for which keeps, which is called once for each in order, is true.
	filter func(data T, keeps func() bool) T
}

// Logs and Traces are the signals.
var (
	Logs = Signal[plog.Logs]{
		name: "logs", items: "log records", count: plog.Logs.LogRecordCount, filter: filterLogs,
		marshal: new(plog.ProtoMarshaler).MarshalLogs, unmarshal: new(plog.ProtoUnmarshaler).UnmarshalLogs,
	}
	Traces = Signal[ptrace.Traces]{
		name: "traces", items: "spans", count: ptrace.Traces.SpanCount, filter: filterTraces,
		marshal: new(ptrace.ProtoMarshaler).MarshalTraces, unmarshal: new(ptrace.ProtoUnmarshaler).UnmarshalTraces,
	}
)

// part returns a copy of the items from one index up to another.
func (s *Signal[T]) part(data T, from, to int) T {
	next := 0
	return s.filter(data, func() bool {
		next++
		return from < next && next <= to
	})
}

func filterLogs(logs plog.Logs, keeps func() bool) plog.Logs {
	kept := plog.NewLogs()
	logs.CopyTo(kept)
	kept.ResourceLogs().RemoveIf(func(group plog.ResourceLogs) bool {
		group.ScopeLogs().RemoveIf(func(scope plog.ScopeLogs) bool {
			scope.LogRecords().RemoveIf(func(plog.LogRecord) bool { return !keeps() })
			return scope.LogRecords().Len() == 0
		})
		return group.ScopeLogs().Len() == 0
	})
	return kept
}

func filterTraces(traces ptrace.Traces, keeps func() bool) ptrace.Traces {
	kept := ptrace.NewTraces()
	traces.CopyTo(kept)
	kept.ResourceSpans().RemoveIf(func(group ptrace.ResourceSpans) bool {
		group.ScopeSpans().RemoveIf(func(scope ptrace.ScopeSpans) bool {
			scope.Spans().RemoveIf(func(ptrace.Span) bool { return !keeps() })
			return scope.Spans().Len() == 0
		})
		return group.ScopeSpans().Len() == 0
	})
	return kept
}

// Decode returns a function that builds the data as often as a Route asks, or why it cannot be built.
// The first call gets what was decoded here, so only a retry decodes again.
func Decode[T any](encoded []byte, decode func([]byte) (T, error)) (build func() T, err error) {
	data, err := decode(encoded)
	if err != nil {
		return nil, err
	}
	isTaken := false
	return func() T {
		if isTaken {
			data, _ = decode(encoded) // it did so before
		}
		isTaken = true
		return data
	}, nil
}

// builderOf takes OTLP that is known to be whole.
func (s *Signal[T]) builderOf(encoded []byte) func() T {
	return func() T {
		data, _ := s.unmarshal(encoded)
		return data
	}
}
