package klogconnector

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestNothingPlantedPassesHoweverItIsShipped(t *testing.T) {
	parsed := func(event string) (members map[string]any) {
		require.NoError(t, json.Unmarshal([]byte(event), &members))
		return members
	}
	for name, reshape := range map[string]func(record plog.LogRecord, event string) error{
		"as text":         func(plog.LogRecord, string) error { return nil },
		"as a map":        func(r plog.LogRecord, event string) error { return r.Body().FromRaw(parsed(event)) },
		"inside a map":    func(r plog.LogRecord, event string) error { return r.Body().FromRaw(map[string]any{"MESSAGE": event}) },
		"with attributes": func(r plog.LogRecord, event string) error { return r.Attributes().FromRaw(parsed(event)) },
		"with its original": func(r plog.LogRecord, event string) error {
			return r.Attributes().FromRaw(map[string]any{"log.record.original": event})
		},
	} {
		withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
			random := rand.New(rand.NewPCG(3, 3))
			for range 30 {
				event := logtest.PlantedEvent(random, 0)
				logs := h.server.Ship(event)
				require.NoError(t, reshape(firstRecord(logs), event))
				h.send(logs)
			}
			got := h.wait(pastFlush)
			assert.Len(t, got.Records, 30, name)
			assert.NotContains(t, fmt.Sprint(got), logtest.Planted, name)
		})
	}
}

func TestNoPieceOfALargeEventPasses(t *testing.T) {
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		event := logtest.Event{Object: `"` + strings.Repeat(logtest.Planted, 400_000) + `"`}.String()
		for piece := range slices.Chunk([]byte(event), 800<<10) {
			h.send(h.server.Ship(string(piece)))
		}
		got := h.wait(pastFlush)
		assert.Len(t, got.Records, 4)
		assert.False(t, strings.Contains(fmt.Sprint(got), logtest.Planted)) //nolint:testifylint // NotContains would print megabytes
	})
}

func TestKeepObjects(t *testing.T) {
	config := defaultConfig()
	config.KeepObjects = true
	withHarness(t, config, func(t *testing.T, h *harness) {
		event := strings.TrimSpace(logtest.Event{Object: `"` + logtest.Planted + `"`}.String())
		h.send(h.server.Ship(event))
		assert.Equal(t, []string{event}, h.wait(pastFlush).Bodies())
	})
}
