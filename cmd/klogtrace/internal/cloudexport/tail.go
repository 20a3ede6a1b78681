package cloudexport

import (
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// tailShape is "TIME STREAM MESSAGE", as "aws logs tail" prints by default.
var tailShape = textShape{
	name: "aws logs tail output",
	cut:  cutTail,
	confirm: func(events []event) bool {
		// Behind a bare timestamp, a log's first word would pass for a stream.
		return holdsBareLog(events) && !slices.ContainsFunc(events, func(e event) bool {
			return klog.HasHeader(e.source+" "+e.text) || strings.ContainsAny(e.source, `:"`)
		})
	},
}

// tailShortShape is "TIME MESSAGE", as it prints with --format short.
var tailShortShape = textShape{name: "aws logs tail output", cut: cutTailShort, confirm: holdsBareLog}

func cutTail(line string) (event, bool) {
	stamp, rest, _ := strings.Cut(line, " ")
	// Python's isoformat can leave out a fraction of zero.
	clock, inUTC := strings.CutSuffix(stamp, "+00:00")
	if !inUTC || len(clock) != len("2006-01-02T15:04:05.000000") && len(clock) != len("2006-01-02T15:04:05") {
		return event{}, false
	}
	e := event{time: parseTime(stamp)}
	e.source, e.text, _ = strings.Cut(rest, " ")
	return e, !e.time.IsZero() && e.source != ""
}

func cutTailShort(line string) (event, bool) {
	stamp, text, _ := strings.Cut(line, " ")
	if len(stamp) != len("2006-01-02T15:04:05") {
		return event{}, false
	}
	e := event{time: parseTime(stamp), text: text}
	return e, !e.time.IsZero()
}
