package cloudexport

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
	"github.com/klogtrace/klogtrace/internal/format/unwrap"
)

// googleShape is Cloud Logging's LogEntry, from "gcloud logging read" or a sink.
var googleShape = jsonShape{
	name:      "Google Cloud Logging JSON",
	twoClocks: true,
	matches: func(object gjson.Result, _ bool) bool {
		return hasAny(object, "jsonPayload", "textPayload", "protoPayload") &&
			hasAny(object, "insertId", "logName", "resource", "timestamp")
	},
	read: readGoogle,
}

func readGoogle(entry gjson.Result) (event, bool) {
	e := event{
		writer: writer{source: googleSource(entry)},
		time:   parseTime(entry.Get("timestamp").Str),
		id:     entry.Get("insertId").Str,
	}
	payload := entry.Get("jsonPayload")
	message := payload.Get("message")
	if !payload.Exists() {
		message = entry.Get("textPayload")
	}
	header := googleHeader(entry, payload, e.time)
	switch {
	case message.Type != gjson.String && !payload.Exists():
		e.text = textOf(entry) // an audit entry
		return e, hasAny(entry, "protoPayload", "logName", "insertId")
	case message.Type != gjson.String:
		e.text = textOf(payload)
	case header != "" && startsRecord(message.Str):
		e.text = header + message.Str
	case unwrap.IsPayload(message.Str), !payload.Exists(), hasOnly(payload, "message", "pid"):
		e.text = message.Str
	default:
		e.text = textOf(payload) // another program's fields
	}
	return e, true
}

func googleSource(entry gjson.Result) string {
	labels := entry.Get("resource.labels")
	label := func(name string) string { return labels.Get(name).Str }
	if pod := label("pod_name"); pod != "" {
		return joinNames(label("cluster_name"), pod, label("container_name"))
	}
	machine := cmp.Or(
		entry.Get(`labels.compute\.googleapis\.com/resource_name`).Str, label("node_name"), label("instance_id"))
	return joinNames(label("cluster_name"), label("component_name"), label("component_location"), machine)
}

// googleHeader puts together the klog header that the logging agent took apart. It returns "" for an entry
// with no source location: that line had no header, and its severity says only that it came on stderr.
func googleHeader(entry, payload gjson.Result, at time.Time) string {
	location := entry.Get("sourceLocation")
	if !location.Exists() || at.IsZero() {
		return ""
	}
	header := fmt.Sprintf("%c%s %7d %s:%d] ", severityLetter(entry.Get("severity").Str), at.Format("0102 15:04:05.000000"),
		payload.Get("pid").Uint(), location.Get("file").Str, location.Get("line").Uint())
	if !klog.HasHeader(header) {
		return ""
	}
	return header
}

func severityLetter(severity string) byte {
	switch severity {
	case "WARNING":
		return 'W'
	case "ERROR":
		return 'E'
	case "CRITICAL", "ALERT", "EMERGENCY":
		return 'F'
	default:
		return 'I'
	}
}

// startsRecord reports whether a header belongs before message.
func startsRecord(message string) bool {
	if marker := traceblock.Marker(message); marker != "" {
		return traceblock.Opens(message, marker)
	}
	return !klog.HasHeader(message)
}
