package main

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/deliver"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/origin"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/savedlog"
	"github.com/klogtrace/klogtrace/internal/telemetry"
	"github.com/klogtrace/klogtrace/internal/telemetry/subject"
)

// maxInFlight bounds the batches between the decoder and the destinations, and so the memory.
const maxInFlight = 8

// conversion decodes on one goroutine, builds and encodes batches on several, and sends them in order.
type conversion struct {
	steps        telemetry.Steps
	resource     map[string]string
	shifts       map[*savedlog.Log]time.Duration
	destinations []deliver.Destination

	spans, incidents int
	// bounds has a sentence for each that the analysis reached.
	bounds map[string]bool
}

// encoded is one batch, with a payload for each destination.
type encoded struct {
	log      *savedlog.Log
	batch    *telemetry.Batch
	payloads []deliver.Payload
	spans    int
	err      error
}

func (job *conversion) run(ctx context.Context, in *input) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	queue := make(chan chan encoded, min(runtime.GOMAXPROCS(0)+1, maxInFlight))
	batches := sync.Pool{New: func() any { return new(telemetry.Batch) }}
	analysis := job.newAnalysis(ctx, in, fail)
	var sending sync.WaitGroup
	sending.Go(func() {
		for result := range queue {
			next := <-result
			if err := job.send(ctx, next); err != nil {
				fail(err)
			}
			analysis.add(next.log, next.batch)
			next.batch.Reset()
			batches.Put(next.batch)
		}
	})

	err := in.read(ctx, func() *telemetry.Batch { return batches.Get().(*telemetry.Batch) },
		func(log *savedlog.Log, batch *telemetry.Batch) {
			result := make(chan encoded, 1)
			queue <- result
			go func() {
				out := job.encode(log, batch)
				out.log, out.batch = log, batch
				result <- out
			}()
		})
	close(queue)
	sending.Wait()
	err = errors.Join(err, analysis.finish(ctx))
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (job *conversion) encode(log *savedlog.Log, batch *telemetry.Batch) encoded {
	resource := origin.File{Container: log.Container}.Resource(job.resource)
	logs, traces := batch.Logs(resource, log.FileName(), time.Now()), batch.Traces(resource, job.steps)
	subject.MarkLogs(logs)
	subject.MarkTraces(traces)
	return job.encodeOTLP(log, logs, traces)
}

func (job *conversion) encodeOTLP(log *savedlog.Log, logs plog.Logs, traces ptrace.Traces) (out encoded) {
	if shift, ok := job.shifts[log]; ok {
		telemetry.Shift(logs, traces, shift)
	}
	out.spans = traces.SpanCount()
	for _, destination := range job.destinations {
		payload, err := destination.Encode(logs, traces)
		if err != nil {
			return encoded{err: err}
		}
		out.payloads = append(out.payloads, payload)
	}
	return out
}

func (job *conversion) send(ctx context.Context, batch encoded) error {
	if batch.err != nil || ctx.Err() != nil {
		return batch.err
	}
	for i, destination := range job.destinations {
		if err := destination.Send(ctx, batch.payloads[i]); err != nil {
			return err
		}
	}
	job.spans += batch.spans
	return nil
}
