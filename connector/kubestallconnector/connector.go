package kubestallconnector

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.uber.org/zap"

	"github.com/klogtrace/klogtrace/internal/collector/refusal"
	"github.com/klogtrace/klogtrace/internal/collector/shared"
	"github.com/klogtrace/klogtrace/internal/incident"
)

const (
	tick = time.Second
	// metricsEvery keeps unchanged series alive in exporters that expire them.
	metricsEvery  = 15 * time.Second
	shutdownGrace = 5 * time.Second
	// maxUnsent bounds the findings that wait for a pipeline. Past it the oldest are dropped.
	maxUnsent = 1024
)

// finding is a stall, or a lease that was likely lost outside any.
type finding struct {
	resource pcommon.Resource
	*incident.Diagnosis
	stall  *incident.Stall
	leases []*incident.Lease
}

// stallConnector analyses and sends on its own goroutine, so it never fails a pipeline or keeps one waiting.
type stallConnector struct {
	traces  consumer.Traces
	logs    consumer.Logs
	metrics consumer.Metrics

	takesTraces, takesLogs bool

	logger *zap.Logger
	wait   time.Duration
	ticker shared.Ticker
	inbox  inbox

	// These belong to the ticker's goroutine.
	analyzer                        *incident.Analyzer
	meters                          meters
	found, unsentTraces, unsentLogs []finding
	metricsSent                     time.Time
}

func newStallConnector(logger *zap.Logger, config *Config) *stallConnector {
	c := &stallConnector{logger: logger, wait: config.Wait, meters: meters{}}
	c.analyzer = incident.NewAnalyzer(incident.Options{
		Deadlines: config.deadlines(), Found: c.addIncident, Slow: c.meters.addSlow, Failed: c.meters.addFailed,
		Bound: func(sentence string) { logger.Warn(sentence) },
	})
	return c
}

func (c *stallConnector) addIncident(found *incident.Incident) {
	add := func(server *incident.Writer, f finding) {
		m := c.meters.of(server)
		f.resource, f.Diagnosis = m.resource, &found.Diagnosis
		m.addFinding(f)
		c.found = append(c.found, f)
	}
	for _, s := range found.Stalls {
		add(s.Server, finding{stall: s, leases: s.Leases})
	}
	for _, lease := range found.OtherLeases {
		add(lease.Server, finding{leases: []*incident.Lease{lease}})
	}
}

func (c *stallConnector) Start(context.Context, component.Host) error {
	if !c.takesTraces || !c.takesLogs {
		c.logger.Warn("kube_stall has less to go on unless both a traces and a logs pipeline export to it")
	}
	c.ticker.Start(tick, func(ctx context.Context) {
		c.readInbox()
		c.analyzer.Settle(time.Now(), c.wait)
		c.send(ctx)
	})
	return nil
}

func (c *stallConnector) Shutdown(ctx context.Context) error {
	c.ticker.Stop()
	ctx, cancel := context.WithTimeout(ctx, shutdownGrace)
	defer cancel()
	c.readInbox()
	c.analyzer.Flush()
	c.send(ctx)
	return nil
}

func (c *stallConnector) readInbox() {
	deliveries, dropped := c.inbox.take()
	if dropped > 0 {
		c.logger.Warn("The analysis is behind its input, so evidence was dropped and verdicts may be too mild", zap.Int("facts", dropped))
	}
	for _, d := range deliveries {
		c.meters.meet(d.evidence, d.resource)
		c.analyzer.Add(d.evidence, d.arrived)
	}
}

func (c *stallConnector) send(ctx context.Context) {
	found := c.found
	c.found = nil
	refresh := time.Since(c.metricsSent) >= metricsEvery
	due := c.meters.track(c.analyzer.Writers(), refresh)

	if c.traces != nil {
		c.unsentTraces = c.offer("incident spans", append(c.unsentTraces, found...), func(findings []finding) error {
			if traces := incidentSpans(findings); traces.SpanCount() > 0 {
				return c.traces.ConsumeTraces(ctx, traces)
			}
			return nil
		})
	}
	if c.logs != nil {
		c.unsentLogs = c.offer("events", append(c.unsentLogs, found...), func(findings []finding) error {
			return c.logs.ConsumeLogs(ctx, events(findings, time.Now()))
		})
	}
	if refresh {
		c.metricsSent = time.Now()
	}
	if c.metrics != nil && len(due) > 0 {
		// The sums are cumulative, so the next ones make up for these.
		if err := c.metrics.ConsumeMetrics(ctx, buildMetrics(due, time.Now())); err != nil {
			c.logger.Warn("The pipeline refused metrics", zap.Error(err))
		}
	}
}

// offer returns the findings to offer again.
func (c *stallConnector) offer(what string, findings []finding, consume func([]finding) error) []finding {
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
		dropped := max(len(findings)-maxUnsent, 0)
		c.logger.Warn("The pipeline refused "+what+"; they will be offered again", zap.Int("oldest_dropped", dropped), zap.Error(err))
		return findings[dropped:]
	}
}
