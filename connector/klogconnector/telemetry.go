package klogconnector

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/klogtrace/klogtrace/internal/decode"
)

// counts is what has happened since the last tick. Adding it up here is cheaper than a call to the meter for each request.
type counts struct {
	decoded decode.Stats
	dropped int64
	// These count the times that each bound was reached.
	sheds, turnedAway, forgottenRetries int64
}

// recordTelemetry reports zeros too, since Prometheus cannot see the rise of a series that starts at one.
func (c *klogConnector) recordTelemetry(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.own.KlogRecords.Add(ctx, c.counts.decoded.Records)
	c.own.KlogBlocks.Add(ctx, c.counts.decoded.Blocks)
	c.own.KlogIncompleteBlocks.Add(ctx, c.counts.decoded.Incomplete)
	c.own.KlogUnparsedLines.Add(ctx, c.counts.decoded.Unparsed)
	c.own.KlogDroppedItems.Add(ctx, c.counts.dropped)
	c.own.KlogBoundsReached.Add(ctx, c.counts.sheds, withBound("sources"))
	c.own.KlogBoundsReached.Add(ctx, c.counts.turnedAway, withBound("refused_output"))
	c.own.KlogBoundsReached.Add(ctx, c.counts.forgottenRetries, withBound("awaited_retries"))
	c.counts = counts{}

	c.own.KlogSources.Record(ctx, int64(len(c.streams.byKey)))
	c.own.KlogHeldText.Record(ctx, int64(c.streams.held))
	c.own.KlogRefusedRequests.Record(ctx, int64(len(c.outbox.refused)))
	_, text := c.outbox.refusedSize()
	c.own.KlogRefusedText.Record(ctx, int64(text))
}

func withBound(name string) metric.AddOption {
	return metric.WithAttributes(attribute.String("bound", name))
}
