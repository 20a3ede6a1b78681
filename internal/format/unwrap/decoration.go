package unwrap

import (
	"regexp"
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
)

const colour, noBreakSpace = "\x1b[", "\u00a0"

// peelDecoration removes colours that start before the payload does, or a byte order mark:
// joined files have one in the middle, and a shipper may leave one on a file's first line.
func peelDecoration(l *Line) bool {
	if rest, ok := strings.CutPrefix(l.Text, "\uFEFF"); ok {
		l.Text = rest
		return true
	}
	first := strings.Index(l.Text[:min(len(l.Text), maxPrefixLen)], colour)
	if first < 0 || klog.IndexHeader(l.Text[:first]) >= 0 {
		return false
	}
	l.Text = WithoutColours(l.Text)
	return true
}

// Mend undoes a web page's no-break spaces, and a highlighter's colours in a block's line.
// Either must show in the header or the marker, where no client's text stands.
func Mend(text string) string {
	const paddingEnd, markerEnd = 32, 64
	// One byte is found several times faster than two, and nearly every line has neither mark.
	if start := text[:min(len(text), markerEnd)]; strings.IndexByte(start, colour[0]) < 0 && strings.IndexByte(start, noBreakSpace[0]) < 0 {
		return text
	}
	if strings.Contains(text[:min(len(text), paddingEnd)], noBreakSpace) {
		if plain := strings.ReplaceAll(text, noBreakSpace, " "); IsPayload(plain) {
			text = plain
		}
	}
	first := strings.Index(text[:min(len(text), markerEnd)], colour)
	if first < 0 || strings.Contains(text[:first], "]:") {
		return text
	}
	plain := WithoutColours(text)
	if _, body, _ := klog.ParseHeader(plain); traceblock.Marker(body) != "" || traceblock.Marker(plain) != "" {
		return plain
	}
	return text
}

// colourCode is narrow on purpose. A terminal's parser drops invalid bytes, and lets
// an escape in a client's URL swallow the rest of the line.
var colourCode = regexp.MustCompile(`\x1b\[[0-9;]*.?`)

// WithoutColours removes the codes with which viewers and grep colour a line.
func WithoutColours(text string) string {
	return colourCode.ReplaceAllLiteralString(text, "")
}
