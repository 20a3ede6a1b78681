package kubestallconnector

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/logtest/owntest"
)

const ownPrefix = "otelcol_kube_stall_"

var errDown = errors.New("the back end is down")

func TestOwnMetricsStartAtZero(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.wait(time.Second)
		assert.Equal(t, map[string]int64{
			"bounds_reached/writers": 0, "bounds_reached/held": 0, "bounds_reached/names": 0, "bounds_reached/deadlines": 0, "bounds_reached/backlog": 0, "bounds_reached/stalls": 0,
			"dropped_facts": 0, "dropped_findings": 0, "held_facts": 0, "unjudged_gaps": 0, "unsent_findings": 0, "waiting_facts": 0, "writers": 0,
		}, h.own.Values(ownPrefix))
	})
}

func TestOwnMetricsFollowAnIncident(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.sink.Refuse(errDown, nil)
		h.feed(lostScheduler())
		h.wait(time.Second)
		assert.Subset(t, h.own.Values(ownPrefix), map[string]int64{"writers": 1, "held_facts": 11, "waiting_facts": 13})
		h.wait(time.Minute)
		assert.Subset(t, h.own.Values(ownPrefix), map[string]int64{"held_facts": 0, "waiting_facts": 0, "unsent_findings": 3, "dropped_findings": 0})
		h.sink.Refuse(consumererror.NewPermanent(errDown), nil)
		h.wait(10 * time.Second)
		assert.Subset(t, h.own.Values(ownPrefix), map[string]int64{"unsent_findings": 0, "dropped_findings": 3})
	})
}

func TestFullInboxDropsAndSaysSo(t *testing.T) {
	own := owntest.NewTelemetry(t)
	core, ownLog := observer.New(zap.WarnLevel)
	set := own.Settings()
	set.Logger = zap.New(core)
	c := unstarted(t, set)
	c.inbox.facts = 1_000_000 - 1
	for range 3 {
		c.inbox.put(pcommon.NewResource(), new(evidence.Batch))
	}
	c.readInbox(t.Context())
	require.Equal(t, 1, ownLog.Len())
	assert.EqualValues(t, 2, ownLog.All()[0].ContextMap()["facts"])
	assert.EqualValues(t, 2, own.Values(ownPrefix)["dropped_facts"])
}

func TestRefusedMetricsAreCounted(t *testing.T) {
	own := owntest.NewTelemetry(t)
	c := unstarted(t, own.Settings())
	c.metrics = consumertest.NewErr(errDown)
	c.inbox.put(pcommon.NewResource(), new(evidence.Batch))
	c.tick(t.Context())
	causes := pick.Names(explain.AllCauses(), func(c *explain.Cause) string { return c.Name + "/" + c.Reason })
	assert.EqualValues(t, len(explain.Severities)*len(causes)+1, own.Values(ownPrefix)["refused_metric_points"])
}

func TestEachLogThatWasGivenHasACountOfRecords(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.feed(logtest.Decode(logtest.Line(0, "started") + logtest.Line(time.Second, "serving")))
		h.wait(trafficEvery + tick)
		assert.Equal(t, map[string]int64{"[apiserver]": 2}, h.series("kube.log.records", attr.LogKind))
		h.feed(logtest.Decode(logtest.Event{URI: "/version"}.String()))
		h.wait(trafficEvery + tick)
		assert.Equal(t, map[string]int64{"[apiserver]": 2, "[audit]": 1}, h.series("kube.log.records", attr.LogKind))
	})
}
