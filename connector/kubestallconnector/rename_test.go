package kubestallconnector

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// serverLogs holds the resources of one server's two logs, and the name that each gives it.
type serverLogs struct {
	audit, own         map[string]string
	auditName, ownName string
}

var staticPod = serverLogs{
	audit: map[string]string{attr.HostName: "cp-1"}, auditName: "cp-1",
	own: map[string]string{attr.K8sNamespaceName: "kube-system", attr.K8sPodName: "kube-apiserver-cp-1"}, ownName: "kube-apiserver-cp-1",
}

var eksStreams = serverLogs{
	audit: map[string]string{attr.LogSource: "kube-apiserver-audit-4f"}, auditName: "kube-apiserver-audit-4f",
	own: map[string]string{attr.LogSource: "kube-apiserver-4f"}, ownName: "kube-apiserver-4f",
}

func (h *harness) feedFrom(attrs map[string]string, text string) {
	h.feedBatch(telemetry.FileResource("", attrs), &logtest.Decode(text).Batch)
}

// seriesLog follows the servers' series as an exporter does: each lives until a point without a value ends it.
type seriesLog struct {
	// live holds each series' server.
	live map[string]string
	ends int
}

func (s *seriesLog) addPoint(metric string, attrs pcommon.Map, flags pmetric.DataPointFlags) {
	values := logtest.Attrs(attrs)
	series := fmt.Sprint(metric, values)
	if flags.NoRecordedValue() {
		delete(s.live, series)
		s.ends++
		return
	}
	if server, ok := values[attr.StallServer]; ok {
		s.live[series] = server
	}
}

func (s *seriesLog) addMetric(metric pmetric.Metric) {
	var points pmetric.NumberDataPointSlice
	switch metric.Type() {
	case pmetric.MetricTypeGauge:
		points = metric.Gauge().DataPoints()
	case pmetric.MetricTypeSum:
		points = metric.Sum().DataPoints()
	default:
		for _, point := range metric.Histogram().DataPoints().All() {
			s.addPoint(metric.Name(), point.Attributes(), point.Flags())
		}
		return
	}
	for _, point := range points.All() {
		s.addPoint(metric.Name(), point.Attributes(), point.Flags())
	}
}

// exported returns how many series each server has now, and how many points have ended one.
func (h *harness) exported() (servers map[string]int, ends int) {
	log := seriesLog{live: map[string]string{}}
	for _, batch := range h.metrics.AllMetrics() {
		for _, group := range batch.ResourceMetrics().All() {
			for _, metric := range group.ScopeMetrics().At(0).Metrics().All() {
				log.addMetric(metric)
			}
		}
	}
	servers = map[string]int{}
	for _, server := range log.live {
		servers[server]++
	}
	return servers, log.ends
}

func TestAServerThatGetsItsOwnNameLeavesNoSeriesBehind(t *testing.T) {
	for _, server := range []serverLogs{staticPod, eksStreams} {
		withHarness(t, func(t *testing.T, h *harness) {
			h.feedFrom(server.audit, strings.Repeat(logtest.Event{URI: "/version"}.String(), 3))
			h.wait(2 * time.Second)
			before, _ := h.exported()
			require.Positive(t, before[server.auditName])

			h.feedFrom(server.own, logtest.Line(0, "a line"))
			h.wait(time.Second)
			after, ends := h.exported()
			assert.Equal(t, map[string]int{server.ownName: before[server.auditName] + 1}, after, "all that it had, and its own log's count")

			h.wait(2 * time.Minute)
			_, laterEnds := h.exported()
			assert.Equal(t, ends, laterEnds, "a series ends once")
			assert.Equal(t, map[string]int64{"[audit]": 3, "[apiserver]": 1}, h.series("kube.log.records", attr.LogKind))
		})
	}
}

func TestNoSeriesEndsWhileTheNameThatWentOutHolds(t *testing.T) {
	restarted := map[string]string{"k8s.container.restart_count": "1"}
	maps.Copy(restarted, staticPod.own)
	event := logtest.Event{URI: "/version"}.String()
	withHarness(t, func(t *testing.T, h *harness) {
		h.feedFrom(staticPod.audit, event)
		h.feedFrom(staticPod.own, logtest.Line(0, "before any series went out"))
		h.wait(2 * time.Second)
		h.feedFrom(restarted, logtest.Line(time.Second, "after a restart"))
		h.feedFrom(staticPod.audit, event)
		h.wait(2 * time.Second)
		h.feedFrom(staticPod.audit, event+event[:40]+"\n"+event)
		h.wait(2 * time.Minute)

		servers, ends := h.exported()
		assert.Equal(t, []string{staticPod.ownName}, slices.Collect(maps.Keys(servers)))
		assert.Zero(t, ends)
	})
}

func TestATornAuditEventStartsNoCountOfTheServersOwnLog(t *testing.T) {
	event := logtest.Event{URI: "/version"}.String()
	withHarness(t, func(t *testing.T, h *harness) {
		h.feedFrom(staticPod.audit, event+event[:40]+"\n")
		h.wait(2 * time.Second)
		assert.Equal(t, map[string]int64{"[audit]": 1}, h.series("kube.log.records", attr.LogKind))
	})
}

func TestSpansAloneGiveAServerItsOwnName(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.feedFrom(staticPod.audit, logtest.Event{URI: "/version"}.String())
		spans := lostScheduler().Batch.Traces(telemetry.FileResource("", staticPod.own), telemetry.StepSpans)
		h.feed(&logtest.Result{Logs: plog.NewLogs(), Traces: spans})
		h.wait(2 * time.Second)
		servers, _ := h.exported()
		assert.Equal(t, []string{staticPod.ownName}, slices.Collect(maps.Keys(servers)))
	})
}
