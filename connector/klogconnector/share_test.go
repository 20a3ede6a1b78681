package klogconnector

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

// joined is what a processor that batches makes of several requests.
func joined(requests ...plog.Logs) plog.Logs {
	all := plog.NewLogs()
	for _, request := range requests {
		for _, group := range request.ResourceLogs().All() {
			group.CopyTo(all.ResourceLogs().AppendEmpty())
		}
	}
	return all
}

// fromHosts returns one request, with the same line from each of n hosts.
func fromHosts(n int, line string) plog.Logs {
	var requests []plog.Logs
	for i := range n {
		requests = append(requests, (&logtest.Shipper{Host: fmt.Sprint("node", i)}).Ship(line))
	}
	return joined(requests...)
}

// partition holds one sender's requests. It repeats the first until that is taken.
type partition struct {
	left []plog.Logs
}

func TestRetriesAreKnownAmongOtherNeighbours(t *testing.T) {
	log := logtest.Capture(t, "1.34.3-v2")
	one := logtest.Decode(log)
	for seed := range uint64(3) {
		withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
			var want logtest.Output
			var partitions []*partition
			for i := range 4 {
				p, server := new(partition), logtest.Shipper{Host: fmt.Sprint("node", i)}
				for some := range slices.Chunk(logtest.Lines(log), 3+2*i) {
					p.left = append(p.left, server.Ship(some...))
				}
				partitions = append(partitions, p)
				want.Spans, want.Records = append(want.Spans, one.Spans...), append(want.Records, one.Records...)
			}

			random := rand.New(rand.NewPCG(seed, 11))
			answer := func() error { return []error{errDown, nil, nil}[random.IntN(3)] }
			refusals := 0
			for len(partitions) > 0 {
				random.Shuffle(len(partitions), func(i, j int) { partitions[i], partitions[j] = partitions[j], partitions[i] })
				some := partitions[:1+random.IntN(len(partitions))]
				var requests []plog.Logs
				for _, p := range some {
					requests = append(requests, p.left[0])
				}
				h.sink.Refuse(answer(), answer())
				if h.try(joined(requests...)) != nil {
					refusals++
					continue
				}
				for _, p := range some {
					p.left = p.left[1:]
				}
				partitions = slices.DeleteFunc(partitions, func(p *partition) bool { return len(p.left) == 0 })
			}
			h.sink.Refuse(nil, nil)

			lost, repeated := logtest.Compare(&want, h.wait(time.Minute))
			require.Empty(t, lost, "seed %d", seed)
			assert.Zero(t, repeated, "seed %d", seed)
			assert.Greater(t, refusals, 20)
		})
	}
}

func TestDeliveredShareIsExcusedUntilItsSenderHasHeardSo(t *testing.T) {
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		first, second := h.server.Ship("first"), (&logtest.Shipper{Host: "node2"}).Ship("second")
		h.sink.Refuse(errDown, nil)
		require.ErrorIs(t, h.try(first), errDown)
		h.sink.Refuse(nil, nil)
		require.Equal(t, []string{"first"}, h.wait(2*senderPatience).Bodies())

		h.sink.Refuse(errDown, nil)
		require.ErrorIs(t, h.try(joined(first, second)), errDown)
		h.sink.Refuse(nil, nil)
		h.send(second)
		h.send(first)
		assert.Equal(t, []string{"first", "second"}, h.wait(time.Minute).Bodies())
	})
}

// Some senders give each line a group of its own.
func TestGroupsOfOneResourceAreReadTogether(t *testing.T) {
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		other := &logtest.Shipper{Host: "node2"}
		h.send(joined(h.server.Ship("E0102 15:04:05.000000       1 a.go:1] failed"), other.Ship("other"), h.server.Ship("\tbecause of this")))
		assert.ElementsMatch(t, []string{"failed\n\tbecause of this", "other"}, h.wait(pastFlush).Bodies())
	})
}

func TestRefusedSharesAreBounded(t *testing.T) {
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		many, last := fromHosts(16_383, "a line"), h.server.Ship("the last")
		h.sink.Refuse(errDown, nil)
		require.ErrorIs(t, h.try(many), errDown)
		require.ErrorIs(t, h.try(last), errDown)
		require.ErrorIs(t, h.try(h.server.Ship("one too many")), errBacklog)
		assert.Subset(t, h.ownMetrics(), map[string]int64{"refused_requests": 2, "bounds_reached/refused_output": 1})

		h.sink.Refuse(nil, nil)
		beside := (&logtest.Shipper{Host: "another"}).Ship("new")
		require.ErrorIs(t, h.try(joined(last, beside)), errBacklog)
		h.send(last)
		assert.Equal(t, []string{"the last"}, h.sink.Output().Bodies(), "a retry is taken with no room left")
	})
}

func TestRetryOfWhatWasDeliveredIsAnsweredWithNoRoomLeft(t *testing.T) {
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		request := h.server.Ship("delivered")
		h.sink.Refuse(errDown, nil)
		require.ErrorIs(t, h.try(request), errDown)
		h.sink.Refuse(nil, nil)
		h.wait(2 * senderPatience)

		h.sink.Refuse(errDown, nil)
		require.ErrorIs(t, h.try(fromHosts(maxRefusedShares, "a line")), errDown)
		require.ErrorIs(t, h.try(h.server.Ship("new")), errBacklog)
		h.send(request)
		assert.Equal(t, []string{"delivered"}, h.sink.Output().Bodies())
	})
}
