package cloudexport

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// codeFence ends a table that was copied from a ticket or a chat.
const codeFence = "```"

// dialect is how a file spells its rows.
type dialect struct {
	separator rune
	// spaced says that a space follows each separator.
	spaced bool
}

func (d dialect) reader(r io.Reader) *csv.Reader {
	rows := csv.NewReader(r)
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = d.separator, -1, d.spaced
	rows.LazyQuotes = d.separator == '\t' // most writers of tabs quote nothing
	return rows
}

// csvLayout is what the start of a file shows of its table.
type csvLayout struct {
	dialect
	// above counts the lines before the first row: a title, a "sep=" line and the heading.
	above int
	// bareReturns says that rows end in a carriage return alone, as in Excel's "CSV (Macintosh)".
	bareReturns bool
	heading     []string
	table       table
}

func (l csvLayout) parse(r io.Reader, c *collector) error {
	if l.bareReturns {
		r = returnsAsNewlines{r}
	}
	buffered := bufio.NewReader(r)
	for range l.above {
		_, _ = buffered.ReadString('\n') // they lay within the sample, and an error shows again below
	}
	raw := rowText{r: buffered}
	rows := l.reader(&raw)
	for at := (place{line: l.above + 1}); ; {
		row, err := rows.Read()
		whole := raw.take(rows.InputOffset())
		// The reader passes over empty lines.
		text := bytes.TrimLeft(whole, "\r\n")
		at.line += bytes.Count(whole[:len(whole)-len(text)], []byte("\n"))
		parseErr, malformed := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case malformed && raw.exhausted() && bytes.Count(text, []byte(`"`))%2 == 1:
			c.addDamaged(string(text), at, io.ErrUnexpectedEOF)
			return nil
		case malformed:
			c.addDamaged(string(text), place{l.above + parseErr.Line, parseErr.Column}, parseErr.Err)
		case err != nil:
			c.addDamaged(string(text), at, err)
			return nil
		default:
			if err := l.addRow(row, at, c); err != nil {
				c.addDamaged(string(text), at, err)
			}
		}
		at.line += bytes.Count(text, []byte("\n"))
	}
}

func (l *csvLayout) addRow(row []string, at place, c *collector) error {
	if isEmptyRow(row) || len(row) == 1 && row[0] == codeFence {
		return nil
	}
	// A heading comes again where exports were joined.
	row[0] = strings.TrimPrefix(row[0], joinMark)
	if slices.Equal(row, l.heading) {
		return nil
	}
	if found, ok := namedTable(row); ok {
		found.dates = l.table.dates
		l.heading, l.table = row, found
		return nil
	}
	if want := l.table.width; len(row) < want || !isEmptyRow(row[want:]) {
		return fmt.Errorf("expected %d cells, found %d", want, len(row))
	}
	l.table.add(row, at, c)
	return nil
}

func isEmptyRow(row []string) bool {
	return !slices.ContainsFunc(row, func(cell string) bool { return !isEmptyCell(cell) })
}

func isEmptyCell(cell string) bool {
	return strings.TrimSpace(cell) == ""
}

type returnsAsNewlines struct{ r io.Reader }

func (r returnsAsNewlines) Read(p []byte) (int, error) {
	n, err := r.r.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

// rowText keeps the text of the row being read, which encoding/csv neither bounds nor gives back.
type rowText struct {
	r     io.Reader
	held  bytes.Buffer
	taken int64
	ended bool
}

func (t *rowText) Read(p []byte) (int, error) {
	if t.held.Len() > maxEvent {
		return 0, fmt.Errorf("%w, or a quote is never closed; the rest is not read", errTooLong)
	}
	n, err := t.r.Read(p)
	t.held.Write(p[:n])
	t.ended = errors.Is(err, io.EOF)
	return n, err
}

// take returns the text up to offset, which is valid until the next Read.
func (t *rowText) take(offset int64) []byte {
	text := t.held.Next(int(offset - t.taken))
	t.taken = offset
	return text
}

func (t *rowText) exhausted() bool {
	return t.ended && t.held.Len() == 0
}
