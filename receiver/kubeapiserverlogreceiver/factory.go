package kubeapiserverlogreceiver

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/receiver"

	"github.com/klogtrace/klogtrace/internal/collector/settings"
	"github.com/klogtrace/klogtrace/internal/collector/shared"
	"github.com/klogtrace/klogtrace/internal/telemetry"
	"github.com/klogtrace/klogtrace/receiver/kubeapiserverlogreceiver/internal/metadata"
)

// NewFactory returns the factory of the kube_apiserver_log receiver.
func NewFactory() receiver.Factory {
	return receiver.NewFactory(metadata.Type, createDefaultConfig,
		receiver.WithLogs(createLogs, metadata.LogsStability),
		receiver.WithTraces(createTraces, metadata.TracesStability),
	)
}

func createDefaultConfig() component.Config {
	return &Config{StartAt: startAtEnd, Steps: string(telemetry.StepSpans), ForceFlushPeriod: settings.DefaultFlushPeriod}
}

// receivers makes both signals of one configuration read its files once.
var receivers shared.Map[*Config, *fileReceiver]

func instance(set receiver.Settings, cfg component.Config) (*shared.Instance[*fileReceiver], error) {
	config := cfg.(*Config)
	both, err := receivers.Get(config, func() (*fileReceiver, error) {
		r, err := newFileReceiver(set, config)
		if err == nil {
			created.add(r)
		}
		return r, err
	})
	if err != nil {
		return nil, err
	}
	both.Component.sender.started = both.Started()
	return both, nil
}

func createLogs(_ context.Context, set receiver.Settings, cfg component.Config, next consumer.Logs) (receiver.Logs, error) {
	r, err := instance(set, cfg)
	if err != nil {
		return nil, err
	}
	r.Component.sender.logs = next
	return r, nil
}

func createTraces(_ context.Context, set receiver.Settings, cfg component.Config, next consumer.Traces) (receiver.Traces, error) {
	r, err := instance(set, cfg)
	if err != nil {
		return nil, err
	}
	r.Component.sender.traces = next
	return r, nil
}
