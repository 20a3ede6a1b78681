package kubestallconnector

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.uber.org/zap"

	"github.com/klogtrace/klogtrace/internal/collector/refusal"
	"github.com/klogtrace/klogtrace/internal/collector/shared"
	"github.com/klogtrace/klogtrace/internal/stall"
)

const (
	tick = time.Second
	// metricsEvery keeps unchanged series alive in exporters that expire them.
	metricsEvery  = 15 * time.Second
	shutdownGrace = 5 * time.Second
	// maxUnsent bounds the findings that wait for a pipeline. Past it the oldest are dropped.
	maxUnsent = 1024
)

// stallConnector only reads its input, and sends from its own goroutine, so it never holds up or fails a pipeline.
type stallConnector struct {
	traces  consumer.Traces
	logs    consumer.Logs
	metrics consumer.Metrics

	takesTraces, takesLogs bool

	logger *zap.Logger
	wait   time.Duration
	ticker shared.Ticker

	mu       sync.Mutex
	analyzer *stall.Analyzer
	found    []stall.Finding
	meters   *meters

	// These belong to the ticker's goroutine.
	unsentTraces, unsentLogs []stall.Finding
	metricsSent              time.Time
}

func newStallConnector(logger *zap.Logger, config *Config) *stallConnector {
	c := &stallConnector{logger: logger, wait: config.Wait, meters: newMeters()}
	c.analyzer = stall.NewAnalyzer(stall.Options{
		Deadlines: stall.Deadlines{Election: config.ElectionDeadline, Node: config.NodeDeadline},
		Found: func(f stall.Finding) {
			c.found = append(c.found[max(len(c.found)+1-maxUnsent, 0):], f)
			c.meters.addFinding(f)
		},
		Slow:   c.meters.addSlow,
		Failed: c.meters.addFailed,
	})
	return c
}

func (c *stallConnector) Start(context.Context, component.Host) error {
	if !c.takesTraces || !c.takesLogs {
		c.logger.Warn("kube_stall has less to go on unless both a traces and a logs pipeline export to it")
	}
	c.ticker.Start(tick, func(ctx context.Context) {
		c.analyse(func(a *stall.Analyzer) { a.Settle(time.Now(), c.wait) })
		c.send(ctx)
	})
	return nil
}

func (c *stallConnector) Shutdown(ctx context.Context) error {
	c.ticker.Stop()
	ctx, cancel := context.WithTimeout(ctx, shutdownGrace)
	defer cancel()
	c.analyse((*stall.Analyzer).Flush)
	c.send(ctx)
	return nil
}

func (c *stallConnector) analyse(step func(*stall.Analyzer)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	step(c.analyzer)
}

func (c *stallConnector) send(ctx context.Context) {
	c.mu.Lock()
	found := c.found
	c.found = nil
	refresh := time.Since(c.metricsSent) >= metricsEvery
	due := c.meters.track(c.analyzer.Servers(), refresh)
	metrics := buildMetrics(due, time.Now())
	c.mu.Unlock()

	if c.traces != nil {
		c.unsentTraces = c.offer("incident spans", append(c.unsentTraces, found...), func(findings []stall.Finding) error {
			if traces := incidentSpans(findings); traces.SpanCount() > 0 {
				return c.traces.ConsumeTraces(ctx, traces)
			}
			return nil
		})
	}
	if c.logs != nil {
		c.unsentLogs = c.offer("events", append(c.unsentLogs, found...), func(findings []stall.Finding) error {
			return c.logs.ConsumeLogs(ctx, events(findings, time.Now()))
		})
	}
	if refresh {
		c.metricsSent = time.Now()
	}
	if c.metrics != nil && len(due) > 0 {
		// The sums are cumulative, so the next ones make up for these.
		if err := c.metrics.ConsumeMetrics(ctx, metrics); err != nil {
			c.logger.Warn("The pipeline refused metrics", zap.Error(err))
		}
	}
}

// offer returns the findings to offer again.
func (c *stallConnector) offer(what string, findings []stall.Finding, consume func([]stall.Finding) error) []stall.Finding {
	if len(findings) == 0 {
		return nil
	}
	err := consume(findings)
	switch {
	case err == nil:
		return nil
	case refusal.IsFinal(err):
		c.logger.Error("The pipeline refused "+what+" for good; they are dropped", zap.Error(err))
		return nil
	default:
		c.logger.Warn("The pipeline refused "+what+"; they will be offered again", zap.Error(err))
		return findings[max(len(findings)-maxUnsent, 0):]
	}
}
