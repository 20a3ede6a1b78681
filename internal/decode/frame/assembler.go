package frame

import (
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// assembler joins the lines of one source into records. It has at most one open.
type assembler struct {
	name, stream string

	open   bool
	record Record
	first  string // the first line as it came, header included
	lines  []byte // the later lines, each behind a newline
	blanks int    // empty lines that count only if the record goes on
	age    int    // ticks since it last grew

	inValue    bool   // inside key=< ... >
	shape      shape  // found when a second line first asks
	overflowed string // the marker of a block that passed the bounds and goes on as plain text

	block *block // nil unless the record is an open Trace block
	store block  // what block points to, so that each one reuses the memory of the last
}

type shape uint8

const (
	unknown shape = iota
	freeText
	structured
	stack
)

const maxBlanks = 16

func (a *assembler) serves(l *Line) bool {
	return a.name == l.Source && a.stream == l.Stream
}

func (f *Framer) find(l *Line) *assembler {
	if f.recent != nil && f.recent.serves(l) {
		return f.recent
	}
	for _, a := range f.assemblers {
		if a.serves(l) {
			return a
		}
	}
	return nil
}

func (f *Framer) assemblerFor(l *Line) *assembler {
	a := f.find(l)
	if a == nil {
		if len(f.assemblers) >= MaxSources {
			f.closeAll()
			f.assemblers = nil
		}
		a = &assembler{name: strings.Clone(l.Source), stream: strings.Clone(l.Stream)}
		f.assemblers = append(f.assemblers, a)
	}
	f.recent = a
	return a
}

func (a *assembler) begin(l *Line, header *klog.Header, body string) {
	a.open, a.first = true, l.Text
	a.record.Line = *l
	a.record.Header, a.record.Lead = *header, l.Text[:len(l.Text)-len(body)]
	a.record.More, a.record.Rest = false, false
	a.record.Text, a.record.Source = body, a.name
	a.blanks, a.age, a.shape, a.overflowed = 0, 0, unknown, ""
	a.inValue = strings.HasPrefix(body, `"`) && klog.OpensValue(body)
}

// continuesWith reports whether l, which has no header, is part of the open record.
// klog writes a newline in free text as it is, so such a line has no mark of its own.
func (a *assembler) continuesWith(l *Line) bool {
	switch {
	case isBlank(l.Text) && !l.cut:
		return true
	case a.inValue && (l.Text[0] == '\t' || l.Text[0] == ' '):
		return true
	case a.overflowed != "" || isForeign(l.Text):
		return false
	}
	switch a.findShape() {
	case stack:
		return true
	case structured:
		return a.inValue
	default:
		return !StartsCrash(l.Text) && (!l.Alone || looksLikeContinuation(l.Text))
	}
}

// Awaits reports whether an open record could go on with text that a shipper sent as a record of its own.
func (f *Framer) Awaits(text string) bool {
	first := Line{Alone: true}
	first.Text, _, _ = strings.Cut(text, "\n")
	return len(f.fragments) > 0 || f.document != nil || slices.ContainsFunc(f.assemblers, func(a *assembler) bool {
		return a.open && (a.block != nil || a.continuesWith(&first))
	})
}

func (a *assembler) findShape() shape {
	if a.shape != unknown {
		return a.shape
	}
	body := a.record.Text
	_, _, hasPairs := klog.AppendPairs(nil, body)
	switch {
	case a.record.Header.Severity == klog.Fatal, StartsCrash(body):
		a.shape = stack
	case hasPairs:
		a.shape = structured
	case strings.Contains(body, "Observed a panic"), strings.Contains(body, "panic serving"):
		a.shape = stack
	default:
		a.shape = freeText
	}
	return a.shape
}

func (f *Framer) addLine(a *assembler, l *Line) {
	a.age, f.recent = 0, a
	if isBlank(l.Text) && !a.inValue && !l.cut {
		a.blanks = min(a.blanks+1, maxBlanks)
		return
	}
	a.lines = append(a.lines, strings.Repeat("\n", a.blanks+1)...)
	a.lines = append(a.lines, l.Text...)
	a.blanks = 0
	if a.inValue && strings.HasPrefix(strings.TrimLeft(l.Text, " "), ">") {
		a.inValue = klog.OpensValue(l.Text)
	}
	if l.cut || len(a.record.Text)+len(a.lines) >= MaxRecord {
		f.spill(a)
	}
}

// spill sends on what a record has so far, and keeps it open for the rest.
func (f *Framer) spill(a *assembler) {
	a.findShape()
	a.record.More = true
	f.send(a)
	a.record.Text, a.first, a.record.More, a.record.Rest = "", "", false, true
}

func (f *Framer) send(a *assembler) {
	if len(a.lines) > 0 {
		if a.record.Rest {
			a.lines = a.lines[1:] // the line break at which it was cut
		}
		a.record.Text += string(a.lines)
		a.lines = nil
	}
	if a.record.Text != "" || !a.record.Rest {
		f.emit(&a.record)
	}
}

func (f *Framer) close(a *assembler) {
	for a.block != nil {
		f.closeBlock(a)
	}
	if a.open {
		a.open = false
		f.send(a)
	}
}

func (f *Framer) closeAll() {
	// Closing a block replays the stray lines in it, which can open records of any source.
	for len(f.waiting) > 0 || f.document != nil {
		if f.document != nil {
			f.dropDocument(lastReplay)
		} else {
			f.closeBlock(f.waiting[0])
		}
	}
	for _, a := range f.assemblers {
		f.close(a)
	}
}
