package unwrap

import (
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// peelLogfmt reads the msg of a logfmt line that relays another program's output, as k0s writes.
// A program's own logfmt lines are left whole.
func peelLogfmt(l *Line) bool {
	if !startsLogfmt(l.Text) {
		return false
	}
	var message, component, stream, stamp string
	whole := klog.EachField(l.Text, func(key, value string) {
		switch key {
		case "msg":
			message = value
		case "component":
			component = value
		case "stream":
			stream = value
		case "time", "ts":
			stamp = value
		}
	})
	if !whole || stream == "" && !IsPayload(message) {
		return false
	}
	if t, ok := klog.ParseTimestamp(stamp); ok {
		l.Time = t
	}
	l.addSource(component)
	l.setStream(stream)
	l.Text, l.Escaped = strings.TrimSuffix(message, "\n"), true
	return true
}

func startsLogfmt(s string) bool {
	return strings.HasPrefix(s, "time=") || strings.HasPrefix(s, "ts=") || strings.HasPrefix(s, "level=")
}
