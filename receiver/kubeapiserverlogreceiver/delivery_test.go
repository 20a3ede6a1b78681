package kubeapiserverlogreceiver

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumererror"

	"github.com/klogtrace/klogtrace/internal/collector/settings"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

var errDown = errors.New("the back end is down")

func TestOutageBlocksReadingAndLosesNothing(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		text := logtest.Capture(t, "1.34.3-v2")
		cut := strings.Index(text, "\nTrace[") + 1
		h.refuseWith(errDown)
		h.append("0.log", text[:cut])
		h.start()
		h.wait(time.Second)
		h.append("0.log", text[cut:])
		assert.Empty(t, h.wait(time.Hour).Records)
		assert.Empty(t, h.store.Snapshot(), "nothing may count as read")

		h.refuseWith(nil)
		assert.Equal(t, &logtest.Decode(text).Output, h.wait(10*time.Second))
		assert.Greater(t, h.metric("kube_apiserver_log_retries"), int64(100))
	})
}

func TestShutdownIsPromptWhileBlocked(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.refuseWith(errDown)
		h.append("0.log", wholeLog)
		h.start()
		h.wait(time.Minute)
		before := time.Now()
		h.stop()
		assert.LessOrEqual(t, time.Since(before), shutdownGrace)

		h.refuseWith(nil)
		h.start()
		assert.Equal(t, &logtest.Decode(wholeLog).Output, h.wait(time.Second))
	})
}

func TestPermanentRefusalIsCountedAndPassed(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.refuseWith(consumererror.NewPermanent(errors.New("too old")))
		h.append("0.log", blockHead+blockTail)
		h.start()
		h.wait(time.Second)
		assert.EqualValues(t, 3, h.metric("kube_apiserver_log_dropped_items"))
		assert.Equal(t, 2, h.ownLog.FilterMessageSnippet("rejected").Len())

		h.refuseWith(nil)
		h.append("0.log", plainLine)
		assert.Equal(t, []string{`"Started"`}, h.wait(time.Second).Bodies())
	})
}

// Each way of cutting the log must give it whole, and once, wherever the cut falls.
func TestRestartsAndRotationsAtEveryKindOfCut(t *testing.T) {
	const rotated = "0.log.20260407-094317"
	for name, interrupt := range map[string]func(*harness){
		"restart":    func(h *harness) { h.stop(); h.start() },
		"kill":       func(h *harness) { h.kill(); h.start() },
		"rename":     func(h *harness) { h.rotate(rotated) },
		"rename out": func(h *harness) { h.rotate("old") },
		"rename and gzip": func(h *harness) {
			h.rotate(rotated)
			h.wait(time.Second)
			h.compress(rotated)
		},
		"gzip while stopped": func(h *harness) {
			h.stop()
			h.rotate(rotated)
			h.compress(rotated)
			h.start()
		},
		"copytruncate": func(h *harness) {
			h.append("0.log.1", h.read("0.log"))
			require.NoError(h.t, os.Truncate(h.path("0.log"), 0))
		},
	} {
		text := logtest.CRI(100)(strings.Repeat(plainLine, 200) + wholeLog)
		block := strings.Index(text, "I0407 09:43:17")
		for cut := block; cut < len(text); cut += 41 {
			t.Run(fmt.Sprintf("%s/%d", name, cut-block), func(t *testing.T) {
				withHarness(t, func(t *testing.T, h *harness) {
					h.append("0.log", text[:cut/2])
					h.start()
					h.wait(time.Second)
					h.append("0.log", text[cut/2:cut])
					h.wait(time.Second)
					interrupt(h)
					h.append("0.log", text[cut:])
					require.Equal(t, &logtest.Decode(text).Output, h.wait(pastFlush))
				})
			})
		}
	}
}

// A file that is rotated between the first poll's listing and its opening is missed by that poll, as one under another name is.
func TestARotationInTheFirstPollCutsNothing(t *testing.T) {
	text := logtest.CRI(100)(strings.Repeat(plainLine, 200) + wholeLog)
	block := strings.Index(text, "I0407 09:43:17")
	for _, ranBefore := range []bool{false, true} {
		for cut := block; cut < len(text); cut += 41 {
			withHarness(t, func(t *testing.T, h *harness) {
				h.append("0.log", text[:cut/2])
				if ranBefore {
					h.start()
					h.wait(time.Second)
					h.stop()
				}
				h.append("0.log", text[cut/2:cut])
				h.rotate("unlisted")
				h.append("0.log", text[cut:])
				h.append("0.log.20260407-094317", "")
				h.start()
				h.wait(settings.Tick * 3 / 2)
				require.NoError(t, os.Rename(h.path("unlisted"), h.path("0.log.20260407-094317")))
				require.Equal(t, &logtest.Decode(text).Output, h.wait(pastFlush), "cut at %d, ran before: %t", cut, ranBefore)
			})
		}
	}
}

func TestSeededFaultsLoseNothing(t *testing.T) {
	text := logtest.CRI(200)(logtest.Capture(t, "1.34.3-v2"))
	want := logtest.Decode(text)
	for seed := range uint64(14) {
		withHarness(t, func(t *testing.T, h *harness) {
			random := rand.New(rand.NewPCG(seed, 4))
			h.config.ForceFlushPeriod = time.Minute
			h.start()
			var plain []string // rotated files that are not yet compressed
			for rest := text; rest != ""; {
				n := min(len(rest), 100+random.IntN(8000))
				h.append("0.log", rest[:n])
				rest = rest[n:]
				h.wait(time.Duration(random.IntN(300)) * time.Millisecond)
				switch random.IntN(12) {
				case 0:
					h.kill()
					h.start()
				case 1:
					h.stop()
					h.start()
				case 2:
					h.refuseWith(errDown)
				case 3, 4:
					h.refuseWith(nil)
				case 5:
					plain = append(plain, fmt.Sprintf("0.log.20261225-%06d", len(text)-len(rest)))
					h.rotate(plain[len(plain)-1])
					if len(plain) > 1 {
						h.compress(plain[0])
						plain = plain[1:]
					}
				}
			}
			h.refuseWith(nil)
			lost, repeated := logtest.Compare(&want.Output, h.wait(2*time.Minute))
			require.Empty(t, lost, "seed %d", seed)
			t.Logf("seed %d: 0 lost, %d repeated of %d", seed, repeated, len(want.Records)+len(want.Spans))
		})
	}
}

func TestQuietLogWritesNoCheckpoints(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.append("0.log", wholeLog)
		h.start()
		h.wait(2 * time.Second)
		before := h.store.Writes()
		h.wait(time.Minute)
		assert.Equal(t, before, h.store.Writes())
	})
}
