package stall

import (
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

const (
	maxDetailLines = 6
	maxDetailText  = 4 << 10
)

// AddLogs takes the records of the receiver or the klog connector. Few of them matter.
func (a *Analyzer) AddLogs(logs plog.Logs, now time.Time) {
	for _, resource := range logs.ResourceLogs().All() {
		s := a.server(resource.Resource(), now)
		held := s.held()
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				if record.Timestamp() != 0 && (record.SeverityNumber() >= plog.SeverityNumberWarn || a.options.KeepDetail && !record.SpanID().IsEmpty()) {
					a.addRecord(s, record, now)
				}
			}
		}
		a.held += s.held() - held
	}
}

func (a *Analyzer) addRecord(s *Server, record plog.LogRecord, now time.Time) {
	attrs, body, at := record.Attributes(), record.Body().Str(), record.Timestamp().AsTime()
	errorType := text(attrs, attr.ErrorType)
	blamesStorage := text(attrs, "logger") == "etcd-client" || strings.Contains(body, "etcdserver: ")
	if errorType == "" && !blamesStorage && record.SpanID().IsEmpty() || !a.seen.add(item{server: s.Key, what: body, at: at.UnixNano()}) {
		return
	}
	if r := s.owners[record.SpanID()]; r != nil {
		r.addLine(body)
	}

	switch webhook := text(attrs, attr.WebhookName); {
	case text(attrs, attr.TraceItem) != "": // a block, which its spans tell better
	case errorType == telemetry.ErrorTimeout:
		// The line that has an audit id repeats the one that has none.
		if text(attrs, attr.AuditID) == "" {
			a.addTimeout(s, record, now)
		}
	case webhook != "":
		event := WebhookEvent{Name: strings.Clone(webhook), Failed: errorType == telemetry.ErrorWebhookFailed, Text: body}
		if event.Rejected = !event.Failed; event.Failed {
			s.evidence = append(s.evidence, evidence{at: at, arrived: now, webhook: event.Name})
		}
		if a.options.Webhook != nil {
			a.options.Webhook(event)
		}
	case blamesStorage:
		s.evidence = append(s.evidence, evidence{at: at, arrived: now})
	}
}

// addTimeout marks the line's request, or if its block has not come, makes an estimate of it.
func (a *Analyzer) addTimeout(s *Server, record plog.LogRecord, now time.Time) {
	root, mark := record.SpanID(), child{timeout: true, arrived: now}
	if r := s.owners[root]; r != nil {
		s.attach(root, mark)
		a.countFailure(s, r)
		return
	}
	target, _ := apipath.ParseURL(strings.Clone(text(record.Attributes(), attr.URLPath)))
	if isStream(target, "") || !root.IsEmpty() && a.seen.has(item{server: s.Key, id: root}) {
		return
	}
	r := &Request{
		TraceID: record.TraceID(), SpanID: root, Target: target, End: record.Timestamp().AsTime(),
		Failure: timedOut, Estimated: true, arrived: now,
	}
	r.Name = text(record.Attributes(), attr.HTTPRequestMethod) + " " + r.Resource()
	r.Start = r.End.Add(-a.options.Deadlines.requestTimeout(target))
	if a.options.KeepDetail {
		r.Detail = &Detail{}
		r.addLine(record.Body().Str())
	}
	s.requests = append(s.requests, r)
	if mark.estimate = r; !root.IsEmpty() {
		s.attach(root, mark)
	}
	a.countFailure(s, r)
}

func (r *Request) addLine(body string) {
	if r.Detail == nil || len(r.Detail.Lines) >= maxDetailLines {
		return
	}
	if len(body) > maxDetailText {
		body = strings.ToValidUTF8(body[:maxDetailText], "") + " […]"
	}
	r.Detail.Lines = append(r.Detail.Lines, strings.Clone(body))
}
