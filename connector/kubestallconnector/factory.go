package kubestallconnector

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/connector/kubestallconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/collector/shared"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/witness"
)

// NewFactory returns the factory of the kube_stall connector.
func NewFactory() connector.Factory {
	toTraces := func(c *stallConnector, next consumer.Traces) { c.traces = next }
	toLogs := func(c *stallConnector, next consumer.Logs) { c.logs = next }
	toMetrics := func(c *stallConnector, next consumer.Metrics) { c.metrics = next }
	return connector.NewFactory(metadata.Type, createDefaultConfig,
		connector.WithTracesToTraces(fromTraces(toTraces), metadata.TracesToTracesStability),
		connector.WithTracesToLogs(fromTraces(toLogs), metadata.TracesToLogsStability),
		connector.WithTracesToMetrics(fromTraces(toMetrics), metadata.TracesToMetricsStability),
		connector.WithLogsToTraces(fromLogs(toTraces), metadata.LogsToTracesStability),
		connector.WithLogsToLogs(fromLogs(toLogs), metadata.LogsToLogsStability),
		connector.WithLogsToMetrics(fromLogs(toMetrics), metadata.LogsToMetricsStability),
	)
}

func createDefaultConfig() component.Config {
	return &Config{ElectionDeadline: lease.DefaultElectionDeadline, NodeDeadline: lease.DefaultNodeDeadline, Wait: 20 * time.Second}
}

// connectors gives all pairs of signals of one configuration the same analysis.
var connectors shared.Map[*Config, *stallConnector]

// inlet is the connector as one pair of signals sees it.
type inlet struct {
	*shared.Instance[*stallConnector]
	// feeds is set on one inlet for each input signal: the collector gives the same data to each output's.
	feeds bool
}

func newInlet[Next any](set connector.Settings, cfg component.Config, next Next, connect func(*stallConnector, Next)) (inlet, error) {
	config := cfg.(*Config)
	instance, err := connectors.Get(config, func() (*stallConnector, error) { return newStallConnector(set, config) })
	if err == nil {
		connect(instance.Component, next)
		instance.Component.started = instance.Started()
	}
	return inlet{Instance: instance}, err
}

func fromTraces[Next any](connect func(*stallConnector, Next)) func(context.Context, connector.Settings, component.Config, Next) (connector.Traces, error) {
	return func(_ context.Context, set connector.Settings, cfg component.Config, next Next) (connector.Traces, error) {
		in, err := newInlet(set, cfg, next, connect)
		if err == nil {
			in.feeds, in.Component.takesTraces = !in.Component.takesTraces, true
		}
		return in, err
	}
}

func fromLogs[Next any](connect func(*stallConnector, Next)) func(context.Context, connector.Settings, component.Config, Next) (connector.Logs, error) {
	return func(_ context.Context, set connector.Settings, cfg component.Config, next Next) (connector.Logs, error) {
		in, err := newInlet(set, cfg, next, connect)
		if err == nil {
			in.feeds, in.Component.takesLogs = !in.Component.takesLogs, true
		}
		return in, err
	}
}

func (inlet) Capabilities() consumer.Capabilities {
	return consumer.Capabilities{}
}

func (in inlet) ConsumeTraces(ctx context.Context, traces ptrace.Traces) error {
	if !in.feeds {
		return nil
	}
	for _, group := range traces.ResourceSpans().All() {
		in.Component.inbox.put(group.Resource(), witness.Spans(group, witness.Keep{}))
	}
	in.Component.inbox.pace(ctx)
	return nil
}

func (in inlet) ConsumeLogs(ctx context.Context, logs plog.Logs) error {
	if !in.feeds {
		return nil
	}
	for _, group := range logs.ResourceLogs().All() {
		in.Component.inbox.put(group.Resource(), witness.Records(group, witness.Keep{}))
	}
	in.Component.inbox.pace(ctx)
	return nil
}
