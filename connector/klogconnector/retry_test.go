package klogconnector

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/collector/settings"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

var errDown = errors.New("the back end is down")

func TestRetriesCorruptNoBlockAndRepeatNothing(t *testing.T) {
	log := logtest.Capture(t, "1.34.3-v2")
	want := &logtest.Decode(log).Output
	for seed := range uint64(5) {
		withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
			random := rand.New(rand.NewPCG(seed, 7))
			answer := func() error { return []error{errDown, nil, nil}[random.IntN(3)] }
			refusals := 0
			for some := range slices.Chunk(logtest.Lines(log), 1+int(seed)*2) {
				request := h.server.Ship(some...)
				for h.sink.Refuse(answer(), answer()); h.try(request) != nil; refusals++ {
					time.Sleep(time.Duration(random.IntN(3000)) * time.Millisecond)
					h.sink.Refuse(answer(), answer())
				}
			}
			h.sink.Refuse(nil, nil)
			lost, repeated := logtest.Compare(want, h.wait(time.Minute))
			require.Empty(t, lost, "seed %d", seed)
			assert.Zero(t, repeated, "seed %d", seed)
			assert.Greater(t, refusals, 20)
		})
	}
}

func TestRetryAfterALongOutage(t *testing.T) {
	first, second := oneBlock(0), oneBlock(time.Minute)
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		h.send(h.server.Ship(first[0]))
		request := h.server.Ship(first[1], first[2], second[0])
		h.sink.Refuse(errDown, errDown)
		require.ErrorIs(t, h.try(request), errDown)
		h.wait(time.Hour)

		// The connector delivers by itself, long before the sender's next try.
		h.sink.Refuse(nil, nil)
		h.wait(30 * time.Second)
		h.send(request)
		h.send(h.server.Ship(second[1:]...))
		assert.Equal(t, &logtest.Decode(strings.Join(slices.Concat(first, second), "\n")).Output, h.wait(time.Minute))
	})
}

// Nothing tells a repeat of an accepted request from a new one, so each of its lines goes out again.
func TestEqualRequestsAreAllDelivered(t *testing.T) {
	lines := oneBlock(0)
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		for _, line := range lines {
			request := h.server.Ship(line)
			h.send(request)
			h.send(request)
		}
		text := strings.Join(h.wait(pastFlush).Bodies(), "\n")
		for _, line := range lines {
			_, said, _ := strings.Cut(line, "Trace[")
			assert.Equal(t, 2, strings.Count(text, said), "%s in\n%s", line, text)
		}
	})
}

func TestARefusalExcusesOneRepeatOnly(t *testing.T) {
	for name, c := range map[string]struct {
		outage, pause time.Duration
		want          int
	}{
		"the retry delivers":                {0, 0, 2},
		"the retry ends a long outage":      {time.Hour + time.Second, 0, 2},
		"the connector delivers before it":  {0, 2 * senderPatience, 2},
		"no retry comes, so both are fresh": {0, senderPatience + 2*slowestRetry, 3},
	} {
		t.Run(name, func(t *testing.T) {
			withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
				request := h.server.Ship(oneBlock(0)...)
				h.sink.Refuse(errDown, errDown)
				require.ErrorIs(t, h.try(request), errDown)
				h.wait(c.outage)
				h.sink.Refuse(nil, nil)
				h.wait(c.pause)
				h.send(request)
				h.send(request)
				assert.Len(t, h.wait(time.Minute).Records, c.want)
			})
		})
	}
}

func TestRequestThatDiffersFromARefusedOneIsNoRetry(t *testing.T) {
	for name, change := range map[string]func(plog.Logs){
		"severity": func(logs plog.Logs) { firstRecord(logs).SetSeverityText("WARN") },
		"scope":    func(logs plog.Logs) { logs.ResourceLogs().At(0).ScopeLogs().At(0).Scope().SetName("other") },
		"attribute's name": func(logs plog.Logs) {
			attributes := logs.ResourceLogs().At(0).Resource().Attributes()
			attributes.Clear()
			attributes.PutStr("k8s.node.name", "node1")
		},
	} {
		t.Run(name, func(t *testing.T) {
			withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
				refused, other := h.server.Ship("a line"), h.server.Ship("a line")
				change(other)
				h.sink.Refuse(errDown, errDown)
				require.ErrorIs(t, h.try(refused), errDown)
				h.sink.Refuse(nil, nil)
				h.send(other)
				assert.Len(t, h.wait(time.Minute).Records, 2)
			})
		})
	}
}

// A yes would let the sender forget what a crash can still lose.
func TestRetryIsNotAnsweredWhileItsOutputIsUnderWay(t *testing.T) {
	for name, answer := range map[string]error{"the offer succeeds": nil, "the offer fails": errDown} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var sink logtest.Sink
				answers := make(chan error, 1)
				slow, err := consumer.NewLogs(func(ctx context.Context, logs plog.Logs) error {
					sink.Refuse(<-answers, nil)
					return sink.ConsumeLogs(ctx, logs)
				})
				require.NoError(t, err)
				r := start(t, defaultConfig(), slow, &sink)
				defer r.stop()
				defer close(answers)
				request := (&logtest.Shipper{Host: "node1"}).Ship("a line")

				answers <- errDown
				require.ErrorIs(t, r.try(request), errDown)
				time.Sleep(2 * senderPatience)
				require.ErrorIs(t, r.try(request), errUnderWay)

				answers <- answer
				synctest.Wait()
				answers <- nil
				r.send(request)
				assert.Len(t, sink.Output().Records, 1)
			})
		})
	}
}

func TestRefusedOutputWithNoSenderIsOfferedAgainSoon(t *testing.T) {
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		h.send(h.server.Ship(oneBlock(0)[0]))
		h.sink.Refuse(errDown, errDown)
		h.wait(pastFlush)
		h.sink.Refuse(nil, nil)
		assert.Len(t, h.wait(time.Second+settings.Tick).Records, 1)
	})
}

func TestFinalRefusalGoesBackAndIsNotKept(t *testing.T) {
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		h.sink.Refuse(consumererror.NewPermanent(errDown), errDown)
		request := h.server.Ship(oneBlock(0)...)
		assert.False(t, consumererror.IsPermanent(h.try(request)), "the spans can still be delivered")

		h.sink.Refuse(consumererror.NewPermanent(errDown), nil)
		h.send(request)
		assert.True(t, consumererror.IsPermanent(h.try(h.server.Ship(oneBlock(time.Minute)...))))
		h.sink.Refuse(nil, nil)
		got := h.wait(time.Minute)
		assert.Len(t, got.Items("root"), 2)
		assert.Empty(t, got.Records)
		assert.EqualValues(t, 2, h.ownMetrics()["dropped_items"])
	})
}

func TestRefusedOutputIsBounded(t *testing.T) {
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		h.sink.Refuse(errDown, errDown)
		for i := range maxRefused {
			require.ErrorIs(t, h.try(h.server.Ship(oneBlock(time.Duration(i)*time.Second)...)), errDown)
		}
		require.ErrorIs(t, h.try(h.server.Ship(oneBlock(time.Hour)...)), errBacklog)
		assert.Subset(t, h.ownMetrics(), map[string]int64{"refused_requests": 256, "bounds_reached/refused_output": 1})

		h.sink.Refuse(nil, nil)
		assert.Len(t, h.wait(time.Minute).Records, maxRefused, "what was decoded goes out even if its sender has given up")
	})
}

func TestAwaitedRetriesAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		box := outbox{counts: new(counts)}
		for id := range shareID(maxAwaited + 1) {
			box.await(id + 1)
		}
		assert.Len(t, box.awaited, maxAwaited)
		assert.False(t, box.stopAwaiting(1), "the oldest is forgotten")
		assert.EqualValues(t, 1, box.counts.forgottenRetries)
	})
}
