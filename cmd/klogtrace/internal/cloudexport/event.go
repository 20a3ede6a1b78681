package cloudexport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/unwrap"
)

const (
	// maxEvent bounds the text of one event, wrapper included.
	maxEvent = 4 << 20
	// maxName bounds a writer's name and an event's id.
	maxName = 512
)

var errTooLong = fmt.Errorf("an event is longer than %d MiB", maxEvent>>20)

// event is one entry of an export: a line of a log, or several.
type event struct {
	writer
	time time.Time
	// zoneless says that time is what a clock in an unknown zone read.
	zoneless bool
	text     string
	// id is the cloud's own name for the event, if it gives one.
	id string
	// position counts events from the start of the export.
	position int64
	// lineNumber is where it starts in the export.
	lineNumber int
	// toCome is how much of the text follows, while the event is in slices for sorting.
	toCome int
}

// writer has the meaning of the same fields in frame.Line.
type writer struct {
	source, stream string
}

func (e *event) size() int {
	const fixed = 128 // the struct, and some of the spare room in a slice of them
	return fixed + len(e.text) + len(e.source) + len(e.stream) + len(e.id)
}

// line takes near for the time of an event that has none.
func (e *event) line(near time.Time) frame.Line {
	l := unwrap.Line{Text: e.text, Source: e.source, Stream: e.stream, Time: e.time, Escaped: true}
	// Taken for UTC, the viewer's own zone would pass for the server's.
	if at := cmp.Or(e.time, near); !at.IsZero() && (e.zoneless || e.time.IsZero()) {
		l.Time = at.In(klog.NoZone)
	}
	// Where an export names no streams, an audit event would join the record before it.
	if strings.HasPrefix(e.text, `{"`) && !klog.StartsJSON(e.text) {
		l.Stream += " json"
	}
	return frame.Line{Line: l, Origin: uint64(max(e.lineNumber, 0))}
}

// firstLine is enough to tell what kind of text an event holds.
func (e *event) firstLine() string {
	line, _, _ := strings.Cut(e.text, "\n")
	return line
}

// joinNames makes a source of the names that are not empty.
func joinNames(names ...string) string {
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "" }), " ")
}

// parseTime takes a timestamp without a zone for UTC, in which CloudWatch prints them. It returns zero for none.
func parseTime(s string) time.Time {
	t, _ := klog.ParseTimestamp(s)
	return t.UTC()
}

// fromMillis returns zero for a time that cannot be an event's.
func fromMillis(millis int64) time.Time {
	t := time.UnixMilli(millis).UTC()
	if millis > 0 && klog.InRange(t) {
		return t
	}
	return time.Time{}
}
