package klogconnector

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/connector/klogconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/collector/delivery"
	"github.com/klogtrace/klogtrace/internal/collector/settings"
	"github.com/klogtrace/klogtrace/internal/collector/shared"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// NewFactory returns the factory of the klog connector.
func NewFactory() connector.Factory {
	return connector.NewFactory(metadata.Type, createDefaultConfig,
		connector.WithLogsToLogs(createLogsToLogs, metadata.LogsToLogsStability),
		connector.WithLogsToTraces(createLogsToTraces, metadata.LogsToTracesStability),
	)
}

func createDefaultConfig() component.Config {
	return &Config{
		SourceAttributes: []string{"log.file.path", attr.LogFileName, "log.iostream"},
		Steps:            string(telemetry.StepSpans),
		ForceFlushPeriod: settings.DefaultFlushPeriod,
	}
}

// connectors makes both outputs of one configuration share a decoding.
var connectors shared.Map[*Config, *klogConnector]

// inlet is the connector as one output pipeline sees it.
type inlet struct {
	*shared.Instance[*klogConnector]
	// feeds is set on one inlet only: the collector gives the same records to each.
	feeds bool
}

func newInlet(set connector.Settings, cfg component.Config, connect func(*klogConnector)) (connector.Logs, error) {
	config, first := cfg.(*Config), false
	instance, err := connectors.Get(config, func() (*klogConnector, error) {
		first = true
		return newKlogConnector(set.TelemetrySettings, config)
	})
	if err != nil {
		return nil, err
	}
	connect(instance.Component)
	return inlet{Instance: instance, feeds: first}, nil
}

func (inlet) Capabilities() consumer.Capabilities {
	return consumer.Capabilities{}
}

func (in inlet) ConsumeLogs(ctx context.Context, logs plog.Logs) error {
	if !in.feeds {
		return nil
	}
	return in.Component.consume(ctx, logs)
}

func createLogsToLogs(_ context.Context, set connector.Settings, cfg component.Config, next consumer.Logs) (connector.Logs, error) {
	return newInlet(set, cfg, func(c *klogConnector) { c.logs = routeTo(c, &delivery.Logs, next.ConsumeLogs) })
}

func createLogsToTraces(_ context.Context, set connector.Settings, cfg component.Config, next consumer.Traces) (connector.Logs, error) {
	return newInlet(set, cfg, func(c *klogConnector) { c.traces = routeTo(c, &delivery.Traces, next.ConsumeTraces) })
}
