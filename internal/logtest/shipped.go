package logtest

import (
	"regexp"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// Lines returns the log's lines without their line breaks.
func Lines(log string) []string {
	return strings.Split(strings.TrimSuffix(log, "\n"), "\n")
}

var recordStart = regexp.MustCompile(`\n([IWEF]\d{4} |\{")`)

// WholeRecords returns the log's records, each with all its lines.
func WholeRecords(log string) []string {
	return strings.Split(recordStart.ReplaceAllString(strings.TrimSuffix(log, "\n"), "\x00$1"), "\x00")
}

// Shipper makes the requests that an agent would send for one server's log of 2026.
type Shipper struct {
	Host string
	at   time.Time
}

// Ship returns one request, with a record for each body. Its time is just after that in the latest header.
func (s *Shipper) Ship(bodies ...string) plog.Logs {
	logs := plog.NewLogs()
	group := logs.ResourceLogs().AppendEmpty()
	group.Resource().Attributes().PutStr("host.name", s.Host)
	records := group.ScopeLogs().AppendEmpty().LogRecords()
	for _, body := range bodies {
		if h, _, ok := klog.ParseHeader(body[max(klog.IndexHeader(body), 0):]); ok {
			s.at = stampIn2026(h.Stamp)
		}
		record := records.AppendEmpty()
		record.Body().SetStr(body)
		if !s.at.IsZero() {
			s.at = s.at.Add(time.Nanosecond)
			record.SetTimestamp(pcommon.NewTimestampFromTime(s.at))
		}
	}
	return logs
}
