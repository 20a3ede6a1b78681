package kubestallconnector

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.uber.org/zap"

	"github.com/klogtrace/klogtrace/connector/kubestallconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/collector/shared"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
)

const (
	tick = time.Second
	// trafficEvery is how often the counts of records and requests go out, which change all the time.
	trafficEvery = 15 * time.Second
	// refreshEvery keeps unchanged series alive in exporters that expire them. A server has over forty.
	refreshEvery  = time.Minute
	shutdownGrace = 5 * time.Second
)

// stallConnector analyses and sends on its own goroutine, so it never fails a pipeline. It keeps one waiting only for the sake of max_held_mib.
type stallConnector struct {
	traces  consumer.Traces
	logs    consumer.Logs
	metrics consumer.Metrics
	started <-chan struct{}

	takesTraces, takesLogs bool

	logger  *zap.Logger
	own     *metadata.TelemetryBuilder
	ticker  shared.Ticker
	inbox   inbox
	storage shared.Storage
	out     outboxes

	// These belong to the ticker's goroutine.
	analysis               *incident.Live
	told                   told
	warned                 map[incident.Bound]*time.Time
	meters                 meters
	clusters               clusterMeters
	found                  []finding
	trafficSent, refreshed time.Time
}

func newStallConnector(set connector.Settings, config *Config) (*stallConnector, error) {
	own, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	c := &stallConnector{
		logger: set.Logger, own: own, told: newTold(), warned: map[incident.Bound]*time.Time{}, meters: meters{}, clusters: clusterMeters{},
		storage: shared.Storage{Extension: config.Storage, Kind: component.KindConnector, Owner: set.ID},
		out:     outboxes{ownStream: config.OwnStreams},
	}
	if config.MaxHeldMiB > 0 {
		c.inbox.filled = make(chan struct{}, 1)
	}
	c.analysis = incident.NewLive(incident.LiveOptions{
		Options: incident.Options{
			Deadlines: config.deadlines(), Found: c.addFinal, Request: c.meters.addRequest, Sign: c.addSign, Unjudged: c.addUnjudged, Bound: c.addBound,
		},
		Wait: config.Wait, MaxHeld: config.MaxHeldMiB << 20, Due: c.addIncident,
		State: func(state incident.State) { c.clusters.of(state.Cluster).setState(state, time.Now()) },
		Askew: func(sentence string) { c.logger.Warn(sentence) },
	})
	return c, nil
}

func (c *stallConnector) countBound(ctx context.Context, bound incident.Bound, n int64) {
	c.own.KubeStallBoundsReached.Add(ctx, n, metric.WithAttributes(attribute.String("bound", string(bound))))
}

func (c *stallConnector) addBound(bound incident.Bound) {
	// A backlog reaches its bound with each batch.
	if isDue(pick.Entry(c.warned, bound), time.Minute, time.Now()) {
		c.logger.Warn(bound.Sentence())
	}
	c.countBound(context.Background(), bound, 1)
}

func (c *stallConnector) addSign(sign *evidence.Sign) {
	if sign.Kind == evidence.SlowSync {
		c.clusters.of(sign.Writer.Cluster).addSlowSyncs(sign.Writer.Label(), 1)
	}
}

func (c *stallConnector) addUnjudged(gap *lease.Gap) {
	c.logger.Warn("A gap in a lease's renewals has no verdict", zap.String("gap", gap.Doubt()))
	c.own.KubeStallUnjudgedGaps.Add(context.Background(), 1)
}

func (c *stallConnector) Start(ctx context.Context, host component.Host) error {
	if err := c.openOutboxes(ctx, host); err != nil {
		return err
	}
	if !c.takesTraces || !c.takesLogs {
		c.logger.Warn("kube_stall has less to go on unless both a traces and a logs pipeline export to it")
	}
	for _, bound := range incident.Bounds {
		c.countBound(ctx, bound, 0) // Prometheus cannot see the rise of a series that starts at one
	}
	c.own.KubeStallDroppedFindings.Add(ctx, 0)
	c.own.KubeStallUnjudgedGaps.Add(ctx, 0)
	c.ticker.StartWithWake(tick, c.tick, c.inbox.filled, c.readInbox)
	return nil
}

func (c *stallConnector) tick(ctx context.Context) {
	c.readInbox(ctx)
	c.analysis.Tick(time.Now())
	c.noteOmissions()
	c.send(ctx)

	writers, held := c.analysis.Load()
	c.own.KubeStallWriters.Record(ctx, int64(writers))
	c.own.KubeStallHeldFacts.Record(ctx, int64(held))
	c.own.KubeStallUnsentFindings.Record(ctx, int64(c.out.unsent()))
}

func (c *stallConnector) noteOmissions() {
	for cluster, omitted := range c.analysis.Omitted() {
		for _, omission := range c.clusters.of(cluster).setOmitted(omitted) {
			c.logger.Warn(omission.Sentence(), zap.String("cluster", cluster))
		}
	}
}

func (c *stallConnector) Shutdown(ctx context.Context) error {
	c.ticker.Stop()
	ctx, cancel := context.WithTimeout(ctx, shutdownGrace)
	defer cancel()
	c.readInbox(ctx)
	c.analysis.Finish()
	c.send(ctx)
	defer c.own.Shutdown()
	return c.out.close(ctx)
}

func (c *stallConnector) readInbox(ctx context.Context) {
	arrivals, facts, dropped := c.inbox.take()
	c.own.KubeStallWaitingFacts.Record(ctx, int64(facts))
	c.own.KubeStallDroppedFacts.Add(ctx, int64(dropped))
	if dropped > 0 {
		c.logger.Warn("The analysis is behind its input, so evidence was dropped and verdicts may be too mild", zap.Int("facts", dropped))
	}
	for _, d := range arrivals {
		if !d.evidence.IsHeartbeat {
			c.meet(d)
		}
		c.analysis.Add(d.evidence, d.arrived)
	}
}

func (c *stallConnector) meet(d arrival) {
	c.meters.meet(d.evidence, d.resource)
	if source := &d.evidence.Source; source.IsEtcd() {
		c.clusters.of(source.Cluster).addSlowSyncs(source.Label(), 0) // Prometheus cannot see the rise of a series that starts at one
	}
}

func (c *stallConnector) send(ctx context.Context) {
	c.out.put(ctx, c.found)
	c.found = nil
	c.sendMetrics(ctx)
}

func (c *stallConnector) sendMetrics(ctx context.Context) {
	now := time.Now()
	refresh, traffic := isDue(&c.refreshed, refreshEvery, now), isDue(&c.trafficSent, trafficEvery, now)
	if refresh {
		c.told.forget(now)
	}
	clusters := c.clusters.track(c.analysis.Clusters(), refresh)
	servers := c.meters.track(c.analysis.Tracks, c.analysis.Stalled(), refresh, traffic)
	if c.metrics == nil {
		return
	}
	var err error
	for batch := range slices.Chunk(clusters, maxMeters) {
		err = cmp.Or(c.offerMetrics(ctx, clusterMetrics(batch, now)), err)
	}
	for batch := range slices.Chunk(servers, maxMeters) {
		err = cmp.Or(c.offerMetrics(ctx, serverMetrics(batch, now)), err)
	}
	if err != nil {
		c.logger.Warn("The pipeline refused metrics", zap.Error(err))
	}
}

// isDue reports whether a period has passed since last, and if so begins the next.
func isDue(last *time.Time, period time.Duration, now time.Time) bool {
	if now.Sub(*last) < period {
		return false
	}
	*last = now
	return true
}

// offerMetrics tries once. The sums are cumulative, so the next ones make up for these.
func (c *stallConnector) offerMetrics(ctx context.Context, metrics pmetric.Metrics) error {
	points := metrics.DataPointCount()
	err := c.metrics.ConsumeMetrics(ctx, metrics)
	if err != nil {
		c.own.KubeStallRefusedMetricPoints.Add(ctx, int64(points))
	}
	return err
}
