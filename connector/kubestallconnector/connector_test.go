package kubestallconnector

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/connector/connectortest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/klogtrace/klogtrace/connector/kubestallconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/collector/shared"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/witness"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/logtest/owntest"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// harness has the connector between both inputs and all three outputs, under synctest's clock.
type harness struct {
	t          *testing.T
	fromTraces []connector.Traces
	fromLogs   []connector.Logs
	sink       logtest.Sink
	metrics    consumertest.MetricsSink
	own        *owntest.Telemetry
	scraped    scraped
	// served is how far serve has come in the log.
	served time.Duration
}

func withHarness(t *testing.T, test func(*testing.T, *harness)) {
	t.Helper()
	withConfig(t, createDefaultConfig().(*Config), test)
}

func withConfig(t *testing.T, config *Config, test func(*testing.T, *harness)) {
	t.Helper()
	withStorage(t, config, new(logtest.Storage), test)
}

func withStorage(t *testing.T, config *Config, disk *logtest.Storage, test func(*testing.T, *harness)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		h, f, ctx := &harness{t: t, own: owntest.NewTelemetry(t)}, NewFactory(), t.Context()
		set := connectortest.NewNopSettings(metadata.Type)
		set.ID = component.NewID(metadata.Type)
		set.MeterProvider = h.own.Settings().MeterProvider
		addTraces := func(c connector.Traces, err error) {
			require.NoError(t, err)
			h.fromTraces = append(h.fromTraces, c)
		}
		addLogs := func(c connector.Logs, err error) {
			require.NoError(t, err)
			h.fromLogs = append(h.fromLogs, c)
		}
		addTraces(f.CreateTracesToTraces(ctx, set, config, &h.sink))
		addTraces(f.CreateTracesToLogs(ctx, set, config, &h.sink))
		addTraces(f.CreateTracesToMetrics(ctx, set, config, &h.metrics))
		addLogs(f.CreateLogsToTraces(ctx, set, config, &h.sink))
		addLogs(f.CreateLogsToLogs(ctx, set, config, &h.sink))
		addLogs(f.CreateLogsToMetrics(ctx, set, config, &h.metrics))
		require.NoError(t, h.fromLogs[0].Start(ctx, disk))
		defer h.stop()
		test(t, h)
	})
}

func (h *harness) stop() {
	require.NoError(h.t, h.fromLogs[0].Shutdown(h.t.Context()))
}

func (h *harness) feed(log *logtest.Result) {
	log.Traces.MarkReadOnly()
	log.Logs.MarkReadOnly()
	for i := range h.fromTraces {
		require.NoError(h.t, errors.Join(h.fromTraces[i].ConsumeTraces(h.t.Context(), log.Traces), h.fromLogs[i].ConsumeLogs(h.t.Context(), log.Logs)))
	}
}

func (h *harness) feedBatch(resource pcommon.Resource, batch *telemetry.Batch) {
	h.feed(&logtest.Result{Logs: batch.Logs(resource, "", time.Now()), Traces: batch.Traces(resource, telemetry.StepSpans)})
}

// follow feeds a log at the pace at which it was written.
func (h *harness) follow(log *logtest.Result) {
	resource, entries := telemetry.FileResource("", nil), log.Batch.Entries()
	for i := range entries {
		if i > 0 {
			time.Sleep(entries[i].Time.Sub(entries[i-1].Time))
		}
		var batch telemetry.Batch
		batch.Add(&entries[i])
		h.feedBatch(resource, &batch)
	}
}

func (h *harness) wait(d time.Duration) *logtest.Output {
	time.Sleep(d)
	synctest.Wait()
	return h.sink.Output()
}

// series returns the latest points of a metric by their values of keys. A histogram gives its count.
func (h *harness) series(name string, keys ...string) map[string]int64 {
	values := map[string]int64{}
	add := func(attrs map[string]string, n int64) {
		var labels []string
		for _, key := range keys {
			labels = append(labels, attrs[key])
		}
		values[fmt.Sprint(labels)] += n
	}
	latest := pmetric.NewMetric()
	for _, batch := range h.metrics.AllMetrics() {
		for _, metric := range batch.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().All() {
			if metric.Name() == name {
				latest = metric
			}
		}
	}
	switch latest.Type() {
	case pmetric.MetricTypeGauge:
		for _, point := range latest.Gauge().DataPoints().All() {
			add(logtest.Attrs(point.Attributes()), point.IntValue())
		}
	case pmetric.MetricTypeSum:
		for _, point := range latest.Sum().DataPoints().All() {
			add(logtest.Attrs(point.Attributes()), point.IntValue())
		}
	case pmetric.MetricTypeHistogram:
		for _, point := range latest.Histogram().DataPoints().All() {
			add(logtest.Attrs(point.Attributes()), int64(point.Count()))
		}
	}
	return values
}

func TestLiveVerdictsAreTheReports(t *testing.T) {
	for _, name := range logtest.RealLogs(t) {
		log := logtest.Decode(logtest.Read(t, name))
		var want []string
		var leases []*lease.Gap
		for _, f := range analyse(log) {
			if s := f.stall; s != nil {
				want = append(want, fmt.Sprintln(s.Start, s.End, f.whole.StallCause(), s.Requests))
			}
			leases = append(leases, f.leases...)
		}
		for _, g := range leases {
			if g.Verdict() != lease.Delayed {
				want = append(want, fmt.Sprintln(g.Lease.Namespace, g.Lease.Name, explain.StallVerdict(g)))
			}
		}

		withHarness(t, func(t *testing.T, h *harness) {
			h.follow(log)
			out := h.wait(time.Minute)
			var got []string
			for _, s := range out.Spans {
				got = append(got, fmt.Sprintln(s.Start, s.End, s.Attrs[attr.StallCause], s.Attrs[attr.StallRequests]))
			}
			for _, r := range out.Records {
				if r.Attrs[attr.LeaseName] != "" {
					got = append(got, fmt.Sprintln(r.Attrs[attr.NamespaceName], r.Attrs[attr.LeaseName], r.Attrs[attr.LeaseVerdict]))
				}
			}
			assert.ElementsMatch(t, want, got, name)
		})
	}
}

func lostScheduler() *logtest.Result {
	return logtest.Decode(logtest.Print(append(logtest.Crowd(2, 0, 12*time.Second),
		logtest.Request{Path: logtest.LeasePath("kube-system", "kube-scheduler"), Agent: "kube-scheduler/v1", Took: 10 * time.Second, TimedOut: true})...))
}

// analyse returns the findings in a whole log, as the command would have them.
func analyse(log *logtest.Result) []finding {
	group := log.Logs.ResourceLogs().At(0)
	c := &stallConnector{told: newTold(), meters: meters{}, clusters: clusterMeters{}}
	c.meters.meet(witness.Records(group, witness.Keep{}), group.Resource())
	for _, found := range logtest.Analyse(lease.Deadlines{}, log).Incidents {
		c.addFinal(found)
	}
	return c.found
}

func TestIncidentSpanAndEventsKeepTheirNames(t *testing.T) {
	findings := analyse(lostScheduler())
	logtest.GoldenOTLP(t, "incident", events(findings, logtest.FileTime), spansOf(findings))
}

func TestIncidentOfAForgottenServerIsStillReported(t *testing.T) {
	c := &stallConnector{told: newTold(), meters: meters{}, clusters: clusterMeters{}}
	for _, found := range logtest.Analyse(lease.Deadlines{}, lostScheduler()).Incidents {
		c.addFinal(found)
	}
	assert.Len(t, c.found, 2)
}

func TestLinksAreBoundedAndFailuresComeFirst(t *testing.T) {
	requests := logtest.Crowd(128+10, 0, time.Second)
	last := &requests[len(requests)-1]
	last.Start, last.TimedOut = time.Millisecond, true
	findings := analyse(logtest.Decode(logtest.Print(requests...)))
	span := spansOf(findings).ResourceSpans().At(1).ScopeSpans().At(0).Spans().At(0)
	assert.Equal(t, 128, span.Links().Len())
	assert.EqualValues(t, 10, span.DroppedLinksCount())
	assert.Equal(t, logtest.Decode(logtest.Print(*last)).Spans[0].TraceID, span.Links().At(0).TraceID().String())
}

func TestMetricsCountOnceThroughRepeats(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		for range 3 {
			h.feed(lostScheduler())
			h.wait(time.Minute)
		}
		assert.Equal(t, map[string]int64{"[storage]": 1, "[unknown]": 0, "[webhook]": 0}, h.series("kube.stalls", attr.StallCause))
		assert.Equal(t, map[string]int64{"[kube-apiserver]": 1}, h.series("kube.stall.duration", attr.StallServer))
		assert.Equal(t, map[string]int64{"[likely_lost]": 1, "[at_risk]": 0, "[delayed]": 0}, h.series("kube.lease.verdicts", attr.LeaseVerdict))
		assert.Equal(t, map[string]int64{"[configmaps storage]": 2, "[leases storage]": 1}, h.series("kube.requests.slow", attr.APIResource, attr.TracePhase))
		assert.Equal(t, map[string]int64{"[leases]": 1}, h.series("kube.requests.failed", attr.APIResource))
	})
}

func TestMadeUpResourcesShareOneSeries(t *testing.T) {
	requests := logtest.Crowd(500, 0, time.Second)
	for i := range requests {
		requests[i].Path = fmt.Sprintf("/apis/a.test/v1/things%d/x", i)
	}
	withHarness(t, func(t *testing.T, h *harness) {
		h.feed(logtest.Decode(logtest.Print(requests...)))
		h.wait(time.Minute)
		slow := h.series("kube.requests.slow", attr.APIResource)
		assert.Len(t, slow, maxResources)
		assert.EqualValues(t, 500-maxResources+1, slow["[other]"])
	})
}

func TestRefusedFindingsAreOfferedAgain(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.sink.Refuse(errors.New("down"), nil)
		h.feed(lostScheduler())
		assert.Empty(t, h.wait(time.Minute).Records)
		h.sink.Refuse(nil, nil)
		got := h.wait(time.Minute)
		assert.Len(t, got.Spans, 1)
		assert.Len(t, got.Records, 3)
	})
}

func TestShutdownReportsWhatIsOpen(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.feed(lostScheduler())
		require.Empty(t, h.wait(5*time.Second).Spans)
		h.stop()
		got := h.sink.Output()
		require.Len(t, got.Spans, 1)
		assert.True(t, slices.ContainsFunc(got.Records, func(r logtest.Record) bool { return r.Attrs[attr.LeaseVerdict] == lease.LikelyLost }))
	})
}

func unstarted(tb testing.TB, set component.TelemetrySettings) *stallConnector {
	tb.Helper()
	c, err := newStallConnector(connector.Settings{TelemetrySettings: set}, createDefaultConfig().(*Config))
	require.NoError(tb, err)
	return c
}

func TestInputDoesNotWaitForTheAnalysis(t *testing.T) {
	c := unstarted(t, componenttest.NewNopTelemetrySettings())
	c.analysis = nil // any use of it would panic
	in := inlet{Instance: &shared.Instance[*stallConnector]{Component: c}, feeds: true}
	log := lostScheduler()
	require.NoError(t, errors.Join(in.ConsumeTraces(t.Context(), log.Traces), in.ConsumeLogs(t.Context(), log.Logs)))
	arrivals, _, _ := c.inbox.take()
	assert.Len(t, arrivals, 2)
}

func TestOnlyDeadlinesThatAreWrittenAreSet(t *testing.T) {
	load := func(settings map[string]any) *Config {
		config := createDefaultConfig().(*Config)
		require.NoError(t, confmap.NewFromStringMap(settings).Unmarshal(config))
		return config
	}
	assert.Zero(t, load(map[string]any{"wait": "5s"}).deadlines())
	written := load(map[string]any{"election_deadline": "10s", "node_deadline": "40s", "deadlines": map[string]any{"a/b.example.com": "3s"}})
	assert.Equal(t, lease.Deadlines{
		Election: 10 * time.Second, Node: 40 * time.Second, ByLease: map[string]time.Duration{"a/b.example.com": 3 * time.Second},
	}, written.deadlines())
	assert.Equal(t, time.Minute, (&Config{ElectionDeadline: time.Minute}).deadlines().Election)
	assert.ErrorContains(t, load(map[string]any{"deadlines": map[string]any{"leader": "3s"}}).Validate(), "'deadlines' must name a lease as NAMESPACE/NAME")
}

func TestBadSettingsNameTheKey(t *testing.T) {
	require.NoError(t, createDefaultConfig().(*Config).Validate())
	for _, key := range []string{"election_deadline", "node_deadline", "wait"} {
		assert.ErrorContains(t, new(Config).Validate(), "'"+key+"' must be between 1s and")
	}
}
