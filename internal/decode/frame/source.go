package frame

import (
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// source is one writer of lines, and the record that it has open.
type source struct {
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

	block *block
	spare *block // the last one, for its memory
}

type shape uint8

const (
	unknown shape = iota
	freeText
	structured
	stack
)

const maxBlanks = 16

func (f *Framer) find(l *Line) *source {
	if s := f.recent; s != nil && s.name == l.Source && s.stream == l.Stream {
		return s
	}
	for _, s := range f.sources {
		if s.name == l.Source && s.stream == l.Stream {
			return s
		}
	}
	return nil
}

func (f *Framer) source(l *Line) *source {
	s := f.find(l)
	if s == nil {
		if len(f.sources) >= MaxSources {
			f.closeAll()
			f.sources = nil
		}
		s = &source{name: strings.Clone(l.Source), stream: strings.Clone(l.Stream)}
		f.sources = append(f.sources, s)
	}
	f.recent = s
	return s
}

func (s *source) begin(l *Line, header klog.Header, body string) {
	s.open, s.first = true, l.Text
	s.record.Line, s.record.Header, s.record.More, s.record.Rest = *l, header, false, false
	s.record.Text, s.record.Source = body, s.name
	s.blanks, s.age, s.shape, s.overflowed = 0, 0, unknown, ""
	s.inValue = strings.HasPrefix(body, `"`) && klog.OpensValue(body)
}

// continuesWith reports whether l, which has no header, is part of the open record.
// klog writes a newline in free text as it is, so such a line has no mark of its own.
func (s *source) continuesWith(l *Line) bool {
	switch {
	case isBlank(l.Text) && !l.cut:
		return true
	case s.inValue && (l.Text[0] == '\t' || l.Text[0] == ' '):
		return true
	case s.overflowed != "" || isForeign(l.Text):
		return false
	}
	switch s.findShape() {
	case stack:
		return true
	case structured:
		return s.inValue
	default:
		return !startsCrash(l.Text) && (!l.Alone || looksLikeContinuation(l.Text))
	}
}

// Awaits reports whether an open record could go on with text that a shipper sent as a record of its own.
func (f *Framer) Awaits(text string) bool {
	first := Line{Alone: true}
	first.Text, _, _ = strings.Cut(text, "\n")
	return len(f.fragments) > 0 || slices.ContainsFunc(f.sources, func(s *source) bool {
		return s.open && (s.block != nil || s.continuesWith(&first))
	})
}

func (s *source) findShape() shape {
	if s.shape != unknown {
		return s.shape
	}
	body := s.record.Text
	_, _, hasPairs := klog.AppendPairs(nil, body)
	switch {
	case s.record.Header.Severity == klog.Fatal, startsCrash(body), !hasPairs && (strings.Contains(body, "Observed a panic") || strings.Contains(body, "panic serving")):
		s.shape = stack
	case hasPairs:
		s.shape = structured
	default:
		s.shape = freeText
	}
	return s.shape
}

func (f *Framer) addLine(s *source, l *Line) {
	s.age, f.recent = 0, s
	if isBlank(l.Text) && !s.inValue && !l.cut {
		s.blanks = min(s.blanks+1, maxBlanks)
		return
	}
	for range s.blanks + 1 {
		s.lines = append(s.lines, '\n')
	}
	s.lines, s.blanks = append(s.lines, l.Text...), 0
	if s.inValue && strings.HasPrefix(strings.TrimLeft(l.Text, " "), ">") {
		s.inValue = klog.OpensValue(l.Text)
	}
	if l.cut || len(s.record.Text)+len(s.lines) >= MaxRecord {
		f.spill(s)
	}
}

// spill sends on what a record has so far, and keeps it open for the rest.
func (f *Framer) spill(s *source) {
	s.findShape()
	s.record.More = true
	f.send(s)
	s.record.Text, s.first, s.record.More, s.record.Rest = "", "", false, true
}

func (f *Framer) send(s *source) {
	if len(s.lines) > 0 {
		if s.record.Rest && s.record.Text == "" && s.lines[0] == '\n' {
			s.lines = s.lines[1:]
		}
		s.record.Text += string(s.lines)
		s.lines = nil
	}
	if s.record.Text != "" || !s.record.Rest {
		f.emit(&s.record)
	}
}

func (f *Framer) close(s *source) {
	for s.block != nil {
		f.closeBlock(s)
	}
	if s.open {
		s.open = false
		f.send(s)
	}
}

func (f *Framer) closeAll() {
	// Closing a block replays the stray lines in it, which can open records of any source.
	for len(f.waiting) > 0 {
		f.closeBlock(f.waiting[0])
	}
	for _, s := range f.sources {
		f.close(s)
	}
}
