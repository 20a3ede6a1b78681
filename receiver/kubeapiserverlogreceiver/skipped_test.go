package kubeapiserverlogreceiver

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestSkippedTextStaysSkippedOnceGzipped(t *testing.T) {
	const rotated = "0.log.20260407-094317"
	gzip := func(h *harness, rest string) {
		h.append("0.log", rest)
		h.rotate(rotated)
		h.compress(rotated)
	}
	for name, rotate := range map[string]func(h *harness, rest string){
		"while running": gzip,
		"while stopped": func(h *harness, rest string) { h.stop(); gzip(h, rest); h.start() },
		"after a kill":  func(h *harness, rest string) { h.kill(); h.start(); h.wait(time.Second); gzip(h, rest) },
		"after a read":  func(h *harness, rest string) { h.append("0.log", rest); h.wait(time.Second); gzip(h, "") },
	} {
		// Gzip makes one line larger. 20 are less than a fingerprint, and 250,000 more than a read.
		for _, lines := range []int{1, 20, 250_000} {
			for _, rest := range []string{"", blockHead + blockTail} {
				t.Run(fmt.Sprintf("%s/lines=%d/rest=%d", name, lines, len(rest)), func(t *testing.T) {
					withHarness(t, func(t *testing.T, h *harness) {
						h.config.StartAt = startAtEnd
						h.append("0.log", strings.Repeat(plainLine, lines))
						h.start()
						h.wait(time.Second)
						rotate(h, rest)
						got, want := h.wait(pastFlush).Bodies(), logtest.Decode(rest).Bodies()
						assert.Equal(t, want, got[:min(len(got), len(want)+1)])
					})
				})
			}
		}
	}
}

func TestGzipOfAFileThatWasNotSkippedIsReadWhole(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.config.StartAt = startAtEnd
		h.append("0.log", strings.Repeat(plainLine, 200))
		h.start()
		h.wait(time.Second)
		h.append("0.log.1", strings.Repeat(plainLine, 20)+strings.Repeat(timedOut, 80))
		h.compress("0.log.1")
		assert.Len(t, h.wait(pastFlush).Records, 100)
	})
}

func TestSkippedFileThatIsWrittenAnewIsReadWhole(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.config.StartAt = startAtEnd
		h.append("0.log", strings.Repeat(plainLine, 200))
		h.start()
		h.wait(time.Second)
		h.rotate("old")
		h.append("0.log", strings.Repeat(plainLine, 100))
		assert.Len(t, h.wait(pastFlush).Records, 100)
	})
}
