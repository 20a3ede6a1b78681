package frame_test

import (
	"fmt"
	"strings"

	"github.com/klogtrace/klogtrace/internal/decode/frame"
)

const (
	info = "I0407 09:43:17.000000       1 a.go:1] "
	// squeezed is a header as it stands in a flattened log.
	squeezed = "I0407 09:43:17.000000 1 a.go:1] "

	opening    = `Trace[7]: "Get" url:/a (07-Apr-2026 09:43:16.000) (total time: 900ms):`
	oldOpening = `Trace[7]: "Get /a" (started: 2019-04-07 09:43:16 +0000 UTC) (total time: 900ms):`
	step       = `Trace[7]: ---"Read" 900ms (09:43:16.900)`
	end        = `Trace[7]: [900ms] [900ms] END`

	timestamp = "2026-04-07T09:43:17Z "
	criFull   = timestamp + "stderr F "
	criPart   = timestamp + "stderr P "
)

// harness is a Framer that keeps what it emits.
type harness struct {
	*frame.Framer
	records []frame.Record
}

func newHarness() *harness {
	h := new(harness)
	h.Framer = frame.New(func(r *frame.Record) { h.records = append(h.records, *r) })
	return h
}

// framed returns the records of a whole log.
func framed(lines ...string) []frame.Record {
	h := newHarness()
	h.write(lines...)
	h.Flush()
	return h.records
}

// write ends each line with a newline.
func (h *harness) write(lines ...string) {
	for _, line := range lines {
		h.Write([]byte(line + "\n"))
	}
}

// ship hands over a line that came without a file.
func (h *harness) ship(source, text string) {
	var l frame.Line
	l.Source, l.Text = source, text
	h.WriteLine(l)
}

// ticksUntilRecord returns how many ticks pass before the next record comes, at a patience of 10.
func (h *harness) ticksUntilRecord() int {
	before := len(h.records)
	for ticks := 1; ticks <= 100; ticks++ {
		h.Tick(10)
		if len(h.records) > before {
			return ticks
		}
	}
	return -1
}

func texts(records []frame.Record) []string {
	var all []string
	for _, r := range records {
		all = append(all, r.Text)
	}
	return all
}

// sizes stands in for texts where a failure would print megabytes.
func sizes(records []frame.Record) []string {
	var all []string
	for _, r := range records {
		size := fmt.Sprint(len(r.Text))
		if r.Rest {
			size = "..." + size
		}
		if r.More {
			size += "..."
		}
		all = append(all, size)
	}
	return all
}

func join(lines ...string) string {
	return strings.Join(lines, "\n")
}

// padded returns start, filled up to size bytes.
func padded(start string, size int) string {
	return start + strings.Repeat("x", size-len(start))
}

func pod(n int) string {
	return fmt.Sprintf("[pod/p%d/c] ", n)
}
