package frame

import (
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
)

// A flattened log has spaces where its newlines were, so its records are found by their headers.

// maxQuoted bounds the search for the end of a quoted string or a block in flattened text.
const maxQuoted = MaxRecord / 8

// mayBeFlat reports whether more records can follow on a line. A client can put a header in the
// middle of a line, but cannot remove the padding from the real one, or come before the log's first line.
func (f *Framer) mayBeFlat(header *klog.Header) bool {
	return header.Squeezed || !f.lined
}

// splitFlat routes each record of a line by itself. It reports false if there is only one.
func (f *Framer) splitFlat(l *Line) bool {
	if l.cut || f.routeFlat(l, len(l.Text)) == 0 {
		return false
	}
	l.whole = true
	f.route(l)
	return true
}

// routeFlat routes the records that start before limit, but never the last one, which it leaves in l.
// It returns how many bytes it took.
func (f *Framer) routeFlat(l *Line, limit int) int {
	var one Line
	taken := 0
	for taken < limit {
		n := recordLen(l.Text)
		if n == len(l.Text) {
			break
		}
		one = *l
		one.Text, one.whole, one.cut = strings.TrimRight(l.Text[:n], " \r"), true, false
		f.route(&one)
		l.Text, taken = l.Text[n:], taken+n
	}
	return taken
}

// drainFlat routes the records that start before limit in a line that has not ended, and returns their length.
func (f *Framer) drainFlat(l Line, limit int) int {
	if !f.startsFlat(l.Text) || audit.Starts(l.Text) {
		return 0
	}
	return f.routeFlat(&l, limit)
}

func (f *Framer) startsFlat(text string) bool {
	at := klog.IndexHeader(text)
	if at < 0 {
		return !f.lined && klog.StartsJSON(text)
	}
	header, _, _ := klog.ParseHeader(text[at:])
	return f.mayBeFlat(&header)
}

// isFlatAfterJunk tells the text before a flattened log, which is a record, from a line's prefix.
func (f *Framer) isFlatAfterJunk(l *Line) bool {
	if l.whole {
		return true
	}
	at := klog.IndexHeader(l.Text)
	return at > 0 && f.startsFlat(l.Text[at:]) && recordLen(l.Text[at:]) < len(l.Text)-at
}

// splitJunk finds records behind text that is no prefix: binary damage, or the start of a flattened log.
func (f *Framer) splitJunk(l *Line) bool {
	if klog.StartsJSON(l.Text) {
		mayHoldMore := strings.Contains(l.Text, "] ") || strings.Contains(l.Text, "} ") // a header's end, or a record's
		return !f.lined && mayHoldMore && !klog.ValidJSON(l.Text) && f.splitFlat(l)
	}
	at := klog.IndexHeader(l.Text)
	if at <= 0 || !isDamaged(l.Text[:at]) && !f.isFlatAfterJunk(l) {
		return false
	}
	junk := *l
	junk.Text, junk.whole, junk.cut = strings.TrimRight(l.Text[:at], " "), true, false
	f.other(&junk)
	l.Text = l.Text[at:]
	f.route(l)
	return true
}

// recordLen returns the length of the first record of flattened text, with the space after it.
func recordLen(text string) int {
	from := 1
	if _, body, ok := klog.ParseHeader(text); ok {
		from = len(text) - len(body)
		if marker := traceblock.Marker(body); marker != "" {
			from += blockLen(body, marker)
		}
	}
	for at := from; ; at++ {
		next := nextStart(text[at:])
		if next < 0 {
			return len(text)
		}
		at += next
		if text[at-1] != ' ' && text[at-1] != '\r' {
			continue
		}
		from = skipQuoted(text, from, at)
		if from <= at {
			return at
		}
		at = from - 1
	}
}

// nextStart returns the offset of the first header or JSON record, or -1.
func nextStart(text string) int {
	at := klog.IndexHeader(text)
	before := text
	if at >= 0 {
		before = text[:at]
	}
	for i := 0; ; i++ {
		brace := strings.IndexByte(before[i:], '{')
		if brace < 0 {
			return at
		}
		i += brace
		if klog.StartsJSON(text[i:]) {
			return i
		}
	}
}

// blockLen returns how much of body surely belongs to its block: up to the last marker before END.
func blockLen(body, marker string) int {
	window := body[:min(len(body), maxQuoted)]
	last := 0
	for at := len(marker); ; {
		next := strings.Index(window[at:], marker)
		if next < 0 || traceblock.Opens(window[at+next:], marker) {
			break
		}
		last = at + next
		at = last + len(marker)
		rest := strings.TrimLeft(window[at:], " ")
		hasOffsets := strings.HasPrefix(rest, "[") && !strings.HasPrefix(rest, `["`)
		if hasOffsets && strings.Contains(rest[:min(len(rest), 64)], "] END") {
			break
		}
	}
	if _, _, isHeaderLine := traceblock.CutHeaderTail(body); last == 0 && isHeaderLine && len(window) == len(body) {
		return len(body) // the rest of the block is on the next lines
	}
	return last
}

// skipQuoted passes over the quoted strings that open between from and before, and returns where the last ends.
func skipQuoted(text string, from, before int) int {
	for from < before {
		quote := strings.IndexByte(text[from:before], '"')
		if quote < 0 {
			return before
		}
		from += quote
		end := from + klog.QuotedLen(text[from:min(len(text), from+maxQuoted)])
		opens := end > from && strings.IndexByte(" =:{[(,", text[from-1]) >= 0
		// A stray quote pairs with the opening one of a later record, which a delimiter does not follow.
		if opens && (end == len(text) || strings.IndexByte(" ,:;.)]}\r", text[end]) >= 0) {
			from = end
		} else {
			from++
		}
	}
	return from
}
