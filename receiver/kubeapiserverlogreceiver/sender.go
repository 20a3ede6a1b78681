package kubeapiserverlogreceiver

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receiverhelper"
	"go.uber.org/zap"

	"github.com/klogtrace/klogtrace/internal/collector/refusal"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/telemetry"
	"github.com/klogtrace/klogtrace/receiver/kubeapiserverlogreceiver/internal/metadata"
)

const (
	firstRetry, slowestRetry = 100 * time.Millisecond, 5 * time.Second
	// remindEvery is how often an outage that goes on is logged again.
	remindEvery = time.Minute
	format      = "klog"
)

// sender gives batches to the pipelines, and offers each again until it is taken or refused for good.
type sender struct {
	logs   consumer.Logs
	traces consumer.Traces

	logger  *zap.Logger
	report  *receiverhelper.ObsReport
	metrics *metadata.TelemetryBuilder
	steps   telemetry.Steps

	// onlyNotable leaves out the routine audit events. inRoutine is set from one's first part to its last.
	onlyNotable, inRoutine bool

	batch telemetry.Batch
	total decode.Stats
}

func newSender(set receiver.Settings, steps telemetry.Steps) (*sender, error) {
	report, err := receiverhelper.NewObsReport(receiverhelper.ObsReportSettings{ReceiverID: set.ID, ReceiverCreateSettings: set})
	if err != nil {
		return nil, err
	}
	metrics, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	return &sender{logger: set.Logger, report: report, metrics: metrics, steps: steps}, err
}

// add reports whether the batch should now be sent.
func (s *sender) add(e *decode.Entry) bool {
	if e.Part <= 1 {
		s.inRoutine = s.onlyNotable && e.Event != nil && !e.Event.IsNotable()
	}
	if s.logs != nil && !s.inRoutine || e.HasSpans() {
		s.batch.Add(e)
	}
	return s.batch.FullAsLarge()
}

// send empties the batch. Unless ctx has ended by its return, the batch is settled.
func (s *sender) send(ctx context.Context, resource pcommon.Resource, fileName string) {
	defer s.batch.Reset()
	if s.traces != nil {
		s.offer(ctx, "spans", func() (int, error) {
			traces := s.batch.Traces(resource, s.steps)
			n := traces.SpanCount()
			if n == 0 {
				return 0, nil
			}
			opCtx := s.report.StartTracesOp(ctx)
			err := s.traces.ConsumeTraces(opCtx, traces)
			s.report.EndTracesOp(opCtx, format, n, err)
			return n, err
		})
	}
	if s.logs != nil {
		observed := time.Now()
		s.offer(ctx, "log records", func() (int, error) {
			n := len(s.batch.Entries())
			opCtx := s.report.StartLogsOp(ctx)
			err := s.logs.ConsumeLogs(opCtx, s.batch.Logs(resource, fileName, observed))
			s.report.EndLogsOp(opCtx, format, n, err)
			return n, err
		})
	}
}

func (s *sender) offer(ctx context.Context, signal string, attempt func() (int, error)) {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.MaxInterval = firstRetry, slowestRetry
	var logged time.Time
	for ctx.Err() == nil {
		n, err := attempt()
		switch {
		case err == nil && !logged.IsZero():
			s.logger.Info("The pipeline takes " + signal + " again")
			return
		case err == nil || ctx.Err() != nil:
			return
		case refusal.IsFinal(err):
			s.metrics.KubeApiserverLogDroppedItems.Add(ctx, int64(n))
			s.logger.Error("The pipeline refused "+signal+" for good; they are dropped", zap.Int("count", n), zap.Error(err))
			return
		case time.Since(logged) > remindEvery:
			logged = time.Now()
			s.logger.Warn("The pipeline refused "+signal+"; reading waits until it takes them", zap.Error(err))
		}
		select {
		case <-time.After(delays.NextBackOff()):
			s.metrics.KubeApiserverLogRetries.Add(ctx, 1)
		case <-ctx.Done():
		}
	}
}

func (s *sender) count(ctx context.Context, stats decode.Stats) {
	s.total.Add(stats)
	s.metrics.KubeApiserverLogRecords.Add(ctx, stats.Records)
	s.metrics.KubeApiserverLogBlocks.Add(ctx, stats.Blocks)
	s.metrics.KubeApiserverLogIncompleteBlocks.Add(ctx, stats.Incomplete)
	s.metrics.KubeApiserverLogUnparsedLines.Add(ctx, stats.Unparsed)
}
