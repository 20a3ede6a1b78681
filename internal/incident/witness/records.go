package witness

import (
	"net/url"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// maxDetail bounds, in characters, a record that is kept as detail.
const maxDetail = 4096

// Records returns the evidence in one resource's log records.
func Records(group plog.ResourceLogs, keep Keep) *evidence.Batch {
	r := newReader(group.Resource(), keep)
	var record taggedRecord
	for _, scope := range group.ScopeLogs().All() {
		r.expected = scope.LogRecords().Len()
		for _, sent := range scope.LogRecords().All() {
			if sent.EventName() == attr.HeartbeatEvent {
				r.IsHeartbeat = true
				continue
			}
			record.load(sent)
			r.readRecord(&record)
		}
	}
	r.IsHeartbeat = r.IsHeartbeat && r.Records == 0
	// This evidence can wait in a queue, and must not keep the records' buffers alive.
	for i := range r.Pulses {
		p := &r.Pulses[i]
		copyTogether(&p.Line.Text, &p.Lease.Namespace, &p.Lease.Name, &p.Client.Program, &p.Client.Address, &p.Author)
	}
	return &r.Batch
}

func (r *reader) readRecord(record *taggedRecord) {
	r.Records++
	if record.file != r.File {
		r.File = strings.Clone(record.file)
	}
	if record.at == 0 {
		return
	}
	at := evidence.Instant(record.at.AsTime())
	if record.isEvent {
		r.Events++
		r.Stamped[evidence.InEvent].Cover(at)
		if record.user == evidence.LoopbackUser {
			r.Loopback.Cover(at)
		}
		if record.isServed {
			request := r.requestOf(record, evidence.AsRequestLog)
			r.readServed(&request, record)
			r.readEventError(record)
		}
		return
	}
	// A later part, or a line in no known format, can be the objects of an audit event.
	if record.part > 1 {
		return
	}

	r.Stamped[record.stamp()].Cover(at)
	r.IsOwnLog = r.IsOwnLog || record.hasSeverity
	switch {
	case record.hasSpan: // its spans tell of the request, and the record gives its line
		request := r.requestOf(record, evidence.AsPart)
		r.addRequest(&request, record)
	case record.isServed && r.Source.IsServer():
		r.ShowsSlow = true
		request := r.requestOf(record, evidence.AsRequestLog)
		r.readServed(&request, record)
	case record.errorType == attr.ErrorTimeout:
		r.readTimeout(record)
	case record.hasSeverity:
		r.readSign(record)
	default:
		r.readProblem(record, record.body, new(evidence.Sign))
	}
}

// requestOf returns a request whose fact is lent.
func (r *reader) requestOf(record *taggedRecord, seen evidence.Sights) evidence.Request {
	return evidence.Request{Fact: r.lentFact(record), Seen: seen, TraceID: record.traceID, SpanID: record.spanID}
}

// kept returns a copy that needs nothing of the record, so that the many requests which are not kept cost no allocation.
func kept(lent *evidence.Request, record *taggedRecord) *evidence.Request {
	request := new(*lent)
	record.keep(&request.Fact)
	request.IsProven = record.isFailed
	detach(request)
	request.Name = request.Method + " " + request.Resource()
	return request
}

func (r *reader) addRequest(lent *evidence.Request, record *taggedRecord) {
	request := kept(lent, record)
	r.addDetail(request, record)
	r.Requests = append(r.Requests, request)
}

func (r *reader) addDetail(request *evidence.Request, record *taggedRecord) {
	if !r.keep.Detail {
		return
	}
	line := request.Line
	if record.body != line.Text {
		line.Text = plaintext.Shorten(record.body, maxDetail)
	}
	request.Lines = []evidence.Line{line}
}

func (r *reader) readTimeout(record *taggedRecord) {
	request := r.requestOf(record, evidence.AsTimeoutLine)
	request.Failure, request.Abandoned = timedOut, true
	if record.hasAuditID {
		request.Seen, request.Timeout = evidence.AsAbortLine, timeoutOf(record.query)
	}
	if r.describe(&request, &record.tags) && isClientsWait(&request, record.path) {
		r.addRequest(&request, record)
	}
}

func timeoutOf(query string) time.Duration {
	for pair := range strings.SplitSeq(query, "&") {
		if value, found := strings.CutPrefix(pair, "timeout="); found {
			return parseTimeout(value)
		}
	}
	return evidence.NoTimeout
}

func parseTimeout(escaped string) time.Duration {
	value, _ := url.QueryUnescape(escaped) // what it cannot read is no duration either
	timeout, err := time.ParseDuration(value)
	if err != nil || timeout <= 0 || timeout > time.Hour {
		return evidence.NoTimeout
	}
	return timeout
}
