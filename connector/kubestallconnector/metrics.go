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
	w.verdicts(m.verdicts)
}

func (w metricWriter) traffic(m *meter) {
	w.sum("kube.log.records", "{record}", "Records that came from each of the server's logs.", m.records, attr.LogKind)
	w.sum("kube.requests.slow", "{request}", "Requests that took 500 ms or more, streams aside.", m.slow, attr.APIResource, attr.TracePhase)
	w.sum("kube.requests.failed", "{request}", "Requests that the log shows to have failed.", m.failed, attr.APIResource, attr.TracePhase)
}

func clusterMetrics(due []clusterReading, now time.Time) pmetric.Metrics {
	metrics := pmetric.NewMetrics()
	for _, m := range due {
		w := newMetricWriter(metrics, m.resource, m.since, now)
		w.ownerKey, w.owner = attr.K8sClusterName, m.name
		w.state(m.clusterMeter)
		if m.withCounters {
			w.counters(m.clusterMeter)
		}
	}
	return metrics
}

func (w metricWriter) state(m *clusterMeter) {
	w.gauge("kube.incident.active", "1 while such an incident goes on.", &m.active, attr.IncidentSeverity, attr.IncidentCause, attr.IncidentReason)
	w.gauge("kube.incident.info", "For each major or critical incident that goes on, the Unix time at which these attributes last changed.", &m.info,
		attr.IncidentSlot, attr.IncidentID, attr.IncidentSeverity, attr.IncidentCause, attr.IncidentReason, attr.IncidentSays, attr.IncidentLostLeases)
	w.gauge("kube.lease.headroom", "The share of its deadline that a lease's longest gap of the last five minutes left unused.", &m.headroom, attr.NamespaceName, attr.LeaseName)
}

func (w metricWriter) counters(m *clusterMeter) {
	w.sum("kube.incidents", "{incident}", "Incidents that were reported.", m.incidents, attr.IncidentSeverity, attr.IncidentCause, attr.IncidentReason)
	w.sum("kube.lease.losses", "{lease}", "Leases that were lost, or likely lost.", m.losses, attr.NamespaceName, attr.LeaseName, attr.IncidentCause)
	w.sum("kube.etcd.slow_syncs", "{sync}", "Syncs of etcd's log that took over 1 s.", m.slowSyncs, attr.EtcdMember)
	w.verdicts(m.verdicts)
	w.omissions(m.omits)
}

func (w metricWriter) verdicts(counts map[labels]int64) {
	w.sum("kube.lease.verdicts", "{lease}", "Leases caught in a stall, or likely lost outside one.", counts, attr.LeaseVerdict, attr.LeasePurpose)
}

func (w metricWriter) gauge(name, description string, g *gauge, keys ...string) {
	ended := g.ended()
	if len(g.now)+len(ended) == 0 {
		return
	}
	all := w.metric(name, "", description).SetEmptyGauge().DataPoints()
	for n, key := range slices.Concat(ended, slices.Sorted(maps.Keys(g.now))) {
		point := all.AppendEmpty()
		point.SetTimestamp(w.now)
		point.SetFlags(pmetric.DefaultDataPointFlags.WithNoRecordedValue(n < len(ended)))
		point.SetDoubleValue(g.now[key])
		point.Attributes().PutStr(w.ownerKey, w.owner)
		for i, value := range key.values()[:len(keys)] {
			point.Attributes().PutStr(keys[i], value)
		}
	}
}

type metricWriter struct {
	metrics    pmetric.MetricSlice
	since, now pcommon.Timestamp
	// The owner is on every point, since Prometheus keeps little of the resource.
	ownerKey, owner string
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
		point.SetCount(h.count)
		point.SetSum(h.sum)
		point.ExplicitBounds().FromRaw(durationBounds)
		point.BucketCounts().FromRaw(h.buckets)
		point.Attributes().PutStr(w.ownerKey, w.owner)
		point.Attributes().PutStr(attr.StallCause, cause)
	}
}
