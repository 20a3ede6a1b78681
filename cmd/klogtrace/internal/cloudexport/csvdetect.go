package cloudexport

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/unwrap"
)

// maxTitle is how many lines may stand above a table's heading, or above a screen's first line of log.
const maxTitle = 20

var dialects = [...]dialect{{separator: ','}, {separator: ';'}, {separator: '\t'}, {separator: '|'}}

// detectCSV asks find for a table at each line near the top.
// It tries each separator, so a "sep=" line needs no more than to be passed over.
func detectCSV(sample string, find func(d dialect, top string) (csvLayout, bool)) *Format {
	first, _, _ := strings.Cut(sample, "\n")
	bareReturns := strings.Contains(strings.TrimRight(first, "\r"), "\r")
	text := sample
	if bareReturns {
		text = strings.ReplaceAll(sample, "\r", "\n")
	}
	for above, top := range tableTops(text) {
		for _, d := range dialects {
			if layout, ok := find(d, top); ok {
				layout.above, layout.bareReturns = layout.above+above, bareReturns
				return layout.format(sample)
			}
		}
	}
	return nil
}

// tableTops returns the sample from each line on at which a table could start. No line of a log is taken for a title.
func tableTops(sample string) (tops []string) {
	for sample != "" && len(tops) <= maxTitle {
		line, rest, _ := strings.Cut(sample, "\n")
		if unwrap.IsPayload(line) || strings.HasPrefix(line, "{") {
			break
		}
		tops = append(tops, sample)
		if klog.IndexHeader(line) >= 0 || strings.Contains(line, "Trace[") {
			break
		}
		sample = rest
	}
	return tops
}

func (l csvLayout) format(sample string) *Format {
	if l.table.time < 0 && l.table.audit == nil {
		return undatedFormat("CSV", l.parse, sample)
	}
	return &Format{Name: "CSV", parse: l.parse}
}

func layoutByHeading(d dialect, top string) (csvLayout, bool) {
	line, rest, _ := strings.Cut(top, "\n")
	d.spaced = d.separator != '\t' && strings.Contains(line, string(d.separator)+" ")
	heading, err := d.reader(strings.NewReader(line)).Read()
	if err != nil {
		return csvLayout{}, false
	}
	t, ok := namedTable(heading)
	if ok {
		rows, _ := d.sampleRows(rest)
		t.learn(rows)
	}
	return csvLayout{dialect: d, above: 1, heading: heading, table: t}, ok
}

// layoutByContent asks for a log line in quotes. Without any, the other cells are a prefix like any other.
func layoutByContent(d dialect, top string) (csvLayout, bool) {
	if !strings.Contains(top, string(d.separator)+`"`) && !strings.Contains(top, "\n\"") {
		return csvLayout{}, false
	}
	first, _, _ := strings.Cut(top, "\n")
	if isEmptyCell(first) {
		return csvLayout{}, false
	}
	rows, regular := d.sampleRows(top)
	if !regular || len(rows) == 0 || !d.quotesLogLine(top, rows) {
		return csvLayout{}, false
	}
	layout := csvLayout{dialect: d}
	if !slices.ContainsFunc(rows[0], func(cell string) bool { return unwrap.IsPayload(cell) || isWrittenDate(cell) }) {
		layout.heading, layout.above, rows = rows[0], 1, rows[1:]
		if slices.ContainsFunc(layout.heading[1:], isEmptyCell) || strings.Count(first, `"`)%2 == 1 {
			return csvLayout{}, false // a title, which a spreadsheet pads
		}
	}
	layout.table = newTable(layout.heading)
	layout.table.width = len(rows[0])
	layout.table.learn(rows)
	return layout, layout.table.message >= 0
}

func (d dialect) quotesLogLine(text string, rows [][]string) bool {
	return slices.ContainsFunc(slices.Concat(rows...), func(cell string) bool {
		if !unwrap.IsPayload(cell) {
			return false
		}
		line, _, _ := strings.Cut(cell, "\n")
		return strings.Contains(text, `"`+strings.ReplaceAll(line, `"`, `""`))
	})
}

// sampleRows returns the rows that are not empty. They are regular if all are well formed and of one width.
func (d dialect) sampleRows(sample string) (rows [][]string, regular bool) {
	reader, regular := d.reader(strings.NewReader(sample)), true
	for {
		row, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, csv.ErrQuote) && reader.InputOffset() == int64(len(sample)):
			return rows, regular
		case err != nil:
			regular = false
		case !isEmptyRow(row):
			regular = regular && (len(rows) == 0 || len(row) == len(rows[0]) || reader.InputOffset() == int64(len(sample)))
			rows = append(rows, row)
		}
	}
}
