package frame

import (
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
	"github.com/klogtrace/klogtrace/internal/format/unwrap"
)

const (
	// maxStrayRecords is how many other records can come before a block's END is given up.
	maxStrayRecords = 64
	maxBlockLines   = 2 * traceblock.MaxItems
	maxSpareLines   = 16
)

// block is an open Trace block. A line without its marker is either the rest of a value that
// held a newline, in which a client can imitate any record, or really someone else's.
// Only what follows can tell, so such strays are held until the block closes.
type block struct {
	marker string
	lines  []heldLine // after the first
	size   int

	strayRecords int

	total time.Duration
	ended bool
}

type heldLine struct {
	Line
	own bool
}

func (f *Framer) openBlock(a *assembler, marker string) {
	body := a.record.Text
	if _, ended := traceblock.Ends(body, marker); ended {
		f.close(a)
		return
	}
	a.store = block{marker: marker, lines: a.store.lines[:0], size: len(body)}
	a.block = &a.store
	f.waiting = append(f.waiting, a)
}

// mayLackEnd reports whether the open block has the format up to 1.18, or has lost its header.
func (a *assembler) mayLackEnd() bool {
	_, tail, ok := traceblock.CutHeaderTail(a.record.Text)
	return ok && tail.Old || !traceblock.Opens(a.record.Text, a.block.marker)
}

// offerToBlock gives l to the open block of its source, if that began inside as many wrappers.
func (f *Framer) offerToBlock(l *Line) bool {
	i := slices.IndexFunc(f.waiting, func(a *assembler) bool { return a.record.depth == l.depth && a.serves(l) })
	if i < 0 {
		return false
	}
	a := f.waiting[i]
	at := strings.Index(l.Text, a.block.marker)
	switch {
	case at >= 0 && !traceblock.Opens(l.Text[at:], a.block.marker):
		f.addOwnLine(a, l)
	case at >= 0, l.whole, unwrap.IsPayload(l.Text) && a.mayLackEnd():
		f.closeBlock(a)
		f.route(l)
	default:
		f.addStrayLine(a, l)
	}
	return true
}

// blockWithOtherPrefix finds the block for a line that has lost or gained a prefix since its header.
func (f *Framer) blockWithOtherPrefix(l *Line, marker string) *assembler {
	for _, a := range f.waiting {
		couldBeItsSource := a.name == "" || l.Source == "" || a.serves(l)
		if a.block.marker == marker && couldBeItsSource {
			return a
		}
	}
	return nil
}

func (f *Framer) addOwnLine(a *assembler, l *Line) {
	a.age, a.block.strayRecords = 0, 0
	a.block.total, a.block.ended = traceblock.Ends(l.Text, a.block.marker)
	f.hold(a, l, true)
}

func (f *Framer) addStrayLine(a *assembler, l *Line) {
	if unwrap.IsPayload(l.Text) {
		a.block.strayRecords++
	}
	if !isBlank(l.Text) {
		f.hold(a, l, false)
	}
}

func (f *Framer) hold(a *assembler, l *Line, own bool) {
	b := a.block
	f.recent = a
	b.lines = append(b.lines, heldLine{*l, own})
	b.size += len(l.Text) + 1
	full := b.size >= MaxRecord || len(b.lines) >= maxBlockLines || l.cut
	switch {
	case b.ended, b.strayRecords > maxStrayRecords, full && !own:
		f.closeBlock(a)
	case full:
		strays := f.takeLines(a)
		f.spill(a)
		a.overflowed = strings.Clone(b.marker)
		f.replay(strays)
	}
}

func (f *Framer) closeBlock(a *assembler) {
	strays := f.takeLines(a)
	f.close(a)
	f.replay(strays)
}

func (f *Framer) replay(lines []heldLine) {
	for i := range lines {
		f.route(&lines[i].Line)
	}
}

// takeLines moves the block's lines into its record, and returns the strays that are not its own.
func (f *Framer) takeLines(a *assembler) (strays []heldLine) {
	b := a.block
	a.block = nil
	f.waiting = slices.DeleteFunc(f.waiting, func(w *assembler) bool { return w == a })

	// A fresh copy, so that spans, which outlive it, do not keep the whole read buffer alive.
	var text strings.Builder
	text.Grow(b.size)
	text.WriteString(a.record.Text)
	previous, isHeader := a.record.Text, traceblock.Opens(a.record.Text, b.marker)
	for lines := b.lines; len(lines) > 0; isHeader = false {
		gap := 0
		for gap < len(lines) && !lines[gap].own {
			gap++
		}
		resumes := gap < len(lines)
		kept := b.valueLines(previous, isHeader, lines[:gap], resumes)
		next := min(gap+1, len(lines))
		for i := range next {
			if i < kept || i == gap {
				previous = lines[i].Text
				text.WriteByte('\n')
				text.WriteString(previous)
			}
		}
		strays = append(strays, lines[kept:gap]...)
		lines = lines[next:]
	}
	a.record.Text = text.String()
	clear(b.lines)
	if cap(b.lines) > maxSpareLines {
		b.lines = nil
	}
	return strays
}

// valueLines returns how many of the strays after one of the block's lines are the rest of that line.
func (b *block) valueLines(line string, isHeader bool, strays []heldLine, resumes bool) int {
	if len(strays) == 0 {
		return 0
	}
	finishes := traceblock.EndsItem
	if isHeader {
		// END repeats the total, which an imitation cannot know in advance.
		finishes = func(line string) bool {
			_, tail, ok := traceblock.CutHeaderTail(line)
			return ok && (!b.ended || (tail.Total-b.total).Abs() <= time.Millisecond)
		}
	}
	finished := finishes(line)
	if finished && !resumes {
		return 0
	}
	kept := 0
	for i := range strays {
		text := strays[i].Text
		isRecord := klog.HasHeader(text) || traceblock.Marker(text) != ""
		if isRecord && !resumes {
			break
		}
		// A line of another block finishes in the same way. It is ours only if ours needs an ending.
		if finishes(text) && (!finished || !strings.Contains(text, "Trace[")) {
			kept = i + 1
		}
	}
	return kept
}
