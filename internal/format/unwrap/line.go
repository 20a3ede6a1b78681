// Package unwrap removes what runtimes, journals and log viewers put around each line of a log.
package unwrap

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
)

// Line is a line of text and what its wrappers said about it.
type Line struct {
	Text string
	// Source names the writer, where a wrapper does.
	Source string
	// Stream tells apart writers of one name: a process id, or stdout.
	Stream string
	// Prefix is removed text that says more than Source and Time keep.
	Prefix string
	// Time is the innermost wrapper's timestamp.
	Time time.Time
	// Partial says that the line goes on in the next one from the same stream.
	Partial bool
	// Escaped says that Text was quoted or indented in the input.
	Escaped bool
}

// Peel removes one wrapper that is known by its shape, and reports whether it found one.
// Text may then hold several lines.
func Peel(l *Line) bool {
	if l.Text == "" {
		return false
	}
	if l.Text[0] == '{' {
		return peelJSON(l)
	}
	return peelDecoration(l) || peelCRI(l) || peelSyslog(l) || peelTimestamp(l) || peelPodPrefix(l) || peelLogfmt(l)
}

// IsPayload reports whether text starts as a klog record, a line of a Trace block, or an audit event.
func IsPayload(text string) bool {
	return klog.HasHeader(text) || traceblock.Marker(text) != "" || klog.StartsJSON(text) || audit.Starts(text)
}

func (l *Line) addSource(name string) {
	l.Source = join(l.Source, name)
}

func join(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + " " + inner
}
