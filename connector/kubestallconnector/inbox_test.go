package kubestallconnector

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func holding(mib int) *Config {
	config := createDefaultConfig().(*Config)
	config.MaxHeldMiB = mib
	return config
}

// heldUp puts so many items in the inbox, and returns how long their pipeline waits.
func heldUp(ctx context.Context, in *inbox, items int) time.Duration {
	start := time.Now()
	in.put(pcommon.NewResource(), &evidence.Batch{Pulses: make([]evidence.Pulse, items-1)})
	in.pace(ctx)
	return time.Since(start)
}

func TestAPacedInboxHoldsUpItsInput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.Zero(t, heldUp(t.Context(), new(inbox), 10_000), "it is not paced")

		in := &inbox{filled: make(chan struct{}, 1)}
		assert.Zero(t, heldUp(t.Context(), in, 4095))
		time.AfterFunc(time.Second, func() { in.take() })
		assert.Equal(t, time.Second, heldUp(t.Context(), in, 1))
		assert.Zero(t, heldUp(t.Context(), in, 4095))

		assert.Equal(t, 5*time.Second, heldUp(t.Context(), in, 1), "the analysis is stuck")
		assert.Zero(t, heldUp(t.Context(), in, 1), "and is waited for only once")

		in.take()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.Equal(t, time.Second, heldUp(ctx, in, 4096))
		in.take()
	})
}

// slowRequests are so many audit events, a second apart, each of a client with a long name.
func slowRequests(from, to int) *logtest.Result {
	var log strings.Builder
	for n := from; n < to; n++ {
		user := strconv.Itoa(n) + strings.Repeat("x", 200)
		log.WriteString(logtest.Event{URI: "/api/v1/pods", Verb: "list", User: user, Start: time.Duration(n) * time.Second, Took: time.Second}.String())
	}
	return logtest.Decode(log.String())
}

func TestMaxHeldBoundsWhatABacklogLeavesWaiting(t *testing.T) {
	const requests = 12_000
	var batches []*logtest.Result
	for n := 0; n < requests; n += 1000 {
		batches = append(batches, slowRequests(n, n+1000))
	}
	for mib, isBounded := range map[int]bool{0: false, 8: true} {
		withConfig(t, holding(mib), func(t *testing.T, h *harness) {
			start := time.Now()
			for _, batch := range batches {
				h.feed(batch)
			}
			require.Zero(t, time.Since(start), "the analysis is called at once")
			h.wait(tick)
			own := h.own.Values(ownPrefix)
			assert.Equal(t, isBounded, own["held_facts"] < requests, mib)
			assert.Equal(t, isBounded, own["waiting_facts"] < pacedInbox, mib)
			assert.Zero(t, own["bounds_reached/backlog"], mib)
		})
	}
}

func TestABusyInboxPutsOffNoTick(t *testing.T) {
	withConfig(t, holding(8), func(t *testing.T, h *harness) {
		batch := slowRequests(0, 2000)
		for range 3 {
			h.feed(batch)
			h.wait(tick * 2 / 5)
		}
		assert.EqualValues(t, 1, h.own.Values(ownPrefix)["writers"])
	})
}

func TestMaxHeldIsChecked(t *testing.T) {
	for mib, isGood := range map[int]bool{-1: false, 0: true, 7: false, 8: true, 2000: true, 2001: false} {
		config := createDefaultConfig().(*Config)
		require.NoError(t, confmap.NewFromStringMap(map[string]any{"max_held_mib": mib}).Unmarshal(config))
		if isGood {
			assert.NoError(t, config.Validate())
		} else {
			assert.ErrorContains(t, config.Validate(), "'max_held_mib' must be 0, or between 8 and 2000")
		}
	}
}
