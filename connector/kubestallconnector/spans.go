package kubestallconnector

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/connector/kubestallconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

const (
	maxLinks = 128
	maxNames = 32
)

// incidentIDs are the same whenever the same stall is found again.
func incidentIDs(f finding) (pcommon.TraceID, pcommon.SpanID) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s|%d|%s", f.stall.Server.Key, f.stall.Start.UnixNano(), f.Webhook()))
	return pcommon.TraceID(sum[:16]), pcommon.SpanID(sum[16:24])
}

func incidentSpans(findings []finding) ptrace.Traces {
	traces := ptrace.NewTraces()
	for _, f := range findings {
		if f.stall == nil || f.continues {
			continue
		}
		group := traces.ResourceSpans().AppendEmpty()
		f.resource.CopyTo(group.Resource())
		scope := group.ScopeSpans().AppendEmpty()
		scope.Scope().SetName(metadata.ScopeName)

		span := scope.Spans().AppendEmpty()
		traceID, spanID := incidentIDs(f)
		span.SetTraceID(traceID)
		span.SetSpanID(spanID)
		span.SetName("API server stall")
		span.SetKind(ptrace.SpanKindInternal)
		span.SetStartTimestamp(pcommon.NewTimestampFromTime(f.stall.Start))
		span.SetEndTimestamp(pcommon.NewTimestampFromTime(f.stall.End))
		putStall(span.Attributes(), f)
		if incident.Failures(f.stall.Requests) > 0 {
			span.Status().SetCode(ptrace.StatusCodeError)
			span.Status().SetMessage(describeStall(f))
		}
		linkRequests(span, f.stall.Requests)
	}
	return traces
}

// linkRequests links the failed requests first, since not all may fit.
func linkRequests(span ptrace.Span, requests []*incident.Request) {
	for _, failed := range []bool{true, false} {
		for _, r := range requests {
			switch {
			case r.SpanID == [8]byte{} || (r.Failure != "") != failed:
			case span.Links().Len() >= maxLinks:
				span.SetDroppedLinksCount(span.DroppedLinksCount() + 1)
			default:
				link := span.Links().AppendEmpty()
				link.SetTraceID(r.TraceID)
				link.SetSpanID(r.SpanID)
			}
		}
	}
}

func putStall(attrs pcommon.Map, f finding) {
	s := f.stall
	putCause(attrs, f.Diagnosis)
	attrs.PutStr(attr.StallEvidence, strings.Join(f.Reasons(), "; "))
	attrs.PutInt(attr.StallDurationMS, s.Duration().Milliseconds())
	attrs.PutBool(attr.StallEstimated, s.Estimated)
	attrs.PutInt(attr.StallRequests, int64(len(s.Requests)))
	attrs.PutInt(attr.StallFailedRequests, int64(incident.Failures(s.Requests)))
	putNames(attrs, attr.StallClients, incident.Clients(s.Requests))
	putNames(attrs, attr.StallNamespaces, incident.Namespaces(s.Requests))
	putNames(attrs, attr.StallLostLeases, lostLeases(s))
}

func putCause(attrs pcommon.Map, d *incident.Diagnosis) {
	attrs.PutStr(attr.StallCause, d.StallCause())
	if d.Webhook() != "" {
		attrs.PutStr(attr.WebhookName, d.Webhook())
	}
}

func putNames(attrs pcommon.Map, key string, names []string) {
	list := attrs.PutEmptySlice(key)
	for _, name := range names[:min(len(names), maxNames)] {
		list.AppendEmpty().SetStr(name)
	}
}

func lostLeases(s *incident.Stall) (names []string) {
	for _, lease := range s.Leases {
		if lease.Verdict == incident.LikelyLost {
			names = append(names, lease.FullName())
		}
	}
	slices.Sort(names)
	return names
}
