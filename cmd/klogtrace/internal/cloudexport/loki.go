package cloudexport

import (
	"cmp"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
)

// lokiShape is "TIME {LABELS} LINE", as logcli prints by default.
var lokiShape = textShape{name: "logcli output", cut: cutLoki}

// lokiUnlabelledShape is the same with --no-labels. Oldest first, that is an ordinary log.
var lokiUnlabelledShape = textShape{
	name:    "logcli output",
	cut:     cutLokiUnlabelled,
	confirm: func(events []event) bool { return holdsBareLog(events) && runsNewestFirst(events) },
}

// lokiJSONShape is logcli's --output=jsonl, and the JSON that Grafana's Explore downloads, whose time is in nanoseconds.
var lokiJSONShape = jsonShape{
	name: "logcli JSON lines",
	matches: func(object gjson.Result, _ bool) bool {
		return object.Get("line").Type == gjson.String && hasAny(object, "labels", "timestamp") &&
			hasOnly(object, "labels", "line", "timestamp", "fields", "date")
	},
	read: func(object gjson.Result) (event, bool) {
		var labels lokiLabels
		object.Get("[labels,fields].0").ForEach(func(name, value gjson.Result) bool {
			labels.set(name.Str, value.Str)
			return true
		})
		line, stamp := object.Get("line"), object.Get("timestamp").Str
		return event{writer: labels.writer(), time: cmp.Or(fromNanos(stamp), parseTime(stamp)), text: line.Str}, line.Type == gjson.String
	},
}

// detectLokiRaw finds logcli's --output=raw, which differs from the log itself only in running newest first.
func detectLokiRaw(sample string) *Format {
	if runsNewestFirst(sampleEvents(parseLokiRaw, sample)) {
		return &Format{Name: "newest-first log", Undated: true, parse: parseLokiRaw}
	}
	return nil
}

// parseLokiRaw takes each line for an event, unless it follows its block's header: then the shipper had joined them.
func parseLokiRaw(r io.Reader, c *collector) error {
	return parseLines(r, c, func(line, opening string) (event, bool) {
		marker := traceblock.Marker(line)
		if marker == "" || traceblock.Opens(line, marker) {
			return event{text: line}, true
		}
		return event{text: line}, blockLineOf(opening) != blockLine{marker, blockHeader}
	})
}

func cutLoki(line string) (event, bool) {
	stamp, rest, _ := strings.Cut(line, " ")
	rest, ok := strings.CutPrefix(rest, "{")
	if !ok {
		return event{}, false
	}
	var labels lokiLabels
	for !strings.HasPrefix(rest, "}") {
		name, quoted, _ := strings.Cut(rest, "=")
		value, after, ok := klog.CutQuoted(quoted)
		if !ok || strings.ContainsAny(name, `" `) {
			return event{}, false
		}
		labels.set(name, value)
		rest = strings.TrimLeft(after, ", ")
	}
	// logcli pads the labels, and trims the line.
	e := event{writer: labels.writer(), time: parseTime(stamp), text: strings.TrimLeft(rest[len("}"):], " ")}
	return e, !e.time.IsZero()
}

func cutLokiUnlabelled(line string) (event, bool) {
	stamp, text, _ := strings.Cut(line, " ")
	if len(stamp) != len("2006-01-02T15:04:05Z") && len(stamp) != len("2006-01-02T15:04:05+07:00") || strings.Contains(stamp, ".") {
		return event{}, false
	}
	e := event{time: parseTime(stamp), text: text}
	return e, !e.time.IsZero()
}

// lokiLabels are the labels known to name a writer. Any other may change from line to line, which would break blocks.
type lokiLabels struct {
	cluster, pod, container, host, instance, unit, job, file string
}

func (l *lokiLabels) set(name, value string) {
	var field *string
	switch name {
	case "cluster", "cluster_name", "k8s_cluster_name":
		field = &l.cluster
	case "pod", "pod_name", "k8s_pod_name", "kubernetes_pod_name":
		field = &l.pod
	case "container", "container_name", "k8s_container_name":
		field = &l.container
	case "node", "node_name", "k8s_node_name", "host", "hostname", "host_name":
		field = &l.host
	case "instance", "service_instance_id":
		field = &l.instance
	case "unit":
		field = &l.unit
	case "job":
		field = &l.job
	case "filename":
		field = &l.file
	default:
		return
	}
	*field = max(*field, value) // the same choice in whatever order synonyms come
}

func (l *lokiLabels) writer() writer {
	return writer{
		source: joinNames(l.cluster, cmp.Or(l.pod, l.host, l.instance, l.file, l.job)),
		stream: joinNames(l.container, l.unit),
	}
}
