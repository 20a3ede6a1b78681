package fromotlp

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// maxLine bounds, in characters, a line that is kept as detail.
const maxLine = 4096

// Records returns the evidence in one resource's log records.
func Records(group plog.ResourceLogs, detail bool) *incident.Evidence {
	r := newReader(group.Resource(), detail)
	for _, scope := range group.ScopeLogs().All() {
		for _, record := range scope.LogRecords().All() {
			if record.Timestamp() != 0 {
				r.readRecord(record)
			}
		}
	}
	return &r.Evidence
}

func (r *reader) readRecord(record plog.LogRecord) {
	r.Covered.Cover(incident.Instant(record.Timestamp().AsTime()))
	if version, ok := strings.CutPrefix(record.Body().Str(), "Version: "); ok {
		r.Minor = max(r.Minor, minorOf(version))
	}

	attrs := record.Attributes()
	_, isBlock := attrs.Get(attr.TraceItem)
	latency, isServed := attrs.Get(attr.RequestDurationMS)
	_, isEvent := attrs.Get(attr.AuditStage)
	_, isPart := attrs.Get(attr.LogPart)
	switch {
	case isEvent:
		r.ShowsSlow = true
	case isBlock && r.detail:
		r.addRequest(requestOf(record, incident.AsPart), record)
	case isBlock: // its spans tell it better
	case isServed:
		r.readServed(record, time.Duration(latency.Double()*float64(time.Millisecond)))
	case text(attrs, attr.ErrorType) == attr.ErrorTimeout:
		r.readTimeout(record)
	case !isPart && record.SeverityNumber() != plog.SeverityNumberUnspecified: // the rest can be an audit event's objects
		r.readSign(record)
	}
}

func factOf(record plog.LogRecord) incident.Fact {
	return incident.Fact{Period: incident.Instant(record.Timestamp().AsTime()), ID: factID(record.Body().Str(), record.Timestamp(), record.SpanID())}
}

func requestOf(record plog.LogRecord, seen incident.Witness) *incident.Request {
	return &incident.Request{Fact: factOf(record), Seen: seen, TraceID: record.TraceID(), SpanID: record.SpanID()}
}

func (r *reader) addRequest(request *incident.Request, record plog.LogRecord) {
	request.Name = request.Method + " " + request.Resource()
	if r.detail {
		request.Lines = []string{plaintext.Shorten(record.Body().Str(), maxLine)}
	}
	r.Requests = append(r.Requests, request)
}

// readServed keeps a line of the request log if it is slow, failed or about a lease. A probe is none of a client's requests.
func (r *reader) readServed(record plog.LogRecord, latency time.Duration) {
	r.ShowsSlow = true
	attrs := record.Attributes()
	request := requestOf(record, incident.AsRequestLog)
	status, answered := attrs.Get(attr.HTTPResponseStatusCode)
	if !answered || !r.describe(request, attrs) || request.Target.Resource == "" {
		return
	}
	request.Start = request.End.Add(-latency)
	request.Timeout = timeoutOf(text(attrs, attr.URLQuery))
	if code := int(status.Int()); code == http.StatusTooManyRequests || code >= http.StatusInternalServerError {
		request.Failure = "HTTP " + strconv.Itoa(code)
	}
	if request.IsSlow() || request.Failure != "" || request.Target.IsLease() {
		r.addRequest(request, record)
	}
}

func (r *reader) readTimeout(record plog.LogRecord) {
	attrs := record.Attributes()
	request := requestOf(record, incident.AsTimeoutLine)
	request.Failure = timedOut
	if _, isAbort := attrs.Get(attr.AuditID); isAbort {
		request.Seen, request.Timeout = incident.AsAbortLine, timeoutOf(text(attrs, attr.URLQuery))
	}
	if r.describe(request, attrs) {
		r.addRequest(request, record)
	}
}

func timeoutOf(query string) time.Duration {
	values, _ := url.ParseQuery(query) // the pairs that it could read are enough
	timeout, err := time.ParseDuration(values.Get("timeout"))
	if err != nil || timeout <= 0 || timeout > time.Hour {
		return incident.NoTimeout
	}
	return timeout
}
