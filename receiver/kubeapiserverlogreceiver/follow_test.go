package kubeapiserverlogreceiver

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/receiver/kubeapiserverlogreceiver/internal/metadata"
)

func (h *harness) newFollower(sink *logtest.Sink) receiver.Logs {
	config, set := createDefaultConfig().(*Config), receivertest.NewNopSettings(metadata.Type)
	config.Follows, set.ID = new(component.NewID(metadata.Type)), component.NewIDWithName(metadata.Type, "analysis")
	require.NoError(h.t, config.Validate())
	follower, err := NewFactory().CreateLogs(h.t.Context(), set, config, sink)
	require.NoError(h.t, err)
	return follower
}

func (h *harness) startWithFollower(sink *logtest.Sink) {
	follower := h.newFollower(sink)
	h.start()
	h.running = append(h.running, follower)
	require.NoError(h.t, follower.Start(h.t.Context(), h))
}

func TestAFollowerStartsWhereItsLeaderIsAndThenKeepsItsOwnPace(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.append("0.log", logtest.Line(0, "old"))
		h.start()
		h.wait(time.Minute)
		h.stop()

		var analysis logtest.Sink
		h.refuseWith(errors.New("down"))
		for _, line := range []string{"first", "second"} {
			h.append("0.log", logtest.Line(time.Second, "%s", line))
			h.startWithFollower(&analysis)
			h.wait(time.Minute)
			h.stop()
		}
		assert.Equal(t, []string{"first", "second"}, analysis.Output().Bodies())

		h.refuseWith(nil)
		h.startWithFollower(&analysis)
		assert.Equal(t, []string{"old", "first", "second"}, h.wait(time.Minute).Bodies())
		assert.Len(t, analysis.Output().Records, 2)
	})
}

func TestMistakesOfAFollower(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		follower := h.newFollower(new(logtest.Sink))
		h.running = append(h.running, follower)
		require.ErrorContains(t, follower.Start(t.Context(), h), "'follows' must name a receiver of this type that is in a pipeline")
		h.config.Follows = &logtest.StorageID
		assert.ErrorContains(t, h.config.Validate(), "'follows' must be the only setting")
	})
}
