package fromotlp

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// Attributes that Cite adds. They are for this package alone, and never leave the process.
const lineNumber, lineEscaped = "klogtrace.line", "klogtrace.escaped"

// Cite fills a record of a saved log so that a claim can give its place in the file.
func Cite(record plog.LogRecord, e *decode.Entry, file string) {
	telemetry.FillRecord(record, e, file)
	record.Attributes().PutInt(lineNumber, int64(e.Origin)) //nolint:gosec // a count of lines
	if e.Escaped {
		record.Attributes().PutBool(lineEscaped, true)
	}
}

// maxDetail and maxQuote bound, in characters, a record that is kept as detail, and a line that is cited.
const maxDetail, maxQuote = 4096, 1500

// Records returns the evidence in one resource's log records.
func Records(group plog.ResourceLogs, keep Keep) *incident.Evidence {
	r := newReader(group.Resource(), keep)
	for _, scope := range group.ScopeLogs().All() {
		r.Records += scope.LogRecords().Len()
		for _, record := range scope.LogRecords().All() {
			if record.Timestamp() != 0 {
				r.readRecord(record)
			}
		}
	}
	return &r.Evidence
}

func (r *reader) readRecord(record plog.LogRecord) {
	attrs, at := record.Attributes(), incident.Instant(record.Timestamp().AsTime())
	millis, isServed := attrs.Get(attr.RequestDurationMS)
	var latency time.Duration
	if isServed {
		latency = time.Duration(millis.Double() * float64(time.Millisecond))
	}
	if _, isEvent := attrs.Get(attr.AuditStage); isEvent {
		r.Events++
		r.Audited.Cover(at)
		if isServed {
			r.readServed(record, latency, true)
			r.readEventError(record)
		}
		return
	}
	// A later part, or a line in no known format, can be the objects of an audit event.
	part, isPart := attrs.Get(attr.LogPart)
	if isPart && part.Int() > 1 {
		return
	}

	r.Logged.Cover(at)
	_, isBlock := attrs.Get(attr.TraceItem)
	switch {
	case isBlock: // its spans tell of the request, and the record gives its line
		r.addRequest(requestOf(record, incident.AsPart), record)
	case isServed && r.Source.IsServer():
		r.ShowsSlow = true
		r.readServed(record, latency, false)
	case text(attrs, attr.ErrorType) == attr.ErrorTimeout:
		r.readTimeout(record)
	case record.SeverityNumber() != plog.SeverityNumberUnspecified:
		r.readSign(record)
	}
}

func factOf(record plog.LogRecord) incident.Fact {
	attrs, at := record.Attributes(), record.Timestamp().AsTime()
	line := incident.Line{File: text(attrs, attr.LogFileName), Time: at, Severity: record.SeverityText(), Text: quote(record)}
	if number, ok := attrs.Get(lineNumber); ok {
		line.Number = int(number.Int())
	}
	return incident.Fact{Period: incident.Instant(at), ID: factID(record.Body().Str(), record.Timestamp(), record.SpanID()), Line: line}
}

// safeText returns the record's body, without the objects of an audit event.
func safeText(record plog.LogRecord) string {
	if _, isEvent := record.Attributes().Get(attr.AuditStage); isEvent {
		return audit.WithoutObjects(record.Body().Str())
	}
	return record.Body().Str()
}

// quote returns text that a search of the record's file finds.
func quote(record plog.LogRecord) string {
	line, _, _ := strings.Cut(safeText(record), "\n")
	if _, escaped := record.Attributes().Get(lineEscaped); escaped {
		var longest string
		for run := range strings.FieldsFuncSeq(line, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&`, r) }) {
			if len(run) > len(longest) {
				longest = run
			}
		}
		line = cmp.Or(longest, line)
	}
	return strings.TrimSuffix(plaintext.Shorten(line, maxQuote), "…")
}

func requestOf(record plog.LogRecord, seen incident.Witness) *incident.Request {
	return &incident.Request{Fact: factOf(record), Seen: seen, TraceID: record.TraceID(), SpanID: record.SpanID()}
}

func (r *reader) addRequest(request *incident.Request, record plog.LogRecord) {
	request.Name = request.Method + " " + request.Resource()
	if r.keep.Detail {
		line := request.Line
		line.Text = plaintext.Shorten(safeText(record), maxDetail)
		request.Lines = []incident.Line{line}
	}
	r.Requests = append(r.Requests, request)
}

func (r *reader) readTimeout(record plog.LogRecord) {
	attrs := record.Attributes()
	request := requestOf(record, incident.AsTimeoutLine)
	request.Failure, request.Abandoned = timedOut, true
	if _, isAbort := attrs.Get(attr.AuditID); isAbort {
		request.Seen, request.Timeout = incident.AsAbortLine, timeoutOf(text(attrs, attr.URLQuery))
	}
	path := text(attrs, attr.URLPath)
	if r.describe(request, attrs) && isClientsWait(request, path) {
		r.addRequest(request, record)
	}
}

func timeoutOf(query string) time.Duration {
	if !strings.Contains(query, "timeout=") {
		return incident.NoTimeout
	}
	values, _ := url.ParseQuery(query) // the pairs that it could read are enough
	timeout, err := time.ParseDuration(values.Get("timeout"))
	if err != nil || timeout <= 0 || timeout > time.Hour {
		return incident.NoTimeout
	}
	return timeout
}
