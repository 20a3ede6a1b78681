package decode

import (
	"cmp"
	"slices"

	"github.com/klogtrace/klogtrace/internal/decode/charset"
	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
)

// State is all that a Decoder needs to go on where another stopped. It is stored in checkpoints.
type State struct {
	Charset  charset.Decoder `json:"charset,omitzero"`
	Held     frame.State     `json:"held,omitzero"`
	Sources  []SourceState   `json:"sources,omitempty"`
	InObject bool            `json:"in_object,omitempty"`
}

// SourceState is what has been learned of one writer.
type SourceState struct {
	Name    string          `json:"name,omitempty"`
	Stream  string          `json:"stream,omitempty"`
	Clock   wallclock.State `json:"clock,omitzero"`
	Recent  []Request       `json:"recent,omitempty"`
	Program string          `json:"program,omitempty"`
}

// State returns a copy of the Decoder's state.
func (d *Decoder) State() State {
	state := State{Charset: d.charset, Held: d.framer.State(), InObject: d.inObject}
	for _, h := range d.histories {
		saved := SourceState{Name: h.name, Stream: h.stream, Clock: h.clock.State, Program: h.program}
		oldest := slices.IndexFunc(h.recent, func(r Request) bool { return h.clock.Last.Sub(r.Printed) <= recentAge })
		if oldest >= 0 {
			saved.Recent = slices.Clone(h.recent[oldest:])
		}
		state.Sources = append(state.Sources, saved)
	}
	slices.SortFunc(state.Sources, func(a, b SourceState) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Stream, b.Stream))
	})
	return state
}

// Restore puts the Decoder in the given state, whatever it has read before.
func (d *Decoder) Restore(state State) {
	d.charset, d.inObject, d.last = state.Charset, state.InObject, nil
	clear(d.histories)
	for _, saved := range state.Sources {
		h := d.historyOf(writer{saved.Name, saved.Stream})
		h.clock.State, h.recent, h.program = saved.Clock, slices.Clone(saved.Recent), saved.Program
	}
	d.framer.Restore(state.Held)
}

// NextFile prepares the Decoder for the file that follows its own after a rotation.
// What is held goes on in that file, but the year is found anew unless the user set it.
func (d *Decoder) NextFile() {
	d.charset = charset.Decoder{}
	if d.options.Clock.Year == 0 {
		for _, h := range d.histories {
			h.clock.ForgetYear()
		}
	}
}
