package fromotlp

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// maxDetail and maxQuote bound, in characters, a record that is kept as detail, and a line that is cited.
const maxDetail, maxQuote = 4096, 1500

// Records returns the evidence in one resource's log records.
func Records(group plog.ResourceLogs, keep Keep) *incident.Evidence {
	r := newReader(group.Resource(), keep)
	for _, scope := range group.ScopeLogs().All() {
		r.expected = scope.LogRecords().Len()
		for _, record := range scope.LogRecords().All() {
			r.readRecord(&taggedRecord{record, tagsOf(record.Attributes())})
		}
	}
	return &r.Evidence
}

// taggedRecord is a log record whose tags have been read.
type taggedRecord struct {
	plog.LogRecord
	tags
}

func (r *reader) readRecord(record *taggedRecord) {
	r.Records++
	if record.Timestamp() == 0 {
		return
	}
	at := incident.Instant(record.Timestamp().AsTime())
	if record.isEvent {
		r.Events++
		r.Audited.Cover(at)
		if record.isServed {
			fact := r.factOf(record)
			r.readServed(record, fact)
			r.readEventError(record, fact)
		}
		return
	}
	// A later part, or a line in no known format, can be the objects of an audit event.
	if record.part > 1 {
		return
	}

	r.Logged.Cover(at)
	switch {
	case record.hasSpan: // its spans tell of the request, and the record gives its line
		request := requestOf(record, r.factOf(record), incident.AsPart)
		r.addRequest(request, record)
	case record.isServed && r.Source.IsServer():
		r.ShowsSlow = true
		r.readServed(record, r.factOf(record))
	case record.errorType == attr.ErrorTimeout:
		r.readTimeout(record)
	case record.SeverityNumber() != plog.SeverityNumberUnspecified:
		r.readSign(record)
	}
}

func (r *reader) factOf(record *taggedRecord) incident.Fact {
	if record.file != r.file {
		r.file = strings.Clone(record.file)
	}
	at := record.Timestamp().AsTime()
	line := incident.Line{File: r.file, Number: record.line, Time: at, Severity: record.SeverityText(), Text: record.quote()}
	return incident.Fact{Period: incident.Instant(at), ID: factID(record.Body().Str(), record.Timestamp(), record.SpanID()), Line: line}
}

// safeText returns the record's body, without the objects of an audit event.
func (record *taggedRecord) safeText() string {
	if record.isEvent {
		return audit.WithoutObjects(record.Body().Str())
	}
	return record.Body().Str()
}

// quote returns text that a search of the record's file finds.
func (record *taggedRecord) quote() string {
	line, _, _ := strings.Cut(record.safeText(), "\n")
	if record.isEscaped {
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

func requestOf(record *taggedRecord, fact incident.Fact, seen incident.Witness) incident.Request {
	return incident.Request{Fact: fact, Seen: seen, TraceID: record.TraceID(), SpanID: record.SpanID()}
}

// addRequest takes a copy, so that the many requests which are not kept cost no allocation.
func (r *reader) addRequest(request incident.Request, record *taggedRecord) {
	detach(&request)
	request.Name = request.Method + " " + request.Resource()
	if r.keep.Detail {
		line := request.Line
		line.Text = plaintext.Shorten(record.safeText(), maxDetail)
		request.Lines = []incident.Line{line}
	}
	r.Requests = append(r.Requests, &request)
}

func (r *reader) readTimeout(record *taggedRecord) {
	request := requestOf(record, r.factOf(record), incident.AsTimeoutLine)
	request.Failure, request.Abandoned = timedOut, true
	if record.hasAuditID {
		request.Seen, request.Timeout = incident.AsAbortLine, timeoutOf(record.query)
	}
	if r.describe(&request, &record.tags) && isClientsWait(&request, record.path) {
		r.addRequest(request, record)
	}
}

func timeoutOf(query string) time.Duration {
	if !strings.Contains(query, "timeout=") {
		return incident.NoTimeout
	}
	value, isFirst := strings.CutPrefix(query, "timeout=")
	if !isFirst || strings.ContainsAny(value, "&;%+") { // most often it stands alone
		values, _ := url.ParseQuery(query) // the pairs that it could read are enough
		value = values.Get("timeout")
	}
	timeout, err := time.ParseDuration(value)
	if err != nil || timeout <= 0 || timeout > time.Hour {
		return incident.NoTimeout
	}
	return timeout
}
