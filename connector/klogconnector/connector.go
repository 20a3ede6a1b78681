package klogconnector

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"

	"github.com/klogtrace/klogtrace/connector/klogconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/collector/delivery"
	"github.com/klogtrace/klogtrace/internal/collector/settings"
	"github.com/klogtrace/klogtrace/internal/collector/shared"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

const shutdownGrace = 5 * time.Second

// klogConnector decodes each request once. If the pipelines refuse the output it is kept, and the
// sender's retry is answered from it, so that no line enters a block twice or out of turn.
type klogConnector struct {
	// A route is nil if no pipeline takes its signal.
	logs   *delivery.Route[plog.Logs]
	traces *delivery.Route[ptrace.Traces]
	logger *zap.Logger
	own    *metadata.TelemetryBuilder
	steps  telemetry.Steps
	ticker shared.Ticker

	mu      sync.Mutex
	streams *streamSet
	outbox  outbox
	counts  counts
}

func newKlogConnector(set component.TelemetrySettings, config *Config) (*klogConnector, error) {
	decoding, err := config.decoding()
	if err != nil {
		return nil, err
	}
	own, err := metadata.NewTelemetryBuilder(set)
	if err != nil {
		return nil, err
	}
	c := &klogConnector{logger: set.Logger, own: own, steps: decoding.Steps}
	c.streams = &streamSet{logger: set.Logger, config: config, decoding: decoding, counts: &c.counts, byKey: map[string]*serverStream{}}
	c.outbox.counts = &c.counts
	return c, nil
}

func routeTo[T any](c *klogConnector, signal *delivery.Signal[T], consume func(context.Context, T) error) *delivery.Route[T] {
	return &delivery.Route[T]{Signal: signal, Consume: consume, Logger: c.logger, Dropped: func(_ context.Context, items int) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.counts.dropped += int64(items)
	}}
}

func (c *klogConnector) Start(context.Context, component.Host) error {
	c.ticker.Start(settings.Tick, c.tick)
	return nil
}

func (c *klogConnector) consume(ctx context.Context, logs plog.Logs) error {
	p, err := c.take(sharesOf(logs))
	if err != nil {
		return err
	}
	return c.send(ctx, p)
}

// take decodes the shares that are new, and recalls the output of those that come again.
func (c *klogConnector) take(shares []*share) (parcel, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.outbox.admit(shares); err != nil {
		return nil, err
	}
	p := make(parcel, 0, len(shares))
	for _, s := range shares {
		out := c.outbox.recall(s)
		if out == nil {
			out = c.streams.decode(s)
		}
		p = append(p, out)
	}
	c.outbox.sending++
	return p, nil
}

// send offers what p has not yet delivered. The caller has counted it in outbox.sending.
func (c *klogConnector) send(ctx context.Context, p parcel) error {
	var tracesErr, logsErr error
	// Side by side, a sender waits for the slower back end and not for both.
	var spans sync.WaitGroup
	if c.traces != nil {
		spans.Go(func() { tracesErr = c.traces.Offer(ctx, func() ptrace.Traces { return p.traces(c.steps) }) })
	}
	if c.logs != nil {
		logsErr = c.logs.Offer(ctx, p.logs)
	}
	spans.Wait()
	tracesDone, logsDone := delivery.IsSettled(tracesErr), delivery.IsSettled(logsErr)
	p.markDone(tracesDone, logsDone)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.outbox.settle(p, tracesDone && logsDone)
	// The sender must not take a final refusal of one signal as a reason to drop the other.
	switch {
	case !tracesDone:
		return tracesErr
	case !logsDone:
		return logsErr
	default:
		return errors.Join(tracesErr, logsErr)
	}
}

func (c *klogConnector) tick(ctx context.Context) {
	c.recordTelemetry(ctx)
	c.mu.Lock()
	due := c.outbox.takeDue()
	blocked := c.outbox.blocked()
	// While output is blocked so are the senders, and a block's rest is not late.
	if !blocked && len(due) == 0 {
		expired := new(output)
		c.streams.tick(expired, c.outbox.extraPatience())
		if len(expired.parts) > 0 {
			due = append(due, parcel{expired})
		}
	}
	c.outbox.sending += len(due)
	c.mu.Unlock()

	for _, p := range due {
		_ = c.send(ctx, p) // what is refused is kept, and what is rejected is logged
	}
}

func (c *klogConnector) Shutdown(ctx context.Context) error {
	c.ticker.Stop()
	ctx, cancel := context.WithTimeout(ctx, shutdownGrace)
	defer cancel()

	c.mu.Lock()
	left := c.outbox.refused
	c.outbox.refused = nil
	held := new(output)
	c.streams.flush(held)
	left = append(left, parcel{held})
	c.outbox.sending += len(left)
	c.mu.Unlock()

	for _, p := range left {
		if err := c.send(ctx, p); err != nil {
			c.logger.Error("The pipeline refused held records at shutdown; they are lost unless their sender repeats them", zap.Error(err))
		}
	}
	c.recordTelemetry(ctx)
	c.own.Shutdown()
	return nil
}
