package frame

import (
	"slices"
	"unicode/utf8"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// fragment is a line whose end has not come yet.
type fragment struct {
	line Line // its wrapper; the text is in buf
	buf  []byte
	age  int
	// owner is set once the line has passed MaxRecord. Its later pieces go straight to that source's record.
	owner   *assembler
	isEvent bool
}

func (fr *fragment) empty() bool {
	return len(fr.buf) == 0 && fr.owner == nil
}

func (f *Framer) extend(fr *fragment, text string) {
	fr.age = 0
	for len(fr.buf)+len(text) > MaxRecord {
		text = fr.fill(text, MaxRecord)
		if fr.owner == nil && len(fr.buf)+len(text) <= limitOf(fr.buf) {
			break
		}
		sent := f.drain(fr)
		fr.buf = slices.Delete(fr.buf, 0, sent)
	}
	fr.buf = append(fr.buf, text...)
}

// fill adds text up to a length of size, and returns the rest.
func (fr *fragment) fill(text string, size int) string {
	room := max(size-len(fr.buf), 0)
	fr.buf = append(fr.buf, text[:room]...)
	return text[room:]
}

// drain sends on the front of a full fragment, and returns its length.
func (f *Framer) drain(fr *fragment) int {
	n := cutPoint(fr.buf)
	l := fr.line
	l.Text, l.cut = string(fr.buf[:n]), true

	if fr.owner != nil {
		return f.continueLong(fr, &l)
	}
	// Stop early enough that each record is cut with all that follows it in view.
	if taken := f.drainFlat(l, n-maxQuoted); taken > 0 {
		return taken
	}
	f.route(&l)
	if a := f.recent; a != nil && a.open && a.record.Rest { // or else it was all padding
		fr.owner, fr.isEvent = a, startsEvent(fr.buf)
	}
	return n
}

// cutPoint picks where to cut a full fragment: between characters, and clear of any header.
func cutPoint(buf []byte) int {
	const longestHeader, lead = 512, 64
	n := len(buf) - longestHeader
	if at := klog.IndexHeader(string(buf[n-longestHeader:])); at >= 0 {
		n += at - longestHeader - lead
	}
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(buf[n]); back++ {
		n--
	}
	return n
}

// continueLong sends on a later piece of a long line, up to where a record starts in it, and returns its length.
func (f *Framer) continueLong(fr *fragment, l *Line) int {
	rest := Record{Line: *l, Rest: true}
	rest.Source, rest.Stream = fr.owner.name, fr.owner.stream
	at := klog.IndexHeader(l.Text)
	if at >= 0 && (isDamaged(l.Text[:at]) || !fr.isEvent && f.startsFlat(l.Text[at:])) {
		rest.Text, fr.owner = l.Text[:at], nil
	}
	if rest.Text != "" {
		f.emit(&rest)
	}
	return len(rest.Text)
}

func (f *Framer) finish(fr *fragment) {
	l := fr.line
	l.Text = string(fr.buf)
	fr.buf = fr.buf[:0]
	if cap(fr.buf) > MaxRecord/4 {
		fr.buf = nil
	}
	if fr.owner != nil {
		l.Text = l.Text[f.continueLong(fr, &l):]
		fr.owner = nil
		if l.Text == "" {
			return
		}
	}
	f.route(&l)
}

// joinPartial puts together the pieces into which a runtime cut a line. It reports whether it took l.
func (f *Framer) joinPartial(l *Line) bool {
	partial := l.Partial && !l.cut
	l.Partial = false
	i := slices.IndexFunc(f.fragments, func(fr *fragment) bool {
		return fr.line.depth == l.depth && fr.line.Source == l.Source && fr.line.Stream == l.Stream
	})
	if i >= 0 && f.fragments[i].owner != nil && klog.HasHeader(l.Text) {
		f.finishFragment(f.fragments[i]) // a line that has run on for so long has lost its end
		i = -1
	}
	if i < 0 {
		if !partial {
			return false
		}
		if len(f.fragments) == MaxSources {
			f.finishFragment(f.fragments[0])
		}
		i = len(f.fragments)
		f.fragments = append(f.fragments, &fragment{line: *l})
		f.fragments[i].line.Text = ""
	}
	fr := f.fragments[i]
	f.extend(fr, l.Text)
	if !partial {
		f.finishFragment(fr)
	}
	return true
}

// finishFragment ends a partial line, unless routing another has already done so.
func (f *Framer) finishFragment(fr *fragment) {
	if i := slices.Index(f.fragments, fr); i >= 0 {
		f.fragments = slices.Delete(f.fragments, i, i+1)
		f.finish(fr)
	}
}
