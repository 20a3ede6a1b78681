package klogconnector

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/connector/connectortest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/connector/klogconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/collector/settings"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/logtest/owntest"
)

const pastFlush = 6 * time.Second

// running is a connector with both outputs, fed as the collector feeds it.
type running struct {
	tb     testing.TB
	inlets []connector.Logs
	own    *owntest.Telemetry
}

func start(tb testing.TB, config *Config, logs consumer.Logs, traces consumer.Traces) *running {
	tb.Helper()
	set, own := connectortest.NewNopSettings(metadata.Type), owntest.NewTelemetry(tb)
	set.MeterProvider = own.Settings().MeterProvider
	toLogs, err := NewFactory().CreateLogsToLogs(tb.Context(), set, config, logs)
	require.NoError(tb, err)
	toTraces, err := NewFactory().CreateLogsToTraces(tb.Context(), set, config, traces)
	require.NoError(tb, err)
	r := &running{tb: tb, own: own, inlets: []connector.Logs{toTraces, toLogs}}
	for _, inlet := range r.inlets {
		require.NoError(tb, inlet.Start(tb.Context(), componenttest.NewNopHost()))
	}
	return r
}

func (r *running) try(logs plog.Logs) (err error) {
	logs.MarkReadOnly()
	for _, inlet := range r.inlets {
		err = errors.Join(err, inlet.ConsumeLogs(r.tb.Context(), logs))
	}
	return err
}

func (r *running) send(logs plog.Logs) {
	require.NoError(r.tb, r.try(logs))
}

func (r *running) stop() {
	for _, inlet := range r.inlets {
		require.NoError(r.tb, inlet.Shutdown(r.tb.Context()))
	}
}

// harness runs a connector under synctest's clock.
type harness struct {
	*running
	sink   logtest.Sink
	server logtest.Shipper
}

func defaultConfig() *Config {
	return createDefaultConfig().(*Config)
}

func withHarness(t *testing.T, config *Config, test func(*testing.T, *harness)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(logtest.FileTime))
		h := &harness{server: logtest.Shipper{Host: "node1"}}
		h.running = start(t, config, &h.sink, &h.sink)
		defer h.stop()
		test(t, h)
	})
}

// wait lets d pass, and returns all that has been delivered.
func (h *harness) wait(d time.Duration) *logtest.Output {
	time.Sleep(d)
	synctest.Wait()
	return h.sink.Output()
}

// ownMetrics returns the connector's own metrics as of its next tick.
func (h *harness) ownMetrics() map[string]int64 {
	h.wait(settings.Tick)
	return h.own.Values("otelcol_klog_")
}

func firstRecord(logs plog.Logs) plog.LogRecord {
	return logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().At(0)
}

// oneBlock returns the three lines of a block.
func oneBlock(start time.Duration) []string {
	return logtest.Lines(logtest.Print(logtest.Crowd(1, start, time.Second)...))
}
