package witness

import (
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

var (
	totalLatency                    = attr.Latency("total")
	latencyPrefix, latencySuffix, _ = strings.Cut(attr.LatencyMS, "NAME")
)

func (r *reader) readAuditSpan(request *evidence.Request, span ptrace.Span) {
	t := tagsOf(span.Attributes())
	r.Stamped[evidence.InEvent].Cover(evidence.Instant(request.End))
	if !r.describe(request, &t) || !isClientsWait(request, t.path) {
		return
	}
	request.Seen, request.Timeout = evidence.AsAuditEvent, timeoutOf(t.query)
	request.Name, request.SpanID, request.Failure = span.Name(), span.SpanID(), span.Status().Message()
	if r.keep.Detail {
		request.Totals = Totals(span.Attributes())
	}
	r.addAudited(request, &t)
}

// addSavedEvent adds at once what the event's span and its record would show together.
func (r *reader) addSavedEvent(lent *evidence.Request, record *taggedRecord) {
	request, event := new(*lent), record.event
	request.Period = evidence.Period{Start: event.Received, End: event.Received.Add(event.Duration())}
	request.ID, request.Line.Text = factID("", 0, record.spanID), strings.Clone(request.Line.Text)
	request.Seen = evidence.AsAuditEvent | evidence.AsPart
	request.Name, request.Failure = telemetry.EventName(event), telemetry.EventFailure(event)
	request.IsProven = request.Failure != ""
	r.addDetail(request, record)
	if r.keep.Detail {
		for key, millis := range telemetry.Latencies(event) {
			request.Totals = appendTotal(request.Totals, key, millis)
		}
	}
	r.addAudited(request, &record.tags)
}

// addAudited adds a request with what only its audit event says: where its time went.
func (r *reader) addAudited(request *evidence.Request, t *tags) {
	detach(request)
	request.Stamp, request.Abandoned = evidence.InEvent, ranOut(request.Failure)
	request.Webhook = strings.Clone(t.webhook)
	// A call also fails when the request's time has run out elsewhere, or its client has left.
	hadTime := !request.IsSlow() && !wasUnsent(request) && !strings.Contains(request.Failure, ": context ")
	request.WebhookDown = t.errorType == attr.ErrorWebhookFailed && hadTime
	phase := t.phase
	// With no annotations, a write whose webhook failed is taken to have waited for that.
	if !t.isAnnotated && request.Webhook != "" && request.IsSlow() {
		phase = attr.PhaseAdmission
	}
	switch phase {
	case attr.PhaseAdmission:
		request.AuditedInWebhooks = request.Duration()
	case attr.PhaseQueue:
		request.InQueue = request.Duration()
	case attr.PhaseStorage:
		request.InStorage = request.Duration()
	case attr.PhaseResponse:
		request.InResponse = request.Duration()
	}
	r.Requests = append(r.Requests, request)
}

// Totals returns an audit span's latencies, without the one that is the whole request's.
func Totals(attrs pcommon.Map) (totals []evidence.Total) {
	for key, millis := range attrs.All() {
		totals = appendTotal(totals, key, millis.Double())
	}
	return totals
}

func appendTotal(totals []evidence.Total, key string, millis float64) []evidence.Total {
	name, isLatency := strings.CutPrefix(key, latencyPrefix)
	if !isLatency || key == totalLatency {
		return totals
	}
	length := time.Duration(millis * float64(time.Millisecond))
	return append(totals, evidence.Total{Name: strings.TrimSuffix(name, latencySuffix), Length: length})
}
