package kubeapiserverlogreceiver

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receiverhelper"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/klogtrace/klogtrace/internal/collector/delivery"
	"github.com/klogtrace/klogtrace/internal/collector/shared"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/telemetry"
	"github.com/klogtrace/klogtrace/receiver/kubeapiserverlogreceiver/internal/metadata"
)

const format = "klog"

// sender gathers entries into batches, and gives those to the pipelines.
type sender struct {
	logs    consumer.Logs
	traces  consumer.Traces
	started <-chan struct{}

	set     receiver.Settings
	report  *receiverhelper.ObsReport
	metrics *metadata.TelemetryBuilder

	config *Config
	// A queue is nil if no pipeline takes its signal. One of no size passes each batch straight on.
	logQueue  *delivery.Queue[plog.Logs]
	spanQueue *delivery.Queue[ptrace.Traces]

	notable notableFilter
	batch   telemetry.Batch
	// lastBeat is when a follower last sent a heartbeat.
	lastBeat time.Time
}

func newSender(set receiver.Settings) (*sender, error) {
	report, err := receiverhelper.NewObsReport(receiverhelper.ObsReportSettings{ReceiverID: set.ID, ReceiverCreateSettings: set})
	if err != nil {
		return nil, err
	}
	metrics, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	return &sender{set: set, report: report, metrics: metrics}, err
}

func (s *sender) open(ctx context.Context, host component.Host, config *Config, owner shared.Storage) (err error) {
	s.config = config
	// Prometheus cannot see the rise of a series that starts above zero.
	s.metrics.KubeApiserverLogDroppedItems.Add(ctx, 0)
	s.metrics.KubeApiserverLogRetries.Add(ctx, 0)
	if s.logs != nil {
		s.logQueue, err = delivery.OpenQueue(ctx, host, owner, routeOf(s, &delivery.Logs, s.consumeLogs), delivery.QueueSettings{Size: config.Queue.Size, Started: s.started})
	}
	if s.traces != nil && err == nil {
		settings := delivery.QueueSettings{Size: config.Queue.Size, Consumers: config.Queue.Consumers, Started: s.started}
		s.spanQueue, err = delivery.OpenQueue(ctx, host, owner, routeOf(s, &delivery.Traces, s.consumeTraces), settings)
	}
	if err != nil || config.Queue.Size == 0 {
		return err
	}
	return s.metrics.RegisterKubeApiserverLogQueueFillCallback(func(_ context.Context, observer metric.Int64Observer) error {
		observeFill(observer, s.logQueue, config.Queue.Size, "logs")
		observeFill(observer, s.spanQueue, config.Queue.Size, "traces")
		return nil
	})
}

func routeOf[T any](s *sender, signal *delivery.Signal[T], consume func(context.Context, T) error) *delivery.Route[T] {
	return &delivery.Route[T]{
		Signal: signal, Consume: consume, Logger: s.set.Logger,
		Dropped: func(ctx context.Context, items int) { s.metrics.KubeApiserverLogDroppedItems.Add(ctx, int64(items)) },
		Retried: func(ctx context.Context) { s.metrics.KubeApiserverLogRetries.Add(ctx, 1) },
	}
}

func observeFill[T any](observer metric.Int64Observer, queue *delivery.Queue[T], size int, signal string) {
	if queue == nil {
		return
	}
	batches, _ := queue.Len()
	observer.Observe(int64(100*batches/size), metric.WithAttributes(attribute.String("signal", signal)))
}

func (s *sender) consumeLogs(ctx context.Context, logs plog.Logs) error {
	ctx, n := s.report.StartLogsOp(ctx), logs.LogRecordCount()
	err := s.logs.ConsumeLogs(ctx, logs)
	s.report.EndLogsOp(ctx, format, n, err)
	return err
}

func (s *sender) consumeTraces(ctx context.Context, traces ptrace.Traces) error {
	ctx, n := s.report.StartTracesOp(ctx), traces.SpanCount()
	err := s.traces.ConsumeTraces(ctx, traces)
	s.report.EndTracesOp(ctx, format, n, err)
	return err
}

// add reports whether the batch should now be sent.
func (s *sender) add(e *decode.Entry) bool {
	isRecord := s.logs != nil && s.notable.keeps(e, s.config.AuditEvents)
	if isRecord || e.HasSpans() {
		s.batch.Add(e)
	}
	return s.batch.FullAsLarge()
}

// send empties the batch. Unless ctx has ended by its return, the batch is settled or queued.
func (s *sender) send(ctx context.Context, from origin) {
	defer s.batch.Reset()
	if s.spanQueue != nil {
		_ = s.spanQueue.Put(ctx, func() ptrace.Traces { return s.batch.Traces(from.spans, telemetry.Steps(s.config.Steps)) })
	}
	if s.logQueue == nil {
		return
	}
	build, observed := s.batch.Logs, time.Now()
	if s.config.Output == linesOutput {
		build = s.batch.Lines
	}
	_ = s.logQueue.Put(ctx, func() plog.Logs { return build(from.records, from.name, observed) })
}

func (s *sender) count(ctx context.Context, stats decode.Stats) {
	s.metrics.KubeApiserverLogRecords.Add(ctx, stats.Records)
	s.metrics.KubeApiserverLogBlocks.Add(ctx, stats.Blocks)
	s.metrics.KubeApiserverLogIncompleteBlocks.Add(ctx, stats.Incomplete)
	s.metrics.KubeApiserverLogUnparsedLines.Add(ctx, stats.Unparsed)
}

// close lets the queues deliver until ctx ends.
func (s *sender) close(ctx context.Context) (err error) {
	s.metrics.Shutdown()
	if s.spanQueue != nil {
		err = s.spanQueue.Close(ctx)
	}
	if s.logQueue != nil {
		err = errors.Join(err, s.logQueue.Close(ctx))
	}
	return err
}
