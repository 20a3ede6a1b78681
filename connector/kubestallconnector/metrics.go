package kubestallconnector

import (
	"maps"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/klogtrace/klogtrace/connector/kubestallconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/incident/coverage"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

func serverMetrics(due []reading, now time.Time) pmetric.Metrics {
	metrics := pmetric.NewMetrics()
	for _, m := range due {
		w := newMetricWriter(metrics, m.resource, m.since, now)
		w.ownerKey, w.owner = attr.StallServer, m.server
		w.flags = w.flags.WithNoRecordedValue(m.ends)
		w.flag("kube.stall.active", "1 while the evidence so far shows a stall that has not ended.", m.stalled)
		if m.withFindings {
			w.findings(m.meter)
		}
		if m.withTraffic {
			w.traffic(m.meter)
		}
	}
	return metrics
}

func (w metricWriter) findings(m *meter) {
	w.sum("kube.stalls", "{stall}", "Stalls that have ended.", m.stalls, attr.StallCause)
	w.durations("kube.stall.duration", "Length of stalls.", m.lengths)
	w.sum("kube.lease.verdicts", "{lease}", "Leases caught in a stall, or likely lost outside one.", m.verdicts, attr.LeaseVerdict, attr.LeasePurpose)
}

func (w metricWriter) traffic(m *meter) {
	w.sum("kube.log.records", "{record}", "Records that came from each of the server's logs.", m.records, attr.LogKind)
	w.sum("kube.requests.slow", "{request}", "Requests that took 500 ms or more, streams aside.", m.slow, attr.APIResource, attr.TracePhase)
	w.sum("kube.requests.failed", "{request}", "Requests that the log shows to have failed.", m.failed, attr.APIResource, attr.TracePhase)
}

func clusterMetrics(due []*clusterMeter, now time.Time) pmetric.Metrics {
	metrics := pmetric.NewMetrics()
	for _, m := range due {
		w := newMetricWriter(metrics, m.resource, m.since, now)
		w.ownerKey, w.owner = attr.K8sClusterName, m.name
		w.sum("kube.incidents", "{incident}", "Incidents that have ended.", m.incidents, attr.IncidentSeverity, attr.IncidentCause, attr.IncidentReason)
		w.omissions(m.omits)
	}
	return metrics
}

type metricWriter struct {
	metrics    pmetric.MetricSlice
	since, now pcommon.Timestamp
	// The owner is on every point, since Prometheus keeps little of the resource.
	ownerKey, owner string
	flags           pmetric.DataPointFlags
}

func newMetricWriter(metrics pmetric.Metrics, resource pcommon.Resource, since, now time.Time) metricWriter {
	group := metrics.ResourceMetrics().AppendEmpty()
	resource.CopyTo(group.Resource())
	scope := group.ScopeMetrics().AppendEmpty()
	scope.Scope().SetName(metadata.ScopeName)
	return metricWriter{metrics: scope.Metrics(), since: pcommon.NewTimestampFromTime(since), now: pcommon.NewTimestampFromTime(now)}
}

// flag has no unit, since Prometheus would add "_ratio" to a gauge of unit 1.
func (w metricWriter) flag(name, description string, isSet bool) {
	w.fillFlag(w.metric(name, "", description).SetEmptyGauge().DataPoints().AppendEmpty(), isSet)
}

func (w metricWriter) omissions(omits map[coverage.Omission]bool) {
	if len(omits) == 0 {
		return
	}
	gauge := w.metric("kube.audit.blind", "", "1 while the audit log lacks requests that would show a lost lease.").SetEmptyGauge()
	for _, omission := range coverage.Omissions {
		point := gauge.DataPoints().AppendEmpty()
		w.fillFlag(point, omits[omission])
		point.Attributes().PutStr(attr.AuditLacks, string(omission))
	}
}

func (w metricWriter) fillFlag(point pmetric.NumberDataPoint, isSet bool) {
	point.SetTimestamp(w.now)
	point.SetFlags(w.flags)
	point.Attributes().PutStr(w.ownerKey, w.owner)
	point.SetIntValue(0)
	if isSet {
		point.SetIntValue(1)
	}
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
		point.SetStartTimestamp(w.since)
		point.SetTimestamp(w.now)
		point.SetFlags(w.flags)
		point.SetIntValue(series[values])
		point.Attributes().PutStr(w.ownerKey, w.owner)
		for i, key := range keys {
			point.Attributes().PutStr(key, values[i])
		}
	}
}

func (w metricWriter) durations(name, description string, lengths map[string]*histogram) {
	all := w.metric(name, "s", description).SetEmptyHistogram()
	all.SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
	for _, cause := range slices.Sorted(maps.Keys(lengths)) {
		h, point := lengths[cause], all.DataPoints().AppendEmpty()
		point.SetStartTimestamp(w.since)
		point.SetTimestamp(w.now)
		point.SetFlags(w.flags)
		point.SetCount(h.count)
		point.SetSum(h.sum)
		point.ExplicitBounds().FromRaw(durationBounds)
		point.BucketCounts().FromRaw(h.buckets)
		point.Attributes().PutStr(w.ownerKey, w.owner)
		point.Attributes().PutStr(attr.StallCause, cause)
	}
}
