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

func (f *Framer) openBlock(s *source, marker string) {
	body := s.record.Text
	if _, ended := traceblock.Ends(body, marker); ended {
		f.close(s)
		return
	}
	s.block, s.spare = s.spare, nil
	if s.block == nil {
		s.block = new(block)
	}
	*s.block = block{marker: marker, lines: s.block.lines[:0], size: len(body)}
	f.waiting = append(f.waiting, s)
}

// mayLackEnd reports whether the open block has the format up to 1.18, or has lost its header.
func (s *source) mayLackEnd() bool {
	_, tail, ok := traceblock.CutHeaderTail(s.record.Text)
	return ok && tail.Old || !traceblock.Opens(s.record.Text, s.block.marker)
}

// offerToBlock gives l to the open block of its source, if that began inside as many wrappers.
func (f *Framer) offerToBlock(l *Line) bool {
	i := slices.IndexFunc(f.waiting, func(s *source) bool {
		return s.record.depth == l.depth && s.name == l.Source && s.stream == l.Stream
	})
	if i < 0 {
		return false
	}
	s := f.waiting[i]
	at := strings.Index(l.Text, s.block.marker)
	switch {
	case at >= 0 && !traceblock.Opens(l.Text[at:], s.block.marker):
		f.addOwnLine(s, l)
	case at >= 0, l.whole, unwrap.IsPayload(l.Text) && s.mayLackEnd():
		f.closeBlock(s)
		f.route(l)
	default:
		f.addStrayLine(s, l)
	}
	return true
}

// blockWithOtherPrefix finds the block for a line that has lost or gained a prefix since its header.
func (f *Framer) blockWithOtherPrefix(l *Line, marker string) *source {
	for _, s := range f.waiting {
		if s.block.marker == marker && (s.name == "" || l.Source == "" || s.name == l.Source && s.stream == l.Stream) {
			return s
		}
	}
	return nil
}

func (f *Framer) addOwnLine(s *source, l *Line) {
	s.age, s.block.strayRecords = 0, 0
	s.block.total, s.block.ended = traceblock.Ends(l.Text, s.block.marker)
	f.hold(s, l, true)
}

func (f *Framer) addStrayLine(s *source, l *Line) {
	if unwrap.IsPayload(l.Text) {
		s.block.strayRecords++
	}
	if !isBlank(l.Text) {
		f.hold(s, l, false)
	}
}

func (f *Framer) hold(s *source, l *Line, own bool) {
	b := s.block
	f.recent = s
	b.lines, b.size = append(b.lines, heldLine{*l, own}), b.size+len(l.Text)+1
	full := b.size >= MaxRecord || len(b.lines) >= maxBlockLines || l.cut
	switch {
	case b.ended, b.strayRecords > maxStrayRecords, full && !own:
		f.closeBlock(s)
	case full:
		strays := f.takeLines(s)
		f.spill(s)
		s.overflowed = strings.Clone(b.marker)
		f.replay(strays)
	}
}

func (f *Framer) closeBlock(s *source) {
	strays := f.takeLines(s)
	f.close(s)
	f.replay(strays)
}

func (f *Framer) replay(lines []heldLine) {
	for i := range lines {
		f.route(&lines[i].Line)
	}
}

// takeLines moves the block's lines into its record, and returns the strays that are not its own.
func (f *Framer) takeLines(s *source) (strays []heldLine) {
	b := s.block
	s.block = nil
	f.waiting = slices.DeleteFunc(f.waiting, func(w *source) bool { return w == s })

	// A fresh copy, so that spans, which outlive it, do not keep the whole read buffer alive.
	var text strings.Builder
	text.Grow(b.size)
	text.WriteString(s.record.Text)
	previous, isHeader := s.record.Text, traceblock.Opens(s.record.Text, b.marker)
	for lines := b.lines; len(lines) > 0; isHeader = false {
		gap := 0
		for gap < len(lines) && !lines[gap].own {
			gap++
		}
		resumes := gap < len(lines)
		kept := b.valueLines(previous, isHeader, lines[:gap], resumes)
		for i := range lines[:min(gap+1, len(lines))] {
			if i < kept || i == gap {
				previous = lines[i].Text
				text.WriteByte('\n')
				text.WriteString(previous)
			}
		}
		strays = append(strays, lines[kept:gap]...)
		lines = lines[min(gap+1, len(lines)):]
	}
	s.record.Text = text.String()
	if cap(b.lines) <= maxSpareLines {
		clear(b.lines)
		s.spare = b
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
