package cloudexport

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/unwrap"
)

// textShape is an export that puts a timestamp before each event. An event's later lines have none.
type textShape struct {
	name string
	// cut reports false for a line that starts no event.
	cut func(line string) (event, bool)
	// confirm tells the export, by its first events, from a log with a similar prefix.
	confirm func(events []event) bool
}

var textShapes = [...]*textShape{&lokiShape, &lokiUnlabelledShape, &tailShape, &tailShortShape}

func (shape *textShape) starts(line, sample string) bool {
	_, ok := shape.cut(undecorate(line))
	return ok && (shape.confirm == nil || shape.confirm(sampleEvents(shape.parse, sample)))
}

func (shape *textShape) parse(r io.Reader, c *collector) error {
	return parseLines(r, c, func(line, _ string) (event, bool) { return shape.cut(undecorate(line)) })
}

// holdsBareLog reports whether some event starts as a server's output does, with no further prefix.
func holdsBareLog(events []event) bool {
	return slices.ContainsFunc(events, func(e event) bool {
		return unwrap.IsPayload(e.text) || strings.HasPrefix(e.text, `{"`)
	})
}

func undecorate(line string) string {
	if strings.HasPrefix(line, "\x1b[") {
		return unwrap.WithoutColours(line)
	}
	return line
}

// parseLines joins lines into events. cut is given each line, and the first line of the event that is open.
func parseLines(r io.Reader, c *collector, cut func(line, opening string) (event, bool)) error {
	lines := lineReader{r: bufio.NewReader(r)}
	var open event
	var later []byte // its further lines
	started := false
	finish := func() {
		if started {
			open.text += string(later)
			later = later[:0]
			c.add(open)
		}
	}
	for {
		line, ended, err := lines.next(c)
		if line == "" && err != nil {
			finish()
			if errors.Is(err, io.EOF) {
				return nil
			}
			return lines.at.wrap(err)
		}
		e, starts := cut(line, open.text)
		switch {
		case starts:
		case !ended && !open.time.IsZero() && strings.HasPrefix(line, open.time.Format("2006")):
			c.report(lines.at.wrap(io.ErrUnexpectedEOF)) // inside an event's prefix
			e = event{writer: writer{stream: "damaged"}, text: line}
		case started && len(open.text)+len(later)+len(line) < maxEvent:
			later = append(append(later, '\n'), line...)
			continue
		default:
			if started {
				c.report(lines.at.wrap(errTooLong))
			}
			e = event{writer: open.writer, text: line}
		}
		finish()
		open, started = e, true
		open.lineNumber = lines.at.line
	}
}

type lineReader struct {
	r   *bufio.Reader
	at  place // of the last line read
	mid bool  // that was only a piece of its line
	buf []byte
}

// next returns a line without its ending, and whether it had one. A line past maxEvent comes in pieces.
func (l *lineReader) next(c *collector) (line string, ended bool, err error) {
	if !l.mid {
		l.at.line++
	}
	l.buf, err = l.buf[:0], bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) && len(l.buf) < maxEvent {
		var part []byte
		part, err = l.r.ReadSlice('\n')
		l.buf = append(l.buf, part...)
	}
	l.mid = errors.Is(err, bufio.ErrBufferFull)
	if l.mid {
		c.report(l.at.wrap(errTooLong))
		err = nil
	}
	return strings.TrimPrefix(strings.TrimRight(string(l.buf), "\r\n"), joinMark), err == nil, err
}
