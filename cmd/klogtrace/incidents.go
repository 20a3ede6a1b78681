package main

import (
	"context"
	"fmt"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/origin"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/savedlog"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/witness"
	"github.com/klogtrace/klogtrace/internal/postmortem"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// analysis finds the incidents of the logs that are converted, and sends the trace of each.
type analysis struct {
	*incident.Saved
	witness witness.Saved
	files   map[*savedlog.Log]*origin.File
}

func (job *conversion) newAnalysis(ctx context.Context, in *input, fail func(error)) *analysis {
	a := &analysis{files: in.files()}
	a.Saved = incident.NewSaved(incident.Options{
		Found: func(i *explain.Incident) {
			if err := job.sendIncident(ctx, a.logOf(i), i); err != nil {
				fail(err)
			}
		},
		Bound: func(bound incident.Bound) { job.bounds[bound.Sentence()] = true },
	})
	for _, kills := range in.found.Objects.Evidence() {
		a.Add(kills)
	}
	return a
}

func (a *analysis) add(log *savedlog.Log, batch *telemetry.Batch) {
	for _, b := range a.files[log].Evidence(batch, &a.witness) {
		a.Add(b)
	}
}

func (a *analysis) finish(ctx context.Context) error {
	if ctx.Err() != nil {
		return a.Close()
	}
	if _, err := a.Finish(); err != nil {
		return fmt.Errorf("not all of the input could be judged: %w", err)
	}
	return nil
}

// logOf returns one that the incident cites, with which it is shifted.
func (a *analysis) logOf(i *explain.Incident) *savedlog.Log {
	for _, claim := range i.Claims() {
		for log, file := range a.files {
			if len(claim.Lines) > 0 && claim.Lines[0].File == file.Name {
				return log
			}
		}
	}
	return nil
}

func (job *conversion) sendIncident(ctx context.Context, log *savedlog.Log, i *explain.Incident) error {
	traces := ptrace.NewTraces()
	group := traces.ResourceSpans().AppendEmpty()
	postmortem.Resource("").CopyTo(group.Resource())
	for key, value := range telemetry.FileResource("", job.resource).Attributes().All() {
		value.CopyTo(group.Resource().Attributes().PutEmpty(key))
	}
	scope := group.ScopeSpans().AppendEmpty()
	scope.Scope().SetName(postmortem.Scope)
	postmortem.AppendTrace(scope.Spans(), i)

	out := job.encodeOTLP(log, plog.NewLogs(), traces)
	out.spans = 0 // the summary counts those of requests
	job.incidents++
	return job.send(ctx, out)
}
