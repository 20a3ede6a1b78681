package unwrap

import (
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
	l.Text = withoutColours(l.Text)
	return true
}

// Mend undoes a web page's no-break spaces, and a highlighter's colours in a block's line.
// Either must show in the header or the marker, where no client's text stands.
func Mend(text string) string {
	const paddingEnd, markerEnd = 32, 64
	if strings.Contains(text[:min(len(text), paddingEnd)], noBreakSpace) {
		if plain := strings.ReplaceAll(text, noBreakSpace, " "); IsPayload(plain) {
			text = plain
		}
	}
	first := strings.Index(text[:min(len(text), markerEnd)], colour)
	if first < 0 || strings.Contains(text[:first], "]:") {
		return text
	}
	plain := withoutColours(text)
	if _, body, _ := klog.ParseHeader(plain); traceblock.Marker(body) != "" || traceblock.Marker(plain) != "" {
		return plain
	}
	return text
}

func withoutColours(text string) string {
	var plain strings.Builder
	for rest, found := text, true; found; {
		var before string
		before, rest, found = strings.Cut(rest, colour)
		plain.WriteString(before)
		if rest = strings.TrimLeft(rest, "0123456789;"); rest != "" {
			rest = rest[1:]
		}
	}
	return plain.String()
}
