package logtest

import (
	"context"
	"slices"
	"sync"

	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/telemetry/subject"
)

// Sink stands for the processor and the exporters. It empties what it refuses, as an exporter that batches can.
type Sink struct {
	// unmarked leaves the processor out.
	unmarked bool

	mu                       sync.Mutex
	out                      Output
	resources                []map[string]string
	refuseLogs, refuseTraces error
}

// Refuse sets the answer to each signal. Nil accepts it.
func (s *Sink) Refuse(logs, traces error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refuseLogs, s.refuseTraces = logs, traces
}

// Output returns all that has been accepted.
func (s *Sink) Output() *Output {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Output{Spans: slices.Clone(s.out.Spans), Records: slices.Clone(s.out.Records), Incidents: slices.Clone(s.out.Incidents), Heartbeats: s.out.Heartbeats}
}

// Resources returns the resource of each accepted group of records.
func (s *Sink) Resources() []map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.resources)
}

// Capabilities implements consumer.Logs and consumer.Traces.
func (*Sink) Capabilities() consumer.Capabilities {
	return consumer.Capabilities{MutatesData: true}
}

// ConsumeLogs implements consumer.Logs.
func (s *Sink) ConsumeLogs(_ context.Context, logs plog.Logs) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refuseLogs == nil {
		if !s.unmarked {
			subject.MarkLogs(logs)
		}
		s.out.AddLogs(logs)
		for _, group := range logs.ResourceLogs().All() {
			s.resources = append(s.resources, Attrs(group.Resource().Attributes()))
		}
	}
	logs.ResourceLogs().MoveAndAppendTo(plog.NewResourceLogsSlice())
	return s.refuseLogs
}

// ConsumeTraces implements consumer.Traces.
func (s *Sink) ConsumeTraces(_ context.Context, traces ptrace.Traces) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refuseTraces == nil {
		if !s.unmarked {
			subject.MarkTraces(traces)
		}
		s.out.AddTraces(traces)
	}
	traces.ResourceSpans().MoveAndAppendTo(ptrace.NewResourceSpansSlice())
	return s.refuseTraces
}
