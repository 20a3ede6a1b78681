package cloudexport

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// shipped is a line, or a record, as a cloud stores it.
type shipped struct {
	server, text string
	at           time.Time
	id           int
}

// ship cuts a log of 2026 into lines, or into records if joined, with times cut to precision.
func ship(server, log string, precision time.Duration, joined bool) []shipped {
	var events []shipped
	var latest time.Time
	logtest.EachLine(func(line string, at time.Time) string {
		if record, ok := klog.ParseJSON(nil, line); ok {
			at = record.Time.UTC()
		}
		if at.After(latest) { // a shipper's clock does not go back as klog's can
			latest = at
		}
		if joined && len(events) > 0 && !klog.HasHeader(line) {
			events[len(events)-1].text += "\n" + line
		} else {
			events = append(events, shipped{server, line, latest.Truncate(precision), len(events)})
		}
		return ""
	})(log)
	return events
}

// mix puts the servers' events in order of time, and has them take turns within one timestamp.
func mix(servers ...[]shipped) []shipped {
	events := slices.Concat(servers...)
	slices.SortStableFunc(events, func(a, b shipped) int {
		if order := a.at.Compare(b.at); order != 0 {
			return order
		}
		return a.id - b.id
	})
	return events
}

func reversed(events []shipped) []shipped {
	events = slices.Clone(events)
	slices.Reverse(events)
	return events
}

func sortedByTime(events []shipped, direction int) []shipped {
	events = slices.Clone(events)
	slices.SortStableFunc(events, func(a, b shipped) int { return direction * a.at.Compare(b.at) })
	return events
}

var orders = map[string]func([]shipped) []shipped{
	"oldest first":                    slices.Clone[[]shipped],
	"newest first":                    reversed,
	"newest first, ties oldest first": func(e []shipped) []shipped { return sortedByTime(e, -1) },
	"oldest first, ties newest first": func(e []shipped) []shipped { return sortedByTime(reversed(e), 1) },
}

// exporter writes events as a cloud's tool does.
type exporter struct {
	precision time.Duration
	write     func([]shipped) string
	// source is what kube.log.source is for server "a".
	source string
}

var exporters = map[string]exporter{
	"filter-log-events":          {time.Millisecond, pages(cloudWatchEvent, `{"events":[%s],"searchedLogStreams":[],"nextToken":"]}"}`, true), "kube-apiserver-a"},
	"filter-log-events, compact": {time.Millisecond, pages(cloudWatchEvent, `{"nextToken":"x","events":[%s]}`, false), "kube-apiserver-a"},
	"tail":                       {time.Millisecond, eachEvent(tailLine), "kube-apiserver-a"},
	"insights":                   {time.Millisecond, insightsTable, "kube-apiserver-a"},
	"azure storage":              {time.Second, eachEvent(azureRecord(false)), "prod kube-apiserver-a"},
	"azure event hub":            {time.Second, pages(azureRecord(true), `{"records":[%s]}`, false), "prod kube-apiserver-a"},
	"gcloud":                     {time.Microsecond, pages(googleEntry, `[%s]`, true), "prod apiserver a"},
	"google sink":                {time.Microsecond, eachEvent(googleEntry), "prod apiserver a"},
	"logcli":                     {time.Second, eachEvent(lokiLine), "kube-apiserver-a"},
	"logcli jsonl":               {time.Microsecond, eachEvent(lokiObject), "kube-apiserver-a"},
}

func eachEvent(write func(shipped) string) func([]shipped) string {
	return func(events []shipped) string {
		var out strings.Builder
		for _, e := range events {
			out.WriteString(write(e) + "\n")
		}
		return out.String()
	}
}

func pages(write func(shipped) string, envelope string, pretty bool) func([]shipped) string {
	return func(events []shipped) string {
		var out bytes.Buffer
		for page := range slices.Chunk(events, 333) {
			list := strings.ReplaceAll(strings.TrimSpace(eachEvent(write)(page)), "\n", ",")
			text := fmt.Appendf(nil, envelope, list)
			if !pretty || json.Indent(&out, append(text, '\n'), "", "    ") != nil {
				out.Write(text)
			}
		}
		return out.String()
	}
}

func cloudWatchEvent(e shipped) string {
	return fmt.Sprintf(`{"logStreamName":"kube-apiserver-%s","timestamp":%d,"message":%s,"ingestionTime":1,"eventId":"%d"}`,
		e.server, e.at.UnixMilli(), logtest.JSON(e.text), e.id)
}

func tailLine(e shipped) string {
	return e.at.Format("2006-01-02T15:04:05.000000-07:00") + " kube-apiserver-" + e.server + " " + strings.TrimRight(e.text, " \n")
}

func insightsTable(events []shipped) string {
	rows := [][]string{{"@logStream", "@message", "@log", "@timestamp"}}
	for _, e := range events {
		rows = append(rows, []string{"kube-apiserver-" + e.server, e.text, "1:/aws/eks/prod/cluster", e.at.Format("2006-01-02 15:04:05.000")})
	}
	var out strings.Builder
	_ = csv.NewWriter(&out).WriteAll(rows) // a Builder does not fail
	return out.String()
}

func azureRecord(propertiesAsText bool) func(shipped) string {
	return func(e shipped) string {
		properties := fmt.Sprintf(`{"log":%s,"stream":"stderr","pod":"kube-apiserver-%s"}`, logtest.JSON(e.text+"\n"), e.server)
		if propertiesAsText {
			properties = logtest.JSON(properties)
		}
		return fmt.Sprintf(`{"category":"kube-apiserver","operationName":"Microsoft.ContainerService/managedClusters/diagnosticLogs/Read",`+
			`"properties":%s,"resourceId":"/SUBSCRIPTIONS/0/RESOURCEGROUPS/G/PROVIDERS/MICROSOFT.CONTAINERSERVICE/MANAGEDCLUSTERS/PROD","time":%q}`,
			properties, e.at.Format("2006-01-02T15:04:05.0000000Z"))
	}
}

func googleEntry(e shipped) string {
	members := `"severity":"ERROR","textPayload":` + logtest.JSON(e.text)
	if h, body, ok := klog.ParseHeader(e.text); ok {
		severity := map[byte]string{'I': "INFO", 'W': "WARNING", 'E': "ERROR", 'F': "CRITICAL"}[e.text[0]]
		members = fmt.Sprintf(`"jsonPayload":{"message":%s,"pid":"%d"},"severity":%q,"sourceLocation":{"file":%q,"line":"%d"}`,
			logtest.JSON(body), h.PID, severity, h.File, h.Line)
		// The agent takes the time from the header, so it lies before that of the record's later lines.
		e.at = time.Date(2026, h.Stamp.Month, h.Stamp.Day, 0, 0, 0, 0, time.UTC).Add(h.Stamp.Clock)
	}
	return fmt.Sprintf(`{"insertId":"%d",%s,"resource":{"labels":{"cluster_name":"prod","component_location":%q,"component_name":"apiserver"},`+
		`"type":"k8s_control_plane_component"},"timestamp":%q}`, e.id, members, e.server, e.at.Format(time.RFC3339Nano))
}

func level(e shipped) string {
	if klog.HasHeader(e.text) {
		return "info"
	}
	return "unknown"
}

func lokiLine(e shipped) string {
	labels := fmt.Sprintf(`{detected_level=%q, pod="kube-apiserver-%s", stream="stderr"}`, level(e), e.server)
	return fmt.Sprintf("%s %-70s %s", e.at.In(time.FixedZone("", -5*3600)).Format(time.RFC3339), labels, strings.TrimSpace(e.text))
}

func lokiObject(e shipped) string {
	return fmt.Sprintf(`{"labels":{"level":%q,"pod":"kube-apiserver-%s"},"line":%s,"timestamp":%q}`,
		level(e), e.server, logtest.JSON(e.text), e.at.Format(time.RFC3339Nano))
}

func detect(text string) *Format {
	return Detect([]byte(text[:min(len(text), 64<<10)]))
}

func readLines(tb testing.TB, export string, limit int) ([]frame.Line, error) {
	tb.Helper()
	format := detect(export)
	require.NotNil(tb, format, "not detected")
	var lines []frame.Line
	err := format.read(tb.Context(), strings.NewReader(export), limit, func(l frame.Line) { lines = append(lines, l) })
	return lines, err
}

func decodeLines(export string, lines []frame.Line) *logtest.Result {
	return logtest.Run{Feed: func(d *decode.Decoder, _ []byte) {
		for _, l := range lines {
			d.WriteLine(l)
		}
	}}.Decode(export)
}

func decodeExport(tb testing.TB, export string) *logtest.Result {
	tb.Helper()
	lines, err := readLines(tb, export, maxHeld)
	require.NoError(tb, err)
	return decodeLines(export, lines)
}
