package unwrap

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// envelope is what a JSON wrapper can hold: Docker's, journalctl's, stern's or a log shipper's.
type envelope struct {
	text    string
	hasText bool
	// ownLine is set by a member that shows the object to be a wrapper, whatever its text is.
	ownLine bool
	docker  bool
	partial bool

	time                    time.Time
	host, name, pid, stream string
}

func peelJSON(l *Line) bool {
	if !klog.ValidJSON(l.Text) {
		return false
	}
	var e envelope
	gjson.Parse(l.Text).ForEach(func(key, value gjson.Result) bool {
		e.read(key.Str, value)
		return key.Str != "msg" || e.hasText
	})
	if !e.hasText || !e.ownLine && !IsPayload(e.text) {
		return false
	}
	text, ended := strings.CutSuffix(e.text, "\n")
	// Docker marks a piece by leaving out the newline. Shippers that keep its keys drop every newline.
	fromDocker := e.docker && e.stream != "" && e.host == "" && !e.time.IsZero()
	l.Text, l.Partial, l.Escaped = text, e.partial || fromDocker && !ended, true
	if !e.time.IsZero() {
		l.Time = e.time
	}
	l.addSource(join(e.host, e.name))
	l.Stream = join(l.Stream, e.pid)
	l.setStream(e.stream)
	return true
}

func (e *envelope) read(key string, value gjson.Result) {
	switch key {
	case "log":
		e.setText(value)
		e.docker = true
	case "MESSAGE":
		e.setText(value)
		e.ownLine = true
	case "message":
		e.setText(value)
	case "time", "timestamp", "@timestamp":
		if t, ok := klog.ParseTimestamp(value.Str); ok {
			e.time = t
		}
	case "__REALTIME_TIMESTAMP":
		if t := time.UnixMicro(value.Int()).UTC(); klog.InRange(t) {
			e.time = t
		}
	case "stream":
		e.stream, e.ownLine = value.Str, true
	case "_HOSTNAME":
		e.host = value.Str
	case "podName":
		e.host, e.ownLine = value.Str, true
	case "SYSLOG_IDENTIFIER", "containerName":
		e.name = value.Str
	case "_SYSTEMD_UNIT":
		if e.name == "" {
			e.name = value.Str
		}
	case "_PID":
		e.pid = value.String()
	case "CONTAINER_PARTIAL_MESSAGE":
		e.partial = value.Bool()
	case "kubernetes":
		e.host, e.name = value.Get("pod_name").Str, value.Get("container_name").Str
		e.ownLine = true
	}
}

func (e *envelope) setText(value gjson.Result) {
	switch {
	case value.Type == gjson.String:
		e.text, e.hasText = value.Str, true
	case value.IsObject() && audit.Starts(value.Raw): // a shipper has parsed it
		e.text, e.hasText = value.Raw+"\n", true
	case value.IsArray():
		// journalctl writes text with control characters as a list of bytes.
		var text []byte
		value.ForEach(func(_, b gjson.Result) bool {
			text = append(text, byte(b.Uint()&0xff))
			return true
		})
		e.text, e.hasText = string(text), true
	}
}
