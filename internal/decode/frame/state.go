package frame

import (
	"bytes"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/format/unwrap"
)

// State is the input that a Framer has taken and not yet sent on. It is stored in checkpoints,
// so it holds only lines, which any later version can read again.
type State struct {
	Lines []HeldLine `json:"lines,omitempty"`
	// Tail is the line that has no newline yet.
	Tail  []byte `json:"tail,omitempty"`
	Lined bool   `json:"lined,omitempty"`
}

// HeldLine is one or more lines from which Wrappers wrappers have been removed.
type HeldLine struct {
	Text     []byte    `json:"text"` // bytes, since a partial line can end inside a character
	Source   string    `json:"source,omitempty"`
	Stream   string    `json:"stream,omitempty"`
	Prefix   string    `json:"prefix,omitempty"`
	Time     time.Time `json:"time,omitzero"`
	Partial  bool      `json:"partial,omitempty"`
	Wrappers uint8     `json:"wrappers,omitempty"`
}

// State returns a copy of what the Framer holds.
func (f *Framer) State() State {
	state := State{Tail: bytes.Clone(f.tail.buf), Lined: f.lined}
	add := func(l *Line, text []byte, partial bool) {
		state.Lines = append(state.Lines, HeldLine{
			Text: text, Source: l.Source, Stream: l.Stream, Prefix: l.Prefix, Time: l.Time,
			Partial: partial, Wrappers: l.depth,
		})
	}
	for _, a := range f.assemblers {
		if !a.open || a.first == "" && len(a.lines) == 0 {
			continue
		}
		add(&a.record.Line, append([]byte(a.first), a.lines...), false)
		if a.block != nil {
			for i := range a.block.lines {
				l := &a.block.lines[i].Line
				add(l, []byte(l.Text), false)
			}
		}
	}
	for _, l := range f.documentLines() {
		add(&l, []byte(l.Text), false)
	}
	for _, fr := range f.fragments {
		add(&fr.line, bytes.Clone(fr.buf), true)
	}
	return state
}

// Restore makes the Framer hold what state holds, and nothing else.
func (f *Framer) Restore(state State) {
	*f = Framer{emit: f.emit, prefixes: f.prefixes, lined: state.Lined}
	for _, held := range state.Lines {
		l := Line{
			Line: unwrap.Line{
				Text: string(held.Text), Source: held.Source, Stream: held.Stream,
				Prefix: held.Prefix, Time: held.Time, Partial: held.Partial,
			},
			depth: held.Wrappers,
		}
		if held.Partial {
			f.joinPartial(&l)
		} else {
			l.Text = strings.TrimPrefix(l.Text, "\n")
			f.routeLines(&l)
		}
	}
	f.extend(&f.tail, string(state.Tail))
}
