// Package frame cuts a stream of bytes into records. It removes wrappers, keeps mixed sources
// apart, and joins the lines of a record. Its output does not depend on how the input was cut into writes.
package frame

import (
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/secret"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
	"github.com/klogtrace/klogtrace/internal/format/unwrap"
)

// Bounds on what a Framer holds.
const (
	// MaxRecord is the most of a line or a record that is held. A longer one comes out in pieces.
	MaxRecord = 1 << 20
	// MaxSources is how many sources can have a record open. One more closes them all.
	MaxSources = 256
	// maxHeld is checked after each maxHeld/2 bytes of input. Passing it closes every record.
	maxHeld = 32 << 20
	// maxWrappers is how many wrappers are removed from a line.
	maxWrappers = 8
)

// Line is one line of input, or several.
type Line struct {
	unwrap.Line
	// Origin is the caller's own number for the line, or else counts from 1 the lines given to Write.
	// A record has that of its first line.
	Origin uint64
	// Alone says that a shipper sent the line as a record of its own, so it joins the
	// record before it only if it looks like a part of it.
	Alone bool

	depth   uint8 // wrappers removed
	cut     bool  // it is the first MaxRecord bytes of a longer line
	whole   bool  // it is known to hold one record
	replays uint8 // see lastReplay
}

// Record is a klog record with all its lines, or text that is none.
type Record struct {
	// Line is the first line's wrapper, and the record's text after the header.
	Line
	// Header has no severity if there was none.
	Header klog.Header
	// Lead is the header as it was written.
	Lead string
	// More says that the record goes on in a later Record; Rest, that this is such a later one.
	More, Rest bool
}

// Framer is not safe for concurrent use.
type Framer struct {
	emit func(*Record)

	tail      fragment // the line being written
	fragments []*fragment
	prefixes  unwrap.Prefixes
	document  *document

	assemblers []*assembler
	recent     *assembler
	waiting    []*assembler // those with an open block

	// lined says that the input has shown itself to have line breaks between records.
	lined      bool
	sinceCheck int
	linesEnded uint64
}

// New returns a Framer that passes each record to emit. The pointer is valid only during the call.
func New(emit func(*Record)) *Framer {
	return &Framer{emit: emit}
}

// Write takes the next bytes of a file.
func (f *Framer) Write(p []byte) {
	for text := string(p); text != ""; {
		l := Line{Origin: f.linesEnded + 1}
		var ended bool
		l.Text, text, ended = strings.Cut(text, "\n")
		if ended {
			f.linesEnded++
		}
		f.checkHeld(len(l.Text) + 1)
		if ended && f.tail.empty() && len(l.Text) <= MaxRecord {
			f.route(&l)
			continue
		}
		f.tail.line.Origin = l.Origin
		f.extend(&f.tail, l.Text)
		if ended {
			f.finish(&f.tail)
		}
	}
}

// WriteLine takes whole lines that came without a file.
func (f *Framer) WriteLine(l Line) {
	f.checkHeld(len(l.Text) + 1)
	l.Text = strings.TrimSuffix(l.Text, "\n")
	if len(l.Text) <= MaxRecord && strings.IndexByte(l.Text, '\n') < 0 {
		f.route(&l)
	} else {
		f.routeLines(&l)
	}
}

func (f *Framer) routeLines(l *Line) {
	var one Line
	for text := range strings.SplitSeq(l.Text, "\n") {
		one = *l
		one.Text = text
		l.Alone = false
		if !l.Time.IsZero() && klog.IndexHeader(text) >= 0 {
			l.Time = time.Time{} // against a later header, the gap would pass for a zone
		}
		if len(text) <= MaxRecord {
			f.route(&one)
			continue
		}
		long := fragment{line: one}
		f.extend(&long, text)
		f.finish(&long)
	}
}

// route removes wrappers until the line is a record's start, or an open record claims it.
func (f *Framer) route(l *Line) {
	for {
		if !l.cut {
			l.Text = unwrap.Mend(strings.TrimRight(l.Text, "\r"))
		}
		if f.document != nil && f.offerToDocument(l) {
			return
		}
		if len(f.waiting) > 0 && f.offerToBlock(l) {
			return
		}
		if header, body, ok := klog.ParseHeader(l.Text); ok {
			f.startKlog(l, &header, body)
			return
		}
		if marker := traceblock.Marker(l.Text); marker != "" {
			f.startBareBlock(l, marker)
			return
		}
		if audit.Starts(l.Text) {
			f.startEvent(l)
			return
		}
		if l.depth == maxWrappers || f.isIndentedPart(l) || !f.peel(l) {
			f.other(l)
			return
		}
		l.depth++
		if (l.Partial || len(f.fragments) > 0) && f.joinPartial(l) {
			return
		}
		if strings.IndexByte(l.Text, '\n') >= 0 {
			f.routeLines(l)
			return
		}
	}
}

func (f *Framer) peel(l *Line) bool {
	if klog.StartsJSON(l.Text) {
		return false
	}
	if unwrap.Peel(&l.Line) {
		return true
	}
	// In a lone piece of an event, what looks like a prefix is a part of an object.
	isPiece := len(f.fragments) == 0 && secret.HasLostStart(l.Text)
	return !isPiece && !f.isFlatAfterJunk(l) && f.prefixes.Peel(&l.Line)
}

func (f *Framer) startKlog(l *Line, header *klog.Header, body string) {
	if !l.whole && f.mayBeFlat(header) && f.splitFlat(l) {
		return
	}
	f.lined = f.lined || !l.whole && !l.cut
	f.start(l, header, body)
}

func (f *Framer) start(l *Line, header *klog.Header, body string) {
	a := f.assemblerFor(l)
	f.close(a)
	a.begin(l, header, body)
	if marker := traceblock.Marker(body); marker != "" && !l.cut {
		f.openBlock(a, marker)
	} else if l.cut {
		f.spill(a)
	}
}

// startBareBlock takes a "Trace[N]:" line that no block of its own source claimed.
func (f *Framer) startBareBlock(l *Line, marker string) {
	if !traceblock.Opens(l.Text, marker) {
		if a := f.find(l); a != nil && a.open && a.overflowed == marker {
			f.addLine(a, l)
			return
		}
		if a := f.blockWithOtherPrefix(l, marker); a != nil {
			f.addOwnLine(a, l)
			return
		}
	}
	f.start(l, &klog.Header{}, l.Text)
}

// other takes a line that starts no record.
func (f *Framer) other(l *Line) {
	if secret.HasLostStart(l.Text) {
		f.startEvent(l)
		return
	}
	if f.openDocument(l) || !l.whole && f.splitJunk(l) {
		return
	}
	a := f.find(l)
	if l.depth == 0 && f.recent != nil && f.recent.record.depth > 0 && strings.HasPrefix(l.Text, " ") {
		a = f.recent // journalctl indents the later lines of a message, and gives them no prefix
		if a.block != nil {
			f.addStrayLine(a, l)
			return
		}
	}
	if a != nil && a.open && a.block == nil && a.continuesWith(l) {
		f.addLine(a, l)
		return
	}
	if isBlank(l.Text) {
		return
	}
	f.start(l, &klog.Header{}, l.Text)
	if !l.cut && !StartsCrash(l.Text) {
		f.close(f.recent)
	}
}

// isIndentedPart keeps the lines of a multi-line value or a stack from being searched for a prefix.
func (f *Framer) isIndentedPart(l *Line) bool {
	if !strings.HasPrefix(l.Text, "\t") && !strings.HasPrefix(l.Text, " >") {
		return false
	}
	a := f.find(l)
	return a != nil && a.open && a.record.depth == l.depth
}

func isBlank(s string) bool {
	return strings.TrimLeft(s, " \t\r\x00") == ""
}
