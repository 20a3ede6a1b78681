package kubestallconnector

import (
	"cmp"
	"context"
	"slices"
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
	// A batch ends at maxRecords records or maxMeters resources. That keeps it under gRPC's 4 MB, though an incident's record can have 64 KB.
	maxRecords, maxMeters = 50, 200
)

// finding is an incident, a stall, or a lease that was likely lost outside any stall.
type finding struct {
	resource pcommon.Resource
	*incident.Diagnosis
	incident *incident.Incident
	stall    *incident.Stall
	leases   []*incident.Lease
	// continues says that it only has more leases of the stall before it.
	continues bool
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
	clusters                        clusterMeters
	found, unsentTraces, unsentLogs []finding
	metricsSent                     time.Time
}

func newStallConnector(logger *zap.Logger, config *Config) *stallConnector {
	c := &stallConnector{logger: logger, wait: config.Wait, meters: meters{}, clusters: clusterMeters{}}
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
		for rest := f.leases; !f.continues || len(rest) > 0; f.continues = true {
			n := min(len(rest), maxRecords)
			f.leases, rest = rest[:n], rest[n:]
			c.found = append(c.found, f)
		}
	}
	cluster := c.clusters.of(found.Cluster)
	cluster.add(found)
	c.found = append(c.found, finding{resource: cluster.resource, incident: found})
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
	c.sendMetrics(ctx)
}

func (c *stallConnector) sendMetrics(ctx context.Context) {
	now, writers := time.Now(), c.analyzer.Writers()
	refresh := now.Sub(c.metricsSent) >= metricsEvery
	if refresh {
		c.metricsSent = now
	}
	clusters, servers := c.clusters.track(writers, refresh), c.meters.track(writers, c.analyzer.Stalled(now), refresh)
	if c.metrics == nil {
		return
	}
	var err error
	for batch := range slices.Chunk(clusters, maxMeters) {
		err = cmp.Or(c.metrics.ConsumeMetrics(ctx, clusterMetrics(batch, now)), err)
	}
	for batch := range slices.Chunk(servers, maxMeters) {
		err = cmp.Or(c.metrics.ConsumeMetrics(ctx, serverMetrics(batch, now)), err)
	}
	if err != nil { // the sums are cumulative, so the next ones make up for these
		c.logger.Warn("The pipeline refused metrics", zap.Error(err))
	}
}

// offer passes the findings on in batches, and returns those to offer again.
func (c *stallConnector) offer(what string, findings []finding, consume func([]finding) error) []finding {
	for len(findings) > 0 {
		n := 0
		for records := 0; n < len(findings) && records < maxRecords; n++ {
			records += 1 + len(findings[n].leases)
		}
		err := consume(findings[:n])
		if err != nil && !refusal.IsFinal(err) {
			dropped := max(len(findings)-maxUnsent, 0)
			c.logger.Warn("The pipeline refused "+what+"; they will be offered again", zap.Int("oldest_dropped", dropped), zap.Error(err))
			return findings[dropped:]
		}
		if err != nil {
			c.logger.Error("The pipeline refused "+what+" for good; they are dropped", zap.Error(err))
		}
		findings = findings[n:]
	}
	return nil
}
