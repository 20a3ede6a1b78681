package stall

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/format/traceblock"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

const (
	// longestRequest is the server's own deadline, and a little. What runs longer is a stream.
	longestRequest = 65 * time.Second
	maxDetailSpans = 64
	timedOut       = "timed out"
)

// child is a span below a root, or a step that came as an event.
type child struct {
	DetailSpan
	phase, webhook string
	timeout        bool
	// estimate stands for the request while its block has not come.
	estimate *Request
	arrived  time.Time
}

// AddTraces takes the spans of the receiver or the klog connector, and ignores all others.
func (a *Analyzer) AddTraces(traces ptrace.Traces, now time.Time) {
	for _, resource := range traces.ResourceSpans().All() {
		s := a.server(resource.Resource(), now)
		held, known := s.held(), len(s.requests)
		var timeouts []pcommon.SpanID
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				kind := text(span.Attributes(), attr.TraceItem)
				if kind == "" || !a.seen.add(item{server: s.Key, id: span.SpanID()}) {
					continue
				}
				a.addSpan(s, span, kind, now)
				if kind == telemetry.ItemTimeout {
					timeouts = append(timeouts, span.ParentSpanID())
				}
			}
		}
		a.held += s.held() - held

		// Only now are the phases of the new requests known.
		for _, r := range s.requests[known:] {
			if r.kind == apiRequest && a.options.Slow != nil {
				a.options.Slow(s, r)
			}
			a.countFailure(s, r)
		}
		for _, root := range timeouts {
			a.countFailure(s, s.owners[root])
		}
	}
}

func (a *Analyzer) countFailure(s *Server, r *Request) {
	if r == nil || r.Failure == "" || r.kind != apiRequest || a.options.Failed == nil {
		return
	}
	if r.SpanID.IsEmpty() || a.seen.add(item{server: s.Key, what: "failure", id: r.SpanID}) {
		a.options.Failed(s, r)
	}
}

func (a *Analyzer) addSpan(s *Server, span ptrace.Span, kind string, now time.Time) {
	attrs := span.Attributes()
	c := child{
		DetailSpan: DetailSpan{
			Name: span.Name(), Start: span.StartTimestamp().AsTime(), End: span.EndTimestamp().AsTime(),
			Failure: span.Status().Message(), id: span.SpanID(),
		},
		phase: text(attrs, attr.TracePhase), webhook: text(attrs, attr.WebhookName),
		timeout: kind == telemetry.ItemTimeout, arrived: now,
	}
	if c.webhook != "" && a.options.Webhook != nil {
		a.options.Webhook(WebhookEvent{Name: c.webhook, Duration: c.End.Sub(c.Start)})
	}

	if kind != telemetry.ItemRoot {
		s.attach(span.ParentSpanID(), c)
	} else if r := requestOf(span); r != nil {
		if r.arrived = now; a.options.KeepDetail {
			r.Detail = &Detail{}
		}
		r.spend(&c)
		s.requests = append(s.requests, r)
		s.adopt(r, r.SpanID)
	} else {
		s.adopt(nil, span.SpanID())
		return
	}

	for _, event := range span.Events().All() {
		if millis, ok := event.Attributes().Get(attr.TraceDurationMS); ok {
			end := event.Timestamp().AsTime()
			step := DetailSpan{Name: event.Name(), Start: end.Add(-time.Duration(millis.Int()) * time.Millisecond), End: end}
			s.attach(span.SpanID(), child{DetailSpan: step, phase: text(event.Attributes(), attr.TracePhase), arrived: now})
		}
	}
}

// requestOf returns nil for a root that keeps no client waiting: a stream, or a loop inside the process.
func requestOf(root ptrace.Span) *Request {
	attrs := root.Attributes()
	r := &Request{
		TraceID: root.TraceID(), SpanID: root.SpanID(), Name: root.Name(),
		Start: root.StartTimestamp().AsTime(), End: root.EndTimestamp().AsTime(),
		UserAgent: text(attrs, attr.UserAgentOriginal), Address: text(attrs, attr.ClientAddress), Failure: root.Status().Message(),
	}
	verb := text(attrs, attr.RequestVerb)
	switch {
	case r.Duration() > longestRequest:
		return nil
	case root.Kind() == ptrace.SpanKindServer:
		r.Target, _ = apipath.ParseURL(text(attrs, attr.URLPath))
		r.flat, r.isRead = verb == "", text(attrs, attr.HTTPRequestMethod) == "GET"
		if isStream(r.Target, verb) {
			return nil
		}
	case text(attrs, attr.DBSystemName) != "":
		r.kind = storageCall
		r.Target, _ = apipath.ParseKey(text(attrs, attr.StorageKey), strings.HasPrefix(r.Name, "List"))
	case text(attrs, attr.WebhookName) != "":
		r.kind = webhookCall
		_, r.Target.Resource, _ = strings.Cut(text(attrs, "resource"), "Resource=")
	default:
		return nil
	}
	return r
}

func isStream(target apipath.Target, verb string) bool {
	switch target.Subresource {
	case "log", "exec", "attach", "portforward", "proxy":
		return true
	}
	return verb == "CONNECT" || strings.HasPrefix(verb, "WATCH")
}

// attach gives c to the request that owns parent, or keeps it until that is known.
func (s *Server) attach(parent pcommon.SpanID, c child) {
	r := s.owners[parent]
	if r == nil {
		s.waiting[parent] = append(s.waiting[parent], c)
		s.waitingSpans++
		return
	}
	if c.estimate != nil {
		c.estimate.absorbed = true
	}
	if c.timeout {
		r.Failure = timedOut
	} else {
		r.hasItems = true
		r.spend(&c)
	}
	r.arrived = later(r.arrived, c.arrived)
	if d := r.Detail; d != nil && c.Name != "" && len(d.Spans) < maxDetailSpans {
		if i := slices.IndexFunc(d.Spans, func(s DetailSpan) bool { return s.id == parent }); i >= 0 {
			c.Depth = d.Spans[i].Depth + 1
		}
		d.Spans = append(d.Spans, c.DetailSpan)
	}
	if !c.id.IsEmpty() {
		s.adopt(r, c.id)
	}
}

// adopt makes r the owner of a span, and of those that waited for it. With no r, they are dropped.
func (s *Server) adopt(r *Request, id pcommon.SpanID) {
	children := s.waiting[id]
	delete(s.waiting, id)
	s.waitingSpans -= len(children)
	if r == nil {
		return
	}
	s.owners[id], r.spans = r, append(r.spans, id)
	for _, c := range children {
		s.attach(id, c)
	}
}

func (r *Request) spend(c *child) {
	switch length := c.End.Sub(c.Start); {
	case c.webhook != "":
		r.webhooks += length
		if cmp.Or(cmp.Compare(length, r.longestCall), cmp.Compare(c.webhook, r.Webhook)) > 0 {
			r.Webhook, r.longestCall = c.webhook, length
		}
	case c.phase == traceblock.PhaseStorage:
		r.storage = max(r.storage, length)
	case c.phase == traceblock.PhaseResponse:
		r.response = max(r.response, length)
	}
}

func text(attrs pcommon.Map, key string) string {
	if value, ok := attrs.Get(key); ok {
		return value.Str()
	}
	return ""
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
