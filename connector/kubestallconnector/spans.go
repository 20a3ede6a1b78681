package kubestallconnector

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/connector/kubestallconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/postmortem"
)

// ids are those of its incident's trace, or of its stall's span, which are the same whenever that stall is found again.
func (f finding) ids() (pcommon.TraceID, pcommon.SpanID) {
	if f.stall == nil {
		return postmortem.IDs(f.whole)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s|%d|%s", f.stall.Server.Key, f.stall.Start.UnixNano(), f.whole.Webhook()))
	return pcommon.TraceID(sum[:16]), pcommon.SpanID(sum[16:24])
}

func spansOf(findings []finding) ptrace.Traces {
	traces := ptrace.NewTraces()
	for _, f := range findings {
		if !f.isIncident && (f.stall == nil || f.continues) {
			continue
		}
		group := traces.ResourceSpans().AppendEmpty()
		f.resource.CopyTo(group.Resource())
		scope := group.ScopeSpans().AppendEmpty()
		scope.Scope().SetName(metadata.ScopeName)
		if f.isIncident {
			postmortem.AppendTrace(scope.Spans(), f.whole)
			continue
		}

		span := scope.Spans().AppendEmpty()
		traceID, spanID := f.ids()
		span.SetTraceID(traceID)
		span.SetSpanID(spanID)
		span.SetName("API server stall")
		span.SetKind(ptrace.SpanKindInternal)
		span.SetStartTimestamp(pcommon.NewTimestampFromTime(f.stall.Start))
		span.SetEndTimestamp(pcommon.NewTimestampFromTime(f.stall.End))
		putStall(span.Attributes(), f)
		if f.stall.Failed > 0 {
			span.Status().SetCode(ptrace.StatusCodeError)
			span.Status().SetMessage(describeStall(f))
		}
		linkRequests(span, f.stall)
	}
	return traces
}

func linkRequests(span ptrace.Span, stall *explain.Stall) {
	for _, request := range stall.Links() {
		link := span.Links().AppendEmpty()
		link.SetTraceID(request.TraceID)
		link.SetSpanID(request.SpanID)
	}
	span.SetDroppedLinksCount(uint32(stall.Spans - span.Links().Len())) //nolint:gosec // a count of requests
}

func putStall(attrs pcommon.Map, f finding) {
	s := f.stall
	putCause(attrs, &f.whole.Diagnosis)
	attrs.PutStr(attr.StallEvidence, strings.Join(f.whole.Reasons(), "; "))
	attrs.PutInt(attr.StallDurationMS, s.Duration().Milliseconds())
	attrs.PutBool(attr.StallEstimated, s.Estimated)
	attrs.PutInt(attr.StallRequests, int64(s.Requests))
	attrs.PutInt(attr.StallFailedRequests, int64(s.Failed))
	postmortem.PutNames(attrs, attr.StallClients, s.Clients())
	postmortem.PutNames(attrs, attr.StallNamespaces, s.Namespaces())
	postmortem.PutNames(attrs, attr.StallLostLeases, lostLeases(s))
}

func putCause(attrs pcommon.Map, d *explain.Diagnosis) {
	attrs.PutStr(attr.StallCause, d.StallCause())
	if d.Webhook() != "" {
		attrs.PutStr(attr.WebhookName, d.Webhook())
	}
}

func lostLeases(s *explain.Stall) []string {
	return namesOf(pick.Where(s.Leases, (*lease.Gap).IsLost))
}

func namesOf(gaps []*lease.Gap) []string {
	return pick.Names(gaps, func(g *lease.Gap) string { return g.Lease.FullName() })
}
