package cloudexport

import (
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/unwrap"
)

// maxPreamble is how many lines may come before an export: a prompt, logcli's notices, or the end of a cut line.
const maxPreamble = 3

// Detect returns the format of the export that starts with head, or nil for any other log.
// Head is UTF-8, and may end anywhere.
func Detect(head []byte) *Format {
	sample := strings.TrimLeft(string(head), "\r\n")
	if startsInsights(sample) {
		return &insightsFormat
	}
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
