package cloudexport

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// insightsFormat is the table that CloudWatch Logs Insights exports.
var insightsFormat = Format{Name: "CloudWatch Logs Insights CSV", parse: parseInsights}

// columns says where a row has its cells. stream is negative if there is none.
type columns struct {
	count, time, message, stream int
}

// findColumns reports false if row is not a heading.
func findColumns(row []string) (columns, bool) {
	index := func(name string) int {
		return max(slices.Index(row, name), slices.Index(row, joinMark+name))
	}
	found := columns{count: len(row), time: index("@timestamp"), message: index("@message"), stream: index("@logStream")}
	return found, found.time >= 0 && found.message >= 0
}

func startsInsights(sample string) bool {
	line, _, _ := strings.Cut(sample, "\n")
	if !strings.Contains(line, "@message") {
		return false
	}
	row, err := csv.NewReader(strings.NewReader(line)).Read()
	_, ok := findColumns(row)
	return ok && err == nil
}

func parseInsights(r io.Reader, c *collector) error {
	raw := rowText{r: r}
	rows := csv.NewReader(&raw)
	rows.FieldsPerRecord, rows.ReuseRecord = -1, true

	var heading columns
	for at := (place{line: 1}); ; {
		row, err := rows.Read()
		whole := raw.take(rows.InputOffset())
		parseErr, malformed := errors.AsType[*csv.ParseError](err)
		found, isHeading := findColumns(row)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case malformed && raw.exhausted() && bytes.Count(whole, []byte(`"`))%2 == 1:
			c.addDamaged(string(whole), at, io.ErrUnexpectedEOF)
			return nil
		case malformed:
			c.addDamaged(string(whole), place{parseErr.Line, parseErr.Column}, parseErr.Err)
		case err != nil:
			c.addDamaged(string(whole), at, err)
			return nil
		case isHeading: // it comes again where exports were joined
			heading = found
		case len(row) != heading.count:
			c.addDamaged(string(whole), at, fmt.Errorf("expected %d cells, found %d", heading.count, len(row)))
		default:
			c.addDated(heading.read(row), at)
		}
		at.line += bytes.Count(whole, []byte("\n"))
	}
}

func (c columns) read(row []string) event {
	e := event{time: parseTime(row[c.time]), text: row[c.message]}
	if e.time.IsZero() {
		millis, _ := strconv.ParseInt(row[c.time], 10, 64) // zero gives no time
		e.time = fromMillis(millis)
	}
	if c.stream >= 0 {
		e.source = row[c.stream]
	}
	return e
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
