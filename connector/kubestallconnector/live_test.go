package kubestallconnector

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// replay feeds a node's audit log a second at a time, and calls each with the log's time.
func (h *harness) replay(name string, each func(at time.Time)) {
	h.replayExcept(name, func(time.Time) bool { return false }, each)
}

func (h *harness) replayExcept(name string, isLeftOut func(at time.Time) bool, each func(at time.Time)) {
	entries := logtest.Decode(logtest.Read(h.t, name)).Batch.Entries()
	resource := telemetry.FileResource("", nil)
	for at := entries[0].Time; len(entries) > 0; at = at.Add(time.Second) {
		var batch telemetry.Batch
		for ; len(entries) > 0 && !entries[0].Time.After(at); entries = entries[1:] {
			if !isLeftOut(at) {
				batch.Add(&entries[0])
			}
		}
		h.feedBatch(resource, &batch)
		time.Sleep(time.Second)
		each(at)
	}
}

// activeTimes returns the times in the log at which the gauge was 1.
func (h *harness) activeTimes(name string) (times []time.Time) {
	h.replay(name, func(at time.Time) {
		h.wait(0)
		if h.series("kube.stall.active")["[]"] == 1 {
			times = append(times, at)
		}
	})
	return times
}

func TestActiveWithinTenSecondsOfAStallAndNotAfter(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		active := h.activeTimes("lab/v1.33-default/logs/cp-1/audit.log.gz")
		for _, fault := range logtest.Table(t, "lab/v1.33-default/truth/faults.tsv") {
			start, _ := time.Parse(time.RFC3339, fault["start"])
			end, _ := time.Parse(time.RFC3339, fault["end"])
			between := func(from, to time.Time) bool {
				return slices.ContainsFunc(active, func(at time.Time) bool { return at.After(from) && at.Before(to) })
			}
			// A server that is frozen or down logs nothing, and the unreachable one is the other.
			showsHere := slices.Contains([]string{"storage", "webhook", "overload"}, fault["cause"]) && fault["reason"] != "etcd_unreachable"
			if fault["cause"] != "server" {
				assert.Equal(t, showsHere, between(start, start.Add(10*time.Second)), fault["reason"])
			}
			lingers := 5 * time.Second
			if fault["cause"] == "webhook" || fault["cause"] == "overload" {
				lingers = 23 * time.Second
			}
			assert.False(t, between(end.Add(lingers), end.Add(lingers+time.Second)), fault["reason"])
		}
	})
}

func TestNeverActiveInPlannedWork(t *testing.T) {
	for _, node := range []string{"cp-1", "cp-2"} {
		withHarness(t, func(t *testing.T, h *harness) {
			assert.Empty(t, h.activeTimes("lab/v1.33-upkeep/logs/"+node+"/audit.log.gz"))
		})
	}
}

// lastEvents has the last that was sent of each incident, by its id.
func lastEvents(records []logtest.Record) map[string]string {
	last := map[string]string{}
	for _, r := range records {
		if a := r.Attrs; a[attr.IncidentID] != "" {
			last[a[attr.IncidentID]] = fmt.Sprint(a[attr.IncidentSeverity], " ", a[attr.IncidentCause], "/", a[attr.IncidentReason])
		}
	}
	return last
}

func TestIncidentsAreTheCommandsIDForID(t *testing.T) {
	for _, folder := range logtest.Glob(t, "lab/*") {
		logs := logtest.ReplayOf(t, path.Base(folder), "*")
		want, critical := map[string]string{}, int64(0)
		for _, i := range logtest.Analyse(lease.Deadlines{}, logs.Pieces()...).Incidents {
			want[i.ID.String()] = fmt.Sprint(i.Severity, " ", i.Cause.Name, "/", i.Cause.Reason)
			if i.Severity == explain.Critical {
				critical++
			}
		}
		withHarness(t, func(t *testing.T, h *harness) {
			for pieces := range logs.EachSecond() {
				for _, piece := range pieces {
					h.feed(piece)
				}
				time.Sleep(time.Second)
			}
			assert.Equal(t, want, lastEvents(h.wait(time.Minute).Records), folder)
			assert.Equal(t, critical, h.series("kube.incidents", attr.IncidentSeverity)["[critical]"], folder)
		})
	}
}

func TestALongIncidentIsSentAgainUnderItsIDAndCountsOnce(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		for at := time.Duration(0); at < 12*time.Minute; at += 5 * time.Second {
			h.feed(logtest.Decode(logtest.Print(logtest.Crowd(2, at, 10*time.Second)...)))
			h.wait(5 * time.Second)
		}
		out := h.wait(time.Minute)
		events := slices.DeleteFunc(out.Records, func(r logtest.Record) bool { return r.Attrs[attr.IncidentID] == "" })
		assert.Len(t, events, 4, "after a minute, after six, after eleven, and at its end")
		assert.Len(t, lastEvents(events), 1)
		assert.Len(t, out.Spans, 1)
		assert.Equal(t, map[string]int64{"[minor]": 1, "[major]": 0, "[critical]": 0}, h.series("kube.incidents", attr.IncidentSeverity))
	})
}

func TestIncidentCountersStartAtZero(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.feed(logtest.Decode(logtest.Line(0, "started")))
		h.wait(2 * time.Second)
		assert.Equal(t, map[string]int64{"[minor]": 0, "[major]": 0, "[critical]": 0}, h.series("kube.incidents", attr.IncidentSeverity))
		assert.Equal(t, map[string]int64{"[kube-apiserver]": 0}, h.series("kube.stall.active", attr.StallServer))
	})
}

func TestTrafficGoesOutEveryFifteenSecondsAndAllEveryMinute(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		for at := range 121 {
			h.feed(logtest.Decode(logtest.Line(time.Duration(at)*time.Second, "a line")))
			h.wait(time.Second)
		}
		sent := map[string]int{}
		for _, batch := range h.metrics.AllMetrics() {
			for _, metric := range batch.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().All() {
				sent[metric.Name()]++
			}
		}
		assert.Subset(t, sent, map[string]int{"kube.log.records": 9, "kube.stalls": 3, "kube.incidents": 3})
	})
}

func TestManyFindingsGoOutWholeInBatchesUnderFourMegabytes(t *testing.T) {
	const nodes = 5000
	requests := logtest.Crowd(nodes, 0, 45*time.Second)
	for n := range requests {
		requests[n].Path, requests[n].TimedOut = logtest.LeasePath("kube-node-lease", fmt.Sprint("node", n)), true
	}
	findings, records := analyse(logtest.Decode(logtest.Print(requests...))), 0
	sink, _ := consumer.NewLogs(func(_ context.Context, logs plog.Logs) error {
		assert.LessOrEqual(t, logs.LogRecordCount(), 2*50)
		assert.Less(t, new(plog.ProtoMarshaler).LogsSize(logs), 4<<20)
		records += logs.LogRecordCount()
		return nil
	})
	c := unstarted(t, componenttest.NewNopTelemetrySettings())
	c.logs, c.found = sink, findings
	require.NoError(t, c.Start(t.Context(), componenttest.NewNopHost()))
	require.NoError(t, c.Shutdown(t.Context()))
	assert.Equal(t, nodes+2, records)
	assert.Equal(t, 1, spansOf(findings[1:]).SpanCount())
	assert.Less(t, new(ptrace.ProtoMarshaler).TracesSize(spansOf(findings[:1]))*maxRecords/traceWeight, 4<<20)

	full := slices.Repeat([]reading{{meter: newMeter("a-server-with-a-long-name", findings[0].resource), withFindings: true, withTraffic: true}}, maxMeters)
	assert.Less(t, new(pmetric.ProtoMarshaler).MetricsSize(serverMetrics(full, logtest.FileTime)), 1<<20)
}

func TestAPolicyThatHidesLeasesShowsUntilItIsMended(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		var at time.Duration
		blindAfter := func(minutes time.Duration, events ...logtest.Event) map[string]int64 {
			for end := at + minutes*time.Minute; at < end; at += 2 * time.Second {
				for _, e := range events {
					e.Start = at
					h.feed(logtest.Decode(e.String()))
				}
				h.wait(2 * time.Second)
			}
			blind := h.series("kube.audit.blind", attr.AuditLacks)
			maps.DeleteFunc(blind, func(_ string, value int64) bool { return value == 0 })
			return blind
		}
		write, renewal, read := logtest.Event{URI: "/api/v1/nodes/n"}, logtest.Event{}, logtest.Event{Verb: "get"}
		assert.Empty(t, blindAfter(2, write), "too soon to tell")
		assert.Equal(t, map[string]int64{"[leases]": 1}, blindAfter(2, write))
		assert.Equal(t, map[string]int64{"[reads]": 1}, blindAfter(1, write, renewal))
		assert.Empty(t, blindAfter(1, write, renewal, read))
		assert.Equal(t, map[string]int64{"[reads]": 1}, blindAfter(4, write, renewal), "a new policy")
	})
}
