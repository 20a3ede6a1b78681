// Package owntest reads the metrics that a component gives of itself.
package owntest

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
)

// Telemetry collects a component's own metrics.
type Telemetry struct {
	tb  testing.TB
	sdk *componenttest.Telemetry
}

// NewTelemetry returns one that lasts until its test ends.
func NewTelemetry(tb testing.TB) *Telemetry {
	tb.Helper()
	sdk := componenttest.NewTelemetry()
	tb.Cleanup(func() { require.NoError(tb, sdk.Shutdown(context.Background())) })
	return &Telemetry{tb: tb, sdk: sdk}
}

// Settings are what to give the component.
func (t *Telemetry) Settings() component.TelemetrySettings {
	return t.sdk.NewTelemetrySettings()
}

// Values returns the metrics that begin with prefix, by the rest of their names. An attribute's value follows after a slash.
func (t *Telemetry) Values(prefix string) map[string]int64 {
	var all metricdata.ResourceMetrics
	require.NoError(t.tb, t.sdk.Reader.Collect(context.Background(), &all))
	values := map[string]int64{}
	for _, scope := range all.ScopeMetrics {
		for _, metric := range scope.Metrics {
			name, isWanted := strings.CutPrefix(metric.Name, prefix)
			if !isWanted {
				continue
			}
			for _, point := range pointsOf(metric) {
				words := []string{name}
				for _, pair := range point.Attributes.ToSlice() {
					words = append(words, pair.Value.AsString())
				}
				values[strings.Join(words, "/")] = point.Value
			}
		}
	}
	return values
}

func pointsOf(metric metricdata.Metrics) []metricdata.DataPoint[int64] {
	switch data := metric.Data.(type) {
	case metricdata.Sum[int64]:
		return data.DataPoints
	case metricdata.Gauge[int64]:
		return data.DataPoints
	default:
		return nil
	}
}
