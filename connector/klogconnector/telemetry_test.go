package klogconnector

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOwnMetricsStartAtZero(t *testing.T) {
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		assert.Equal(t, map[string]int64{
			"records": 0, "blocks": 0, "incomplete_blocks": 0, "unparsed_lines": 0, "dropped_items": 0,
			"bounds_reached/sources": 0, "bounds_reached/refused_output": 0, "bounds_reached/awaited_retries": 0,
			"sources": 0, "held_text": 0, "refused_requests": 0, "refused_text": 0,
		}, h.ownMetrics())
	})
}

func TestOwnMetricsFollowWhatIsHeld(t *testing.T) {
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		h.send(h.server.Ship("no klog"))
		h.send(h.server.Ship(oneBlock(0)...))
		h.send(h.server.Ship(oneBlock(time.Minute)[0]))
		own := h.ownMetrics()
		assert.Subset(t, own, map[string]int64{"records": 2, "blocks": 1, "unparsed_lines": 1, "sources": 1})
		assert.Positive(t, own["held_text"])

		h.wait(pastFlush)
		assert.Subset(t, h.ownMetrics(), map[string]int64{"records": 3, "incomplete_blocks": 1, "held_text": 0})

		h.sink.Refuse(errDown, nil)
		require.Error(t, h.try(h.server.Ship("ten bytes!")))
		assert.Subset(t, h.ownMetrics(), map[string]int64{"refused_requests": 1, "refused_text": 10})
		h.sink.Refuse(nil, nil)
	})
}
