package kubeapiserverlogreceiver

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/extension/xextension/storage"

	"github.com/klogtrace/klogtrace/internal/collector/settings"
)

// These tests hold fileconsumer to what the receiver needs of it. design.md lists them.

// probe runs fileconsumer alone, with the receiver's settings, and notes each call that it makes.
type probe struct {
	storage.Client
	h       *harness
	manager *fileconsumer.Manager
	// gate, if set, holds up each read until it is closed or the read's context ends.
	gate chan struct{}

	mu    sync.Mutex
	reads []probedRead
	saves []probedSave
}

type probedRead struct {
	file, text string
	offset     int64
	// mark is what the file's first read left in its attributes: the file's name at that time.
	mark string
}

type probedSave struct {
	key, value string // of the last operation
	cancelled  bool
}

func withProbe(t *testing.T, test func(*testing.T, *harness, *probe)) {
	t.Helper()
	withHarness(t, func(t *testing.T, h *harness) {
		client, err := h.store.GetClient(t.Context(), component.KindReceiver, component.ID{}, "")
		require.NoError(t, err)
		p := &probe{Client: client, h: h}
		defer p.stop()
		test(t, h, p)
	})
}

func (p *probe) start() {
	manager, err := p.h.config.fileconsumer().Build(componenttest.NewNopTelemetrySettings(), p.read, fileconsumer.WithSplitFunc(bufio.ScanBytes))
	require.NoError(p.h.t, err)
	require.NoError(p.h.t, manager.Start(p))
	p.manager = manager
}

func (p *probe) stop() {
	if p.manager != nil {
		require.NoError(p.h.t, p.manager.Stop())
	}
	p.manager = nil
}

// poll lets one poll pass, and returns its reads.
func (p *probe) poll() []probedRead {
	p.h.wait(settings.Tick)
	p.mu.Lock()
	defer p.mu.Unlock()
	reads := p.reads
	p.reads = nil
	return reads
}

func (p *probe) saved() []probedSave {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.saves
}

func (p *probe) read(ctx context.Context, tokens [][]byte, attributes map[string]any, _ int64, offsets []int64) error {
	if p.gate != nil {
		select {
		case <-p.gate:
		case <-ctx.Done():
		}
	}
	file := filepath.Base(attributes["log.file.path"].(string))
	mark, _ := attributes["mark"].(string)
	if mark == "" {
		attributes["mark"] = file
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reads = append(p.reads, probedRead{file: file, text: string(bytes.Join(tokens, nil)), offset: offsets[0], mark: mark})
	return nil
}

func (p *probe) Batch(ctx context.Context, ops ...*storage.Operation) error {
	last := ops[len(ops)-1]
	p.mu.Lock()
	defer p.mu.Unlock()
	p.saves = append(p.saves, probedSave{key: last.Key, value: string(last.Value), cancelled: ctx.Err() != nil})
	return p.Client.Batch(ctx, ops...)
}

func TestFileconsumerSavesOnceAfterEveryPoll(t *testing.T) {
	withProbe(t, func(t *testing.T, h *harness, p *probe) {
		p.start()
		p.poll()
		assert.Len(t, p.saved(), 1, "with no file")

		h.append("0.log", "a")
		h.append("0.log.1", "b")
		p.poll()
		assert.Len(t, p.saved(), 2, "with two files read")

		p.poll()
		assert.Len(t, p.saved(), 3, "with nothing new")
	})
}

func TestFileconsumerWaitsBeforeItsFirstPoll(t *testing.T) {
	withProbe(t, func(t *testing.T, h *harness, p *probe) {
		h.append("0.log", "a")
		p.start()
		h.wait(settings.Tick - time.Nanosecond)
		assert.Empty(t, p.saved())
		h.wait(time.Nanosecond)
		assert.Len(t, p.saved(), 1)
	})
}

func TestFileconsumerDoesNotSaveDuringARead(t *testing.T) {
	withProbe(t, func(t *testing.T, h *harness, p *probe) {
		h.append("0.log", "a")
		p.gate = make(chan struct{})
		p.start()
		h.wait(time.Minute)
		assert.Empty(t, p.saved())

		close(p.gate)
		h.wait(0)
		assert.NotEmpty(t, p.saved())
	})
}

func TestFileconsumerSavesItsOffsetsLast(t *testing.T) {
	withProbe(t, func(t *testing.T, h *harness, p *probe) {
		h.append("0.log", "a")
		p.start()
		p.poll()
		p.poll()
		h.append("0.log", "b")
		p.poll()

		saves := p.saved()
		require.Len(t, saves, 3)
		assert.Equal(t, "knownFiles", saves[0].key)
		assert.Equal(t, saves[0], saves[1], "nothing was read")
		assert.NotEqual(t, saves[1].value, saves[2].value)
	})
}

func TestFileconsumerCancelsAPollAtStopAndSavesAgain(t *testing.T) {
	withProbe(t, func(t *testing.T, h *harness, p *probe) {
		h.append("0.log", "a")
		p.gate = make(chan struct{})
		p.start()
		p.poll()
		p.stop()

		saves := p.saved()
		require.Len(t, saves, 2)
		assert.True(t, saves[0].cancelled, "the poll's own save")
		assert.False(t, saves[1].cancelled, "nothing marks the last save as following a cut poll")
	})
}

func TestFileconsumerKeepsAttributesWithTheFile(t *testing.T) {
	withProbe(t, func(t *testing.T, h *harness, p *probe) {
		h.append("0.log", "a")
		p.start()
		p.poll()

		h.rotate("0.log.1")
		h.append("0.log.1", "b")
		h.append("0.log", "new")
		assert.ElementsMatch(t, []probedRead{
			{file: "0.log.1", text: "b", offset: 1, mark: "0.log"},
			{file: "0.log", text: "new"},
		}, p.poll(), "after a rename")

		p.stop()
		h.append("0.log.1", "c")
		p.start()
		assert.Equal(t, []probedRead{{file: "0.log.1", text: "c", offset: 2, mark: "0.log"}}, p.poll(), "after a restart")

		h.append("0.log.1", "d")
		h.compress("0.log.1")
		reads := p.poll()
		require.Len(t, reads, 1)
		assert.Equal(t, "0.log.1.gz", reads[0].file)
		assert.Equal(t, "0.log", reads[0].mark, "after compression")
	})
}

func TestFileconsumerGivesTheOffsetOfEachHundredTokens(t *testing.T) {
	withProbe(t, func(t *testing.T, h *harness, p *probe) {
		hundred := strings.Repeat("a", 100)
		h.append("0.log", hundred+"b")
		p.start()
		assert.Equal(t, []probedRead{
			{file: "0.log", text: hundred},
			{file: "0.log", text: "b", offset: 100, mark: "0.log"},
		}, p.poll())
	})
}

func TestFileconsumerGivesAShortReadOnlyAtTheEnd(t *testing.T) {
	for _, compresses := range []bool{false, true} {
		withProbe(t, func(t *testing.T, h *harness, p *probe) {
			// That is more than its buffer holds.
			h.append("0.log", strings.Repeat("a", 200_050))
			if compresses {
				h.compress("0.log")
			}
			p.start()
			var lengths []int
			for _, read := range p.poll() {
				lengths = append(lengths, len(read.text))
			}
			assert.Equal(t, append(slices.Repeat([]int{tokensPerRead}, 2000), 50), lengths)
		})
	}
}

func TestFileconsumerHandsOverExactCopies(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		// The tokens are looked at only after fileconsumer has filled its buffer several times.
		var text []byte
		for i := range 50_000 {
			text = fmt.Appendf(text, "\t%d\xff\r\n ", i)
		}
		h.append("0.log", string(text))

		var kept [][]byte
		keep := func(_ context.Context, tokens [][]byte, _ map[string]any, _ int64, _ []int64) error {
			kept = append(kept, tokens...)
			return nil
		}
		manager, err := h.config.fileconsumer().Build(componenttest.NewNopTelemetrySettings(), keep, fileconsumer.WithSplitFunc(splitAfterSpace))
		require.NoError(t, err)
		require.NoError(t, manager.Start(nil))
		h.wait(settings.Tick)
		require.NoError(t, manager.Stop())
		assert.Equal(t, sha256.Sum256(text), sha256.Sum256(bytes.Join(kept, nil)))
	})
}

// splitAfterSpace gives tokens that trimming would change.
func splitAfterSpace(data []byte, _ bool) (advance int, token []byte, err error) {
	n := bytes.IndexByte(data, ' ') + 1
	if n == 0 {
		return 0, nil, nil
	}
	return n, data[:n], nil
}

func TestFileconsumerStartsOverInAGzipThatShrank(t *testing.T) {
	withProbe(t, func(t *testing.T, h *harness, p *probe) {
		text := strings.Repeat("a", 90)
		h.append("0.log", text)
		p.start()
		p.poll()
		h.append("0.log", "b")
		h.compress("0.log")
		require.Less(t, len(h.read("0.log.gz")), len(text))
		assert.Equal(t, []probedRead{{file: "0.log.gz", text: text + "b", mark: "0.log"}}, p.poll())
	})
}

func TestFileconsumerGoesOnInAGzipThatDidNotShrink(t *testing.T) {
	withProbe(t, func(t *testing.T, h *harness, p *probe) {
		h.append("0.log", "a")
		p.start()
		p.poll()
		h.append("0.log", "b")
		h.compress("0.log")
		assert.Equal(t, []probedRead{{file: "0.log.gz", text: "b", offset: 0, mark: "0.log"}}, p.poll())
	})
}

func TestFileconsumerStartsAtTheEndWheneverItKnowsNoFile(t *testing.T) {
	withProbe(t, func(t *testing.T, h *harness, p *probe) {
		h.config.StartAt = startAtEnd
		p.start()
		p.poll()
		p.stop()

		h.append("0.log", "skipped")
		p.start()
		assert.Empty(t, p.poll(), "though this is a restart")
		h.append("0.log", "a")
		assert.Equal(t, []probedRead{{file: "0.log", text: "a", offset: 7}}, p.poll())
	})
}

func TestFileconsumerFinishesARemovedFileUnderItsOldPath(t *testing.T) {
	withProbe(t, func(t *testing.T, h *harness, p *probe) {
		h.append("0.log", "a")
		p.start()
		p.poll()
		h.append("0.log", "b")
		require.NoError(t, os.Remove(h.path("0.log")))
		h.append("0.log", "new")
		assert.Equal(t, []probedRead{
			{file: "0.log", text: "b", offset: 1, mark: "0.log"},
			{file: "0.log", text: "new"},
		}, p.poll())
	})
}

func TestFileconsumerSkipsAFileWithTheSameFirst4096Bytes(t *testing.T) {
	for shared, want := range map[int]int{4095: 2, 4096: 1} {
		withProbe(t, func(t *testing.T, h *harness, p *probe) {
			h.append("0.log", strings.Repeat("x", shared)+"a")
			h.append("0.log.1", strings.Repeat("x", shared)+"b")
			p.start()
			files := map[string]bool{}
			for _, read := range p.poll() {
				files[read.file] = true
			}
			assert.Len(t, files, want)
		})
	}
}
