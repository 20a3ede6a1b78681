package kubestallconnector

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/connector/connectortest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/connector/klogconnector"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/witness"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

func TestOneServerThroughKlogWithNoServiceNameCountsOnce(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		factory := klogconnector.NewFactory()
		set, config := connectortest.NewNopSettings(component.MustNewType("klog")), factory.CreateDefaultConfig()
		klog, err := factory.CreateLogsToLogs(t.Context(), set, config, h.fromLogs[0])
		require.NoError(t, err)
		_, err = factory.CreateLogsToTraces(t.Context(), set, config, h.fromTraces[0])
		require.NoError(t, err)

		sample := logtest.Unflatten(logtest.Read(t, logtest.StallSample))
		require.NoError(t, klog.ConsumeLogs(t.Context(), (&logtest.Shipper{Host: "node1"}).Ship(logtest.WholeRecords(sample)...)))
		require.NoError(t, klog.Shutdown(t.Context()))
		h.wait(time.Minute)
		assert.EqualValues(t, 1, h.own.Values(ownPrefix)["writers"])
		assert.EqualValues(t, 9, h.series("kube.lease.verdicts", attr.LeaseVerdict)["[likely_lost]"])
	})
}

// A partition can leave a gateway and come back, which cuts the same stretch out of all of a cluster's logs.
func TestAHoleInTheInputMakesNoIncident(t *testing.T) {
	for _, away := range []time.Duration{12 * time.Second, 35 * time.Second, 2 * time.Minute} {
		withHarness(t, func(t *testing.T, h *harness) {
			var first time.Time
			isAway := func(at time.Time) bool {
				if first.IsZero() {
					first = at
				}
				return at.Sub(first)%(away+31*time.Second) >= 31*time.Second
			}
			h.replayExcept("lab/v1.33-upkeep/logs/cp-1/audit.log.gz", isAway, func(time.Time) {})
			h.wait(time.Minute)
			assert.Subset(t, h.series("kube.incidents", attr.IncidentSeverity), map[string]int64{"[major]": 0, "[critical]": 0}, away)
		})
	}
}

// BenchmarkFleet gives each server a line in each round, in clusters of three. The cost of one must not grow with their number.
func BenchmarkFleet(b *testing.B) {
	for _, servers := range []int{1000, 3000, 4000, 5000, 16_000} {
		b.Run(fmt.Sprint("servers=", servers), func(b *testing.B) {
			c := unstarted(b, componenttest.NewNopTelemetrySettings())
			c.metrics = consumertest.NewNop()
			resources := make([]pcommon.Resource, servers)
			for i := range resources {
				resources[i] = telemetry.FileResource("", map[string]string{attr.HostName: fmt.Sprint(i), attr.K8sClusterName: fmt.Sprint(i / 3)})
			}
			entries := logtest.Decode(logtest.Line(0, "a line")).Batch
			round := func() {
				for _, resource := range resources {
					group := entries.Logs(resource, "", time.Now()).ResourceLogs().At(0)
					c.inbox.put(group.Resource(), witness.Records(group, witness.Keep{}))
				}
				c.tick(b.Context())
			}
			round() // the first creates every series, and could be the only one timed
			for b.Loop() {
				round()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*servers), "ns/server")
		})
	}
}

// BenchmarkFleetInAStall has 3,000 servers in clusters of three each send the end of the stall sample, over 20 ticks.
func BenchmarkFleetInAStall(b *testing.B) {
	const servers, records, ticks = 3000, 100, 20
	entries := logtest.Decode(logtest.Read(b, logtest.StallSample)).Batch.Entries()
	for b.Loop() {
		c, clock := unstarted(b, componenttest.NewNopTelemetrySettings()), time.Now()
		for part := range slices.Chunk(entries[len(entries)-records:], records/ticks) {
			var batch telemetry.Batch
			for i := range part {
				batch.Add(&part[i])
			}
			spans, logs := batch.Traces(pcommon.NewResource(), telemetry.StepSpans).ResourceSpans(), batch.Logs(pcommon.NewResource(), "", clock).ResourceLogs()
			for server := range servers {
				for _, found := range evidenceOf(spans, logs) {
					found.Source.ID, found.Source.Cluster = fmt.Sprint(server), fmt.Sprint(server/3)
					c.analysis.Add(found, clock)
				}
			}
			clock = clock.Add(tick)
			c.analysis.Tick(clock)
		}
		for range time.Minute / tick {
			clock = clock.Add(tick)
			c.analysis.Tick(clock)
		}
	}
}

func evidenceOf(spans ptrace.ResourceSpansSlice, logs plog.ResourceLogsSlice) (all []*evidence.Batch) {
	for _, group := range spans.All() {
		all = append(all, witness.Spans(group, witness.Keep{}))
	}
	for _, group := range logs.All() {
		all = append(all, witness.Records(group, witness.Keep{}))
	}
	return all
}
