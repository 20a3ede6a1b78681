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
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// scraped holds the gauges as an exporter serves them.
type scraped struct {
	read   int
	series map[string]map[string]string
}

func (h *harness) gauge(name string) (series []map[string]string) {
	h.wait(0)
	if h.scraped.series == nil {
		h.scraped.series = map[string]map[string]string{}
	}
	all := h.metrics.AllMetrics()
	for _, batch := range all[h.scraped.read:] {
		for _, group := range batch.ResourceMetrics().All() {
			for _, metric := range group.ScopeMetrics().At(0).Metrics().All() {
				h.scraped.add(metric)
			}
		}
	}
	h.scraped.read = len(all)
	for _, key := range slices.Sorted(maps.Keys(h.scraped.series)) {
		if h.scraped.series[key]["name"] == name {
			series = append(series, h.scraped.series[key])
		}
	}
	return series
}

func (s *scraped) add(metric pmetric.Metric) {
	if metric.Type() != pmetric.MetricTypeGauge {
		return
	}
	for _, point := range metric.Gauge().DataPoints().All() {
		labels := logtest.Attrs(point.Attributes())
		labels["name"] = metric.Name()
		key := fmt.Sprint(labels)
		labels["value"], s.series[key] = fmt.Sprint(point.DoubleValue()), labels
		if point.Flags().NoRecordedValue() {
			delete(s.series, key)
		}
	}
}

// alert is one that the shipped rule fires.
type alert struct {
	start, last time.Time
	labels      map[string]string
}

// alerts follows the slots as that rule does.
type alerts []*alert

func (all *alerts) look(h *harness, at time.Time) {
	for _, info := range h.gauge("kube.incident.info") {
		goesOn := func(a *alert) bool {
			return a.labels[attr.IncidentSlot] == info[attr.IncidentSlot] && at.Sub(a.last) <= 2*time.Minute
		}
		if i := slices.IndexFunc(*all, goesOn); i >= 0 {
			(*all)[i].last, (*all)[i].labels = at, info
		} else {
			*all = append(*all, &alert{at, at, info})
		}
	}
}

func heartbeatOf(node string) *logtest.Result {
	logs := plog.NewLogs()
	group := logs.ResourceLogs().AppendEmpty()
	telemetry.FileResource("", map[string]string{attr.HostName: node}).CopyTo(group.Resource())
	group.ScopeLogs().AppendEmpty().LogRecords().AppendEmpty().SetEventName(attr.HeartbeatEvent)
	return &logtest.Result{Logs: logs, Traces: ptrace.NewTraces()}
}

func (h *harness) alertsOf(recording string) (fired alerts) {
	replay := logtest.ReplayOf(h.t, recording, "*")
	at := time.Unix(slices.Min(slices.Collect(maps.Keys(replay))), 0).UTC()
	for pieces := range replay.EachSecond() {
		for _, piece := range pieces {
			h.feed(piece)
		}
		h.feed(heartbeatOf(""))
		time.Sleep(time.Second)
		at = at.Add(time.Second)
		fired.look(h, at)
	}
	return fired
}

func TestEachRecordedFaultPagesOnceAndNamesItsCause(t *testing.T) {
	for _, recording := range []string{"v1.29-default", "v1.33-default", "v1.34-verbose"} {
		withHarness(t, func(t *testing.T, h *harness) {
			faults := slices.DeleteFunc(logtest.Table(t, "lab/"+recording+"/truth/faults.tsv"), func(f map[string]string) bool { return f["cause"] == "none" })
			fired := h.alertsOf(recording)
			require.Len(t, fired, len(faults), recording)
			for n, fault := range faults {
				assert.Equal(t, fault["cause"], fired[n].labels[attr.IncidentCause], fault["reason"])
				start, err := time.Parse(time.RFC3339, fault["start"])
				require.NoError(t, err)
				// A silent client shows only at its deadline, and a flood is minor until it fails someone.
				if fault["cause"] != "client" && fault["reason"] != "list_storm" {
					assert.WithinRange(t, fired[n].start, start, start.Add(14*time.Second), fault["reason"])
				}
			}
		})
	}
}

func TestPlannedWorkPagesOnlyForALeaseThatItCost(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		assert.Empty(t, h.alertsOf("v1.33-upkeep"))
	})
	withHarness(t, func(t *testing.T, h *harness) {
		fired := h.alertsOf("v1.33-upgrade")
		require.Len(t, fired, 1)
		assert.Equal(t, "kube-system/kube-controller-manager", fired[0].labels[attr.IncidentLostLeases])
	})
}

// One of its 20 faults is minor, and one of a pair at once costs nothing of its own. Nodes that are cut off page first as the client beside them.
func TestFaultsFromTheFieldPageOnce(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		assert.Len(t, h.alertsOf("v1.33-field"), 20-2+1)
	})
}

// serve has each of the nodes' servers renew its own lease for so long, while the collectors of alive are heard.
func (h *harness) serve(length time.Duration, nodes, alive []string) {
	for range length / time.Second {
		for _, node := range nodes {
			if h.served%(10*time.Second) == 0 {
				h.feedFrom(map[string]string{attr.HostName: node}, logtest.Event{Start: h.served, URI: logtest.LeasePath("kube-system", "apiserver-"+strings.Repeat(node, 26)), User: "system:apiserver"}.String())
			}
		}
		for _, node := range alive {
			h.feed(heartbeatOf(node))
		}
		h.served += time.Second
		time.Sleep(time.Second)
	}
}

func (h *harness) paged() (says []string) {
	for _, info := range h.gauge("kube.incident.info") {
		says = append(says, info[attr.IncidentSlot]+" "+info[attr.IncidentSays])
	}
	return says
}

func TestASilentServerIsToldFromASilentCollector(t *testing.T) {
	both, first, silent := []string{"a", "b"}, []string{"a"}, []string{"1 a server has fallen silent (b)"}
	withHarness(t, func(t *testing.T, h *harness) {
		h.serve(61*time.Second, both, both)
		require.Empty(t, h.paged())
		h.serve(13*time.Second, first, both)
		assert.Equal(t, silent, h.paged(), "its collector still reads")
		h.serve(time.Minute, first, both)
		require.NotEmpty(t, h.wait(0).Incidents, "its trace does not wait for its end")
	})
	withHarness(t, func(t *testing.T, h *harness) {
		h.serve(61*time.Second, both, both)
		h.serve(50*time.Second, first, first)
		assert.Empty(t, h.paged(), "its collector may be being replaced")
		h.serve(15*time.Second, first, first)
		assert.Equal(t, silent, h.paged(), "its node is gone")
	})
	withHarness(t, func(t *testing.T, h *harness) {
		h.serve(61*time.Second, both, both)
		h.serve(3*time.Minute, nil, nil)
		h.serve(5*time.Second, nil, both)
		assert.Empty(t, h.paged(), "nothing could reach the analyser")
	})
	withHarness(t, func(t *testing.T, h *harness) {
		h.serve(61*time.Second, both, both)
		h.feedFrom(map[string]string{attr.HostName: "b"}, logtest.Line(h.served, "Shutting down kubernetes service endpoint reconciler"))
		h.serve(2*time.Minute, first, both)
		assert.Empty(t, h.paged(), "it was shut down in order")
	})
}

func TestHeadroomFallsWithALateRenewalAndComesBack(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		var at time.Duration
		headroomAfter := func(pauses ...time.Duration) string {
			for _, pause := range pauses {
				at += pause
				time.Sleep(pause)
				h.feed(logtest.Decode(logtest.Event{Start: at, URI: logtest.LeasePath("a", "l") + "?timeout=5s"}.String()))
			}
			return h.gauge("kube.lease.headroom")[0]["value"]
		}
		steady := slices.Repeat([]time.Duration{2 * time.Second}, 15)
		assert.Equal(t, "0.8", headroomAfter(steady...))
		assert.Equal(t, "0.3", headroomAfter(append([]time.Duration{7 * time.Second}, steady...)...))
		assert.Equal(t, "0.8", headroomAfter(slices.Repeat(steady, 11)...))
	})
}

func TestLossesAreCountedByNameUpToABoundAndNodesAsOne(t *testing.T) {
	requests := logtest.Crowd(maxNamed+20, 0, 45*time.Second)
	for n := range requests {
		requests[n].Path, requests[n].TimedOut = logtest.LeasePath("a", fmt.Sprint("l", n)), true
		if n < 10 {
			requests[n].Path = logtest.LeasePath("kube-node-lease", fmt.Sprint("node", n))
		}
	}
	withHarness(t, func(t *testing.T, h *harness) {
		h.feed(logtest.Decode(logtest.Print(requests...)))
		h.wait(time.Hour / 2)
		var total int64
		losses := h.series("kube.lease.losses", attr.LeaseName)
		for _, n := range losses {
			total += n
		}
		assert.EqualValues(t, len(requests), total)
		assert.EqualValues(t, 10, losses["[(nodes)]"])
		assert.LessOrEqual(t, len(losses), maxNamed+2)
	})
}
