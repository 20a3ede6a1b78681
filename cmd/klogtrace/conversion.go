package main

import (
	"context"
	"runtime"
	"sync"
	"time"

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

	spans int
}

// encoded is one batch, with a payload for each destination.
type encoded struct {
	payloads []deliver.Payload
	spans    int
	err      error
}

func (job *conversion) run(ctx context.Context, in *input) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	queue := make(chan chan encoded, min(runtime.GOMAXPROCS(0)+1, maxInFlight))
	var sending sync.WaitGroup
	sending.Go(func() {
		for result := range queue {
			if err := job.send(ctx, <-result); err != nil {
				fail(err)
			}
		}
	})

	batches := sync.Pool{New: func() any { return new(telemetry.Batch) }}
	err := in.read(ctx, func() *telemetry.Batch { return batches.Get().(*telemetry.Batch) },
		func(log *savedlog.Log, batch *telemetry.Batch) {
			result := make(chan encoded, 1)
			queue <- result
			go func() {
				result <- job.encode(log, batch)
				batch.Reset()
				batches.Put(batch)
			}()
		})
	close(queue)
	sending.Wait()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (job *conversion) encode(log *savedlog.Log, batch *telemetry.Batch) (out encoded) {
	resource := origin.File{Container: log.Container}.Resource(job.resource)
	logs, traces := batch.Logs(resource, log.FileName(), time.Now()), batch.Traces(resource, job.steps)
	subject.MarkLogs(logs)
	subject.MarkTraces(traces)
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
