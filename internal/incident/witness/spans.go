package witness

import (
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

const timedOut = "timed out"

// Spans returns the evidence in one resource's spans. Spans that are not ours give none.
func Spans(group ptrace.ResourceSpans, keep Keep) *evidence.Batch {
	r := newReader(group.Resource(), keep)
	for _, scope := range group.ScopeSpans().All() {
		for _, span := range scope.Spans().All() {
			if item := text(span.Attributes(), attr.TraceItem); item != "" {
				r.readSpan(span, item)
			}
		}
	}
	return &r.Batch
}

func (r *reader) readSpan(span ptrace.Span, item string) {
	attrs := span.Attributes()
	period := evidence.Period{Start: span.StartTimestamp().AsTime(), End: span.EndTimestamp().AsTime()}
	request := &evidence.Request{Fact: evidence.Fact{Period: period, ID: factID("", 0, span.SpanID())}, Seen: evidence.AsPart, TraceID: span.TraceID()}
	if item == attr.ItemAudit {
		r.readAuditSpan(request, span)
		return
	}
	request.Stamp = evidence.InBlock
	r.Stamped[request.Stamp].Cover(evidence.Instant(period.End))
	r.IsOwnLog = true

	spend(request, attrs, period.Duration())
	if request.Webhook != "" {
		slow := evidence.Fact{Period: period, ID: factID("call", 0, span.SpanID()), Stamp: request.Stamp}
		r.Signs = append(r.Signs, &evidence.Sign{Fact: slow, Kind: evidence.WebhookSlow, Name: request.Webhook})
	}
	for _, event := range span.Events().All() {
		if millis, ok := event.Attributes().Get(attr.TraceDurationMS); ok {
			request.HasSteps = true
			spend(request, event.Attributes(), time.Duration(millis.Int())*time.Millisecond)
		}
	}

	switch item {
	case attr.ItemRoot:
		if !r.readRoot(request, span) {
			return
		}
	case attr.ItemTimeout:
		request.Failure, request.Abandoned = timedOut, true
	default:
		request.HasSteps = true
	}
	if r.keep.Detail && request.Seen < evidence.AsBlock {
		request.Spans = []evidence.Span{{Period: period, Name: strings.Clone(span.Name()), Failure: strings.Clone(span.Status().Message()), ID: span.SpanID(), Parent: span.ParentSpanID()}}
	}
	r.Requests = append(r.Requests, request)
}

// readRoot reports false for a root that keeps no client waiting: a stream, or a loop inside the process.
func (r *reader) readRoot(request *evidence.Request, root ptrace.Span) bool {
	attrs := root.Attributes()
	request.Name, request.SpanID, request.Failure = root.Name(), root.SpanID(), root.Status().Message()
	request.Abandoned = ranOut(request.Failure)
	switch {
	case root.Kind() == ptrace.SpanKindServer:
		r.ShowsSlow = true
		request.Seen, request.Flat = evidence.AsBlock, text(attrs, attr.RequestVerb) == ""
		isAwaited := r.describe(request, new(tagsOf(attrs)))
		detach(request)
		return isAwaited
	case text(attrs, attr.DBSystemName) != "":
		r.ShowsSlow = true
		request.Seen = evidence.AsStorageCall
		request.Target, _ = apipath.ParseKey(text(attrs, attr.StorageKey), strings.HasPrefix(request.Name, "List"))
	case request.Webhook != "":
		request.Seen = evidence.AsWebhookCall
		_, request.Target.Resource, _ = strings.Cut(text(attrs, "resource"), "Resource=")
	default:
		return false
	}
	detach(request)
	return true
}

// ranOut reports whether a failure says only that the request's time was up, or that its client had left.
func ranOut(failure string) bool {
	return strings.HasPrefix(failure, "context ") || strings.HasPrefix(failure, "Timeout: ") || strings.HasSuffix(failure, "abort Handler")
}

// spend books a span's or a step's length to its phase.
func spend(request *evidence.Request, attrs pcommon.Map, length time.Duration) {
	webhook, phase := text(attrs, attr.WebhookName), text(attrs, attr.TracePhase)
	switch {
	case webhook != "":
		request.Webhook, request.LongestCall, request.InWebhooks = webhook, length, length
	case phase == attr.PhaseStorage:
		request.InStorage = max(request.InStorage, length)
	case phase == attr.PhaseResponse:
		request.InResponse = max(request.InResponse, length)
	}
}
