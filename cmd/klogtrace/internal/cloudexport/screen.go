package cloudexport

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/unwrap"
)

const frameSide, frameCorners = "│", "┌└╭╰"

// screen is a log that was copied from a terminal, which wrapped its lines into rows.
type screen struct {
	// width is that of a full row. It is zero if a frame, such as k9s draws, shows where rows end.
	width int
	// margin stands between the frame and the text, on both sides.
	margin string
	// flat says that every row is full: the log had been flattened into one line, so no header starts another.
	flat bool
}

func detectScreen(sample string) *Format {
	s, ok := findFrame(sample)
	if !ok {
		s, ok = findWidth(sample)
	}
	if !ok {
		return nil
	}
	return undatedFormat("copy of a screen", s.parse, sample)
}

func findFrame(sample string) (screen, bool) {
	for range maxTitle + 1 {
		var row string
		row, sample, _ = strings.Cut(sample, "\n")
		if unwrap.IsPayload(row) {
			break
		}
		for _, s := range [...]screen{{margin: " "}, {}} {
			if text, framed := s.inside(row); framed && startsLine(text) {
				return s, true
			}
		}
	}
	return screen{}, false
}

// findWidth looks for many rows that share the greatest width, and go on in the next row.
// A record of several lines that repeats can look the same, so the rows must be of more than one kind.
func findWidth(sample string) (screen, bool) {
	const narrowest, widest, fewest, leastShare = 60, 500, 3, 20
	rows := strings.Split(strings.ReplaceAll(sample, "\r", ""), "\n")
	var s screen
	for _, row := range rows {
		s.width = max(s.width, utf8.RuneCountInString(row))
	}
	if s.width < narrowest || s.width > widest {
		return screen{}, false
	}
	wrapped, starts, kinds := 0, 0, map[string]bool{}
	for i, row := range rows[:len(rows)-1] {
		if utf8.RuneCountInString(row) < s.width || !goesOn(row, rows[i+1]) {
			continue
		}
		wrapped++
		header, _, _ := klog.ParseHeader(row)
		if startsLine(row) {
			starts++
			kinds["starts in "+header.File] = true
		} else {
			kinds["goes on"] = true
		}
	}
	// The last row may be cut, and the one before it may end the line.
	s.flat = len(rows) > fewest+2 && !slices.ContainsFunc(rows[:len(rows)-2], func(row string) bool { return utf8.RuneCountInString(row) < s.width-1 })
	return s, wrapped >= fewest && wrapped >= len(rows)/leastShare && starts > 0 && len(kinds) > 1
}

// goesOn reports whether next can be the rest of row. The parts into which a runtime cuts a line each repeat its prefix.
func goesOn(row, next string) bool {
	const prefix = 4
	return next != "" && next[0] != '\t' && !strings.HasPrefix(next, row[:prefix]) && !startsLine(next)
}

// inside returns a row without its frame, and with its padding.
func (s screen) inside(row string) (text string, framed bool) {
	text, left := strings.CutPrefix(strings.TrimRight(row, " \r"), frameSide+s.margin)
	text, right := strings.CutSuffix(text, s.margin+frameSide)
	return text, left && right
}

// read returns a row's text, and whether that reaches the edge. A line may be wrapped just after a space of its own.
func (s screen) read(row string) (text string, full bool) {
	if s.width == 0 {
		text, framed := s.inside(row)
		return text, framed && !strings.HasSuffix(text, "  ")
	}
	spare := s.width - utf8.RuneCountInString(row)
	if spare == 1 { // copying dropped the space
		return row + " ", true
	}
	return row, spare == 0 && (s.flat || !strings.HasSuffix(row, "  "))
}

// startsLine reports whether text starts a line of a log, perhaps behind a prefix.
func startsLine(text string) bool {
	if unwrap.IsPayload(text) || strings.HasPrefix(text, `time="`) {
		return true
	}
	if klog.IndexHeader(text) >= 0 || strings.Contains(text, " Trace[") {
		return true
	}
	stamp, _, _ := strings.Cut(text, " ")
	stamp, _, _ = strings.Cut(stamp, "\t")
	_, dated := klog.ParseTimestamp(stamp)
	return dated
}

// parse joins each row to a full row above it. It always warns: a screen shows only part of a log,
// and a line that was cut at the edge looks like one that ended there.
func (s screen) parse(r io.Reader, c *collector) error {
	c.warn(decode.WrappedLines)
	rows := lineReader{r: bufio.NewReader(r)}
	var line strings.Builder
	start, full := 0, false
	finish := func() {
		if text := strings.TrimRight(line.String(), " "); text != "" {
			c.add(event{text: text, lineNumber: start})
		}
		line.Reset()
	}
	defer finish()
	for {
		row, _, err := rows.next(c)
		if row == "" && errors.Is(err, io.EOF) {
			return nil
		}
		if row == "" && err != nil {
			return rows.at.wrap(err)
		}
		if s.width == 0 && strings.TrimLeft(row, frameCorners) != row {
			full = false
			continue
		}
		text, reachesEdge := s.read(row)
		if full && line.Len()+len(text) > maxEvent {
			c.report(rows.at.wrap(errTooLong))
			full = false
		}
		if !full || !s.flat && startsLine(text) {
			finish()
			start = rows.at.line
		}
		line.WriteString(text)
		full = reachesEdge
	}
}
