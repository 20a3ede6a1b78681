package kubestallconnector

import (
	"maps"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/klogtrace/klogtrace/connector/kubestallconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

func buildMetrics(due []*meter, now time.Time) pmetric.Metrics {
	metrics := pmetric.NewMetrics()
	for _, m := range due {
		group := metrics.ResourceMetrics().AppendEmpty()
		m.resource.CopyTo(group.Resource())
		scope := group.ScopeMetrics().AppendEmpty()
		scope.Scope().SetName(metadata.ScopeName)
		w := metricWriter{meter: m, metrics: scope.Metrics(), now: pcommon.NewTimestampFromTime(now)}
		w.sum("kube.stalls", "{stall}", "Stalls that have ended.", m.stalls, attr.StallCause)
		w.durations("kube.stall.duration", "Length of stalls.")
		w.sum("kube.lease.verdicts", "{lease}", "Leases caught in a stall, or likely lost outside one.", m.verdicts, attr.LeaseVerdict, attr.LeasePurpose)
		w.sum("kube.requests.slow", "{request}", "Requests that took 500 ms or more, streams aside.", m.slow, attr.APIResource, attr.TracePhase)
		w.sum("kube.requests.failed", "{request}", "Requests that the log shows to have failed.", m.failed, attr.APIResource, attr.TracePhase)
	}
	return metrics
}

type metricWriter struct {
	*meter
	metrics pmetric.MetricSlice
	now     pcommon.Timestamp
}

func (w metricWriter) metric(name, unit, description string) pmetric.Metric {
	metric := w.metrics.AppendEmpty()
	metric.SetName(name)
	metric.SetUnit(unit)
	metric.SetDescription(description)
	return metric
}

func (w metricWriter) sum(name, unit, description string, series map[labels]int64, keys ...string) {
	if len(series) == 0 {
		return
	}
	sum := w.metric(name, unit, description).SetEmptySum()
	sum.SetIsMonotonic(true)
	sum.SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
	for _, values := range slices.SortedFunc(maps.Keys(series), func(a, b labels) int { return slices.Compare(a[:], b[:]) }) {
		point := sum.DataPoints().AppendEmpty()
		point.SetStartTimestamp(pcommon.NewTimestampFromTime(w.since))
		point.SetTimestamp(w.now)
		point.SetIntValue(series[values])
		point.Attributes().PutStr(attr.StallServer, w.server)
		for i, key := range keys {
			point.Attributes().PutStr(key, values[i])
		}
	}
}

func (w metricWriter) durations(name, description string) {
	all := w.metric(name, "s", description).SetEmptyHistogram()
	all.SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
	for _, cause := range slices.Sorted(maps.Keys(w.lengths)) {
		h, point := w.lengths[cause], all.DataPoints().AppendEmpty()
		point.SetStartTimestamp(pcommon.NewTimestampFromTime(w.since))
		point.SetTimestamp(w.now)
		point.SetCount(h.count)
		point.SetSum(h.sum)
		point.ExplicitBounds().FromRaw(durationBounds)
		point.BucketCounts().FromRaw(h.buckets)
		point.Attributes().PutStr(attr.StallServer, w.server)
		point.Attributes().PutStr(attr.StallCause, cause)
	}
}
