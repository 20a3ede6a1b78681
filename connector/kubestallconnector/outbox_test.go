package kubestallconnector

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/incident/witness"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestFindingsOutliveARestartInAnOutage(t *testing.T) {
	config, disk := createDefaultConfig().(*Config), new(logtest.Storage)
	config.Storage, config.OwnStreams = &logtest.StorageID, true
	withStorage(t, config, disk, func(_ *testing.T, h *harness) {
		h.sink.Refuse(errDown, errDown)
		h.feed(lostScheduler())
	})
	withStorage(t, config, disk, func(t *testing.T, h *harness) {
		require.Empty(t, h.wait(time.Second).Records, "an exporter may not have started")
		for i := range h.fromTraces {
			require.NoError(t, h.fromTraces[i].Start(t.Context(), disk))
		}
		for _, c := range h.fromLogs[1:] {
			require.NoError(t, c.Start(t.Context(), disk))
		}
		got := h.wait(time.Second)
		require.Len(t, got.Records, 3)
		assert.Contains(t, got.Records[0].Body, "kube-scheduler")
		assert.Regexp(t, ".+/kube_stall", h.sink.Resources()[0]["service.instance.id"])
	})
}

func TestABackEndThatHangsHoldsUpNoVerdict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, events := unstarted(t, componenttest.NewNopTelemetrySettings()), new(logtest.Sink)
		c.logs = events
		c.traces, _ = consumer.NewTraces(func(ctx context.Context, _ ptrace.Traces) error {
			<-ctx.Done()
			return ctx.Err()
		})
		require.NoError(t, c.Start(t.Context(), componenttest.NewNopHost()))
		for round := range 3 {
			group := logtest.Decode(logtest.Print(logtest.Crowd(3, time.Duration(round)*time.Hour, time.Second)...)).Traces.ResourceSpans().At(0)
			c.inbox.put(group.Resource(), witness.Spans(group, witness.Keep{}))
			time.Sleep(time.Minute)
			assert.Len(t, events.Output().Records, 2*(round+1), "an incident and its stall")
		}
		require.NoError(t, c.Shutdown(t.Context()))
	})
}
