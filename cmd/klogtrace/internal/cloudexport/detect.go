package cloudexport

import (
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/unwrap"
)

// maxPreamble is how many lines may come before an export: a prompt, logcli's notices, or the end of a cut line.
const maxPreamble = 3

// Detect returns the format of the export that starts with head, or nil for any other log.
// Head is UTF-8, and may end anywhere.
func Detect(head []byte) *Format {
	sample := string(head)
	// A heading goes first: rows that start with their text would pass for a bare log.
	if format := detectCSV(sample, layoutByHeading); format != nil {
		return format
	}
	if format := detectEvents(strings.TrimLeft(sample, "\r\n")); format != nil {
		return format
	}
	if format := detectScreen(sample); format != nil {
		return format
	}
	return detectCSV(sample, layoutByContent)
}

// detectEvents finds the exports that are JSON, or lines of text.
func detectEvents(sample string) *Format {
	for range maxPreamble + 1 {
		line, rest, _ := strings.Cut(sample, "\n")
		if format := detectJSON(sample); format != nil {
			return format
		}
		if unwrap.IsPayload(line) {
			return detectLokiRaw(sample)
		}
		for _, shape := range textShapes {
			if shape.starts(line, sample) {
				return &Format{Name: shape.name, parse: shape.parse}
			}
		}
		sample = rest
	}
	return nil
}

// sampleEvents returns the events that parse finds in sample.
func sampleEvents(parse parser, sample string) []event {
	var events []event
	c := collector{keep: func(e event) { events = append(events, e) }}
	_ = parse(strings.NewReader(sample), &c) // a sample is cut short as a rule
	return events
}

// undatedFormat is for an export that gives its events no time. The caller's search
// for the year cannot see through the export's quoting, so the sample's events are searched here.
func undatedFormat(name string, parse parser, sample string) *Format {
	var log strings.Builder
	for _, e := range sampleEvents(parse, sample) {
		log.WriteString(e.text + "\n")
	}
	near := decode.Survey(strings.NewReader(log.String()), time.Time{}).NotAfter
	if near.Unix() <= 0 {
		return &Format{Name: name, Undated: true, parse: parse}
	}
	return &Format{Name: name, parse: parse, near: near}
}
