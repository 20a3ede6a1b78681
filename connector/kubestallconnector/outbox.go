package kubestallconnector

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/connector/kubestallconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/collector/delivery"
	"github.com/klogtrace/klogtrace/internal/collector/shared"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

const (
	// maxStored bounds the batches of findings that wait in storage for each pipeline.
	maxStored = 1024
	// A batch ends at maxRecords records or maxMeters resources. That keeps it under gRPC's 4 MB, though an incident's record can have 64 KB.
	maxRecords, maxMeters = 50, 200
	// traceWeight is how many records an incident's trace counts for.
	traceWeight = 4
)

// outboxes hold the findings that their pipelines have yet to take, so that no back end can hold up the analysis.
// One is nil if no pipeline takes its signal.
type outboxes struct {
	spans     *delivery.Outbox[ptrace.Traces]
	events    *delivery.Outbox[plog.Logs]
	ownStream bool
}

func (c *stallConnector) openOutboxes(ctx context.Context, host component.Host) (err error) {
	if c.traces != nil {
		c.out.spans, err = openOutbox(ctx, host, c, &delivery.Traces, c.traces.ConsumeTraces)
	}
	if c.logs != nil && err == nil {
		c.out.events, err = openOutbox(ctx, host, c, &delivery.Logs, c.logs.ConsumeLogs)
	}
	return err
}

func openOutbox[T any](ctx context.Context, host component.Host, c *stallConnector, signal *delivery.Signal[T], consume func(context.Context, T) error) (*delivery.Outbox[T], error) {
	route := &delivery.Route[T]{Signal: signal, Consume: consume, Logger: c.logger, Dropped: func(ctx context.Context, items int) {
		c.own.KubeStallDroppedFindings.Add(ctx, int64(items))
	}}
	queue, err := delivery.OpenQueue(ctx, host, c.storage, route, delivery.QueueSettings{Size: maxStored, Started: c.started})
	if err != nil {
		return nil, err
	}
	return delivery.NewOutbox(queue), nil
}

func (out *outboxes) put(ctx context.Context, found []finding) {
	for len(found) > 0 {
		batch := firstBatch(found)
		found = found[len(batch):]
		if out.spans != nil {
			out.spans.Put(ctx, spansOf(batch))
		}
		if out.events != nil {
			out.events.Put(ctx, out.eventsOf(batch))
		}
	}
}

func (out *outboxes) eventsOf(batch []finding) plog.Logs {
	logs := events(batch, time.Now())
	if !out.ownStream {
		return logs
	}
	for _, group := range logs.ResourceLogs().All() {
		group.Resource().Attributes().PutStr(attr.ServiceInstanceID, shared.StreamName("", metadata.Type.String()))
	}
	return logs
}

func firstBatch(findings []finding) []finding {
	n := 0
	for records := 0; n < len(findings) && records < maxRecords; n++ {
		records += 1 + len(findings[n].leases)
		if findings[n].isIncident {
			records += traceWeight
		}
	}
	return findings[:n]
}

func (out *outboxes) unsent() (items int) {
	if out.spans != nil {
		items += out.spans.Len()
	}
	if out.events != nil {
		items += out.events.Len()
	}
	return items
}

// close gives both the same time, since one's back end may be down.
func (out *outboxes) close(ctx context.Context) error {
	var spansErr, eventsErr error
	var closing sync.WaitGroup
	if out.spans != nil {
		closing.Go(func() { spansErr = out.spans.Close(ctx) })
	}
	if out.events != nil {
		eventsErr = out.events.Close(ctx)
	}
	closing.Wait()
	return errors.Join(spansErr, eventsErr)
}
