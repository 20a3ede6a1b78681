package kubeapiserverlogreceiver

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer/attrs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/receiver/kubeapiserverlogreceiver/internal/metadata"
)

const mib = 1 << 20

// numbered returns a log of about that size, in long lines, and the word that each begins with.
func numbered(word string, size int) (log string, words []string) {
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		words = append(words, fmt.Sprint(word, n))
		// Files that begin alike would pass for copies.
		text.WriteString(logtest.Line(time.Duration(n)*time.Second, "%s %s end", words[n], strings.Repeat(words[n], 4000)))
	}
	return text.String(), words
}

// firstWords marks the lines of numbered that are not whole.
func firstWords(out *logtest.Output) (words []string) {
	for _, body := range out.Bodies() {
		word, _, _ := strings.Cut(body, " ")
		if !strings.HasSuffix(body, " end") || len(word) > 20 {
			word = "damaged"
		}
		words = append(words, word)
	}
	return words
}

// writeRotated cuts a log into files of the given sizes, in the midst of lines, and leaves the rest in the live one.
func (h *harness) writeRotated(live, log string, sizes ...int) (rotated []string) {
	for n, size := range sizes {
		rotated = append(rotated, fmt.Sprintf("%s.20260407-09000%d", live, n))
		h.append(rotated[n], log[:size])
		log = log[size:]
	}
	h.append(live, log)
	return rotated
}

func TestABacklogOfRotatedFilesComesInOrderAndWhole(t *testing.T) {
	log, want := numbered("line", 60*mib)
	for name, c := range map[string]struct {
		sizes      []int
		compresses bool
	}{
		"as the kubelet leaves them":   {sizes: slices.Repeat([]int{10 * mib}, 5), compresses: true},
		"each more than is held back":  {sizes: []int{28 * mib, 28 * mib}},
		"a small one before the large": {sizes: []int{100_000, 50 * mib, 100_000}},
	} {
		t.Run(name, func(t *testing.T) {
			withHarness(t, func(t *testing.T, h *harness) {
				rotated := h.writeRotated("0.log", log, c.sizes...)
				if c.compresses {
					h.compress(rotated[0])
					h.compress(rotated[1])
				}
				h.start()
				assert.Equal(t, want, firstWords(h.wait(pastFlush)))
			})
		})
	}
}

func TestWhatWasRotatedInAnOutageComesInOrder(t *testing.T) {
	log, want := numbered("line", 60*mib)
	withHarness(t, func(t *testing.T, h *harness) {
		h.append("0.log", log[:mib])
		h.start()
		h.wait(time.Second)
		h.stop()
		h.append("0.log", log[mib:20*mib])
		h.rotate("0.log.20260407-080000")
		h.writeRotated("0.log", log[20*mib:], 30*mib)
		h.start()
		assert.Equal(t, want, firstWords(h.wait(pastFlush)))
	})
}

func TestASmallLogDoesNotWaitForTheEndOfALargeOne(t *testing.T) {
	large, largeWords := numbered("large", 40*mib)
	small, smallWords := numbered("small", 100_000)
	withHarness(t, func(t *testing.T, h *harness) {
		h.config.Include = []string{h.path("*")}
		h.append("large.log", large)
		h.writeRotated("small.log", small, 50_000)
		h.start()
		got := firstWords(h.wait(pastFlush))
		require.ElementsMatch(t, slices.Concat(largeWords, smallWords), got)
		assert.Equal(t, largeWords[len(largeWords)-1], got[len(got)-1])
	})
}

// byHand stands in for fileconsumer, for the reads that it gives only by chance.
type byHand struct {
	*fileReceiver
	h          *harness
	attributes map[string]map[string]any
	offsets    map[string]int64
}

func (h *harness) byHand(names ...string) *byHand {
	r, err := newFileReceiver(receivertest.NewNopSettings(metadata.Type), h.config)
	require.NoError(h.t, err)
	r.sender.logs = &h.sink
	require.NoError(h.t, r.prepare(h.t.Context(), h, h.config))
	h.t.Cleanup(func() { assert.NoError(h.t, r.sender.close(h.t.Context())) })
	b := &byHand{r, h, map[string]map[string]any{}, map[string]int64{}}
	for _, name := range names {
		h.append(name, "")
		b.attributes[name] = map[string]any{attrs.LogFilePath: h.path(name)}
	}
	return b
}

// give is one read of a file, in so many tokens.
func (b *byHand) give(name, text string, count int) {
	tokens := make([][]byte, count)
	for n := range tokens {
		tokens[n] = []byte(text[n*len(text)/count : (n+1)*len(text)/count])
	}
	require.NoError(b.h.t, b.read(b.h.t.Context(), tokens, b.attributes[name], 0, []int64{b.offsets[name]}))
	b.offsets[name] += int64(len(text))
}

func (b *byHand) delivered() []string {
	return firstWords(b.h.sink.Output())
}

const olderFile, newerFile = "0.log.20260407-090000", "0.log"

func TestAFileThatEndsWithAFullReadIsContinued(t *testing.T) {
	log, want := numbered("line", 100_000)
	withHarness(t, func(t *testing.T, h *harness) {
		b := h.byHand(olderFile, newerFile)
		b.give(newerFile, log[50_000:], 1)
		b.give(olderFile, log[:50_000], tokensPerRead)
		b.files.endPoll(t.Context())
		b.files.flush(t.Context())
		assert.Equal(t, want, b.delivered())
	})
}

func TestAFileThatEndsWithAFullReadIsContinuedByALargeOne(t *testing.T) {
	log, want := numbered("line", 26*mib)
	for _, older := range []string{olderFile, olderFile + ".gz"} {
		withHarness(t, func(t *testing.T, h *harness) {
			b := h.byHand(older, newerFile)
			h.append(olderFile, log[:50_000])
			if older != olderFile {
				h.compress(olderFile)
			}
			b.give(older, log[:50_000], tokensPerRead)
			b.give(newerFile, log[50_000:], 1)
			b.files.flush(t.Context())
			assert.Equal(t, want, b.delivered(), older)
		})
	}
}

func TestAFileThatIsSlowToReadKeepsItsLinesAndHoldsBackOnly24MiB(t *testing.T) {
	older, olderWords := numbered("older", 100_000)
	newer, newerWords := numbered("newer", 25*mib)
	withHarness(t, func(t *testing.T, h *harness) {
		b := h.byHand(olderFile, newerFile)
		b.give(olderFile, older[:50_000], tokensPerRead)
		b.give(newerFile, newer[:24*mib], tokensPerRead)
		require.NotContains(t, b.delivered(), newerWords[0])
		b.give(newerFile, newer[24*mib:], 1)
		require.Contains(t, b.delivered(), newerWords[0])
		b.give(olderFile, older[50_000:], 1)
		b.files.flush(t.Context())
		assert.ElementsMatch(t, slices.Concat(olderWords, newerWords), b.delivered())
	})
}

func TestAFileThatFillsWhatIsHeldBackIsContinuedIfItCanBe(t *testing.T) {
	log, want := numbered("line", 46*mib)
	withHarness(t, func(t *testing.T, h *harness) {
		b := h.byHand(olderFile, newerFile)
		b.give(olderFile, log[:20*mib], tokensPerRead)
		b.give(newerFile, log[21*mib:31*mib], tokensPerRead)
		b.give(olderFile, log[20*mib:21*mib], 1)
		b.give(newerFile, log[31*mib:], 1)
		b.files.flush(t.Context())
		assert.Equal(t, want, b.delivered())
	})
}

// A file that was gzipped after it was read is gone over again before it gives anything new.
func TestAFileWaitsForAnOlderOneThatHasGivenNothingYet(t *testing.T) {
	newer, newerWords := numbered("newer", 100_000)
	other, _ := numbered("other", 25*mib)
	withHarness(t, func(t *testing.T, h *harness) {
		b := h.byHand(olderFile, newerFile, "other.log")
		b.give(newerFile, newer, 1)
		b.files.order.enter(t.Context(), h.path(olderFile), false)
		b.give("other.log", other, 1)
		assert.NotContains(t, b.delivered(), newerWords[0])
	})
}

func TestOnlyAFilesFirstFullReadWaitsForTheOthers(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		b, start := h.byHand(newerFile), time.Now()
		b.give(newerFile, plainLine, 1)
		for range 3 {
			b.give(newerFile, strings.Repeat(plainLine, 10), tokensPerRead)
		}
		assert.Equal(t, 20*time.Millisecond, time.Since(start))
	})
}

func TestHowLongAFileWaits(t *testing.T) {
	for name, c := range map[string]struct {
		other string
		// The other file's read takes a minute.
		hasMore bool
		want    time.Duration
	}{
		"for an older one's last read":        {other: olderFile, want: time.Minute},
		"for one that may have more, and not": {other: olderFile, hasMore: true, want: time.Minute + 1500*time.Millisecond},
		"for another log":                     {other: "1.log.20260407-090000"},
		"for a file of the same name":         {other: newerFile},
	} {
		synctest.Test(t, func(t *testing.T) {
			var order fileOrder
			start := time.Now()
			order.enter(t.Context(), c.other, false)
			leaves := time.AfterFunc(time.Minute, func() { order.leave(c.other, c.hasMore) })
			defer leaves.Stop()
			time.Sleep(time.Second / 2)
			order.enter(t.Context(), newerFile, false)
			assert.Equal(t, max(c.want, time.Second/2), time.Since(start), name)
		})
	}
}

func TestNoFileWaitsPastShutdown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var order fileOrder
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		start := time.Now()
		order.enter(ctx, "0.log.1", false)
		order.enter(ctx, "0.log", false)
		assert.Equal(t, time.Millisecond, time.Since(start))
	})
}
