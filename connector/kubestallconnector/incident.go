package kubestallconnector

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/connector/kubestallconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/stall"
)

const (
	maxLinks = 128
	maxNames = 32
)

// incidentIDs are the same whenever the same stall is found again.
func incidentIDs(f stall.Finding) (pcommon.TraceID, pcommon.SpanID) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s|%d|%s", f.Server.Key, f.Stall.Start.UnixNano(), f.Stall.Cause.Webhook))
	return pcommon.TraceID(sum[:16]), pcommon.SpanID(sum[16:24])
}

func incidentSpans(findings []stall.Finding) ptrace.Traces {
	traces := ptrace.NewTraces()
	for _, f := range findings {
		if f.Stall == nil {
			continue
		}
		group := traces.ResourceSpans().AppendEmpty()
		f.Server.Resource.CopyTo(group.Resource())
		scope := group.ScopeSpans().AppendEmpty()
		scope.Scope().SetName(metadata.ScopeName)

		span := scope.Spans().AppendEmpty()
		traceID, spanID := incidentIDs(f)
		span.SetTraceID(traceID)
		span.SetSpanID(spanID)
		span.SetName("API server stall")
		span.SetKind(ptrace.SpanKindInternal)
		span.SetStartTimestamp(pcommon.NewTimestampFromTime(f.Stall.Start))
		span.SetEndTimestamp(pcommon.NewTimestampFromTime(f.Stall.End))
		putStall(span.Attributes(), f.Stall)
		if stall.Failures(f.Stall.Requests) > 0 {
			span.Status().SetCode(ptrace.StatusCodeError)
			span.Status().SetMessage(describeStall(f.Stall))
		}
		linkRequests(span, f.Stall.Requests)
	}
	return traces
}

// linkRequests links the failed requests first, since not all may fit.
func linkRequests(span ptrace.Span, requests []*stall.Request) {
	for _, failed := range []bool{true, false} {
		for _, r := range requests {
			switch {
			case r.TraceID.IsEmpty() || (r.Failure != "") != failed:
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

func putStall(attrs pcommon.Map, s *stall.Stall) {
	putCause(attrs, s.Cause)
	attrs.PutStr(attr.StallEvidence, strings.Join(s.Cause.Evidence, "; "))
	attrs.PutInt(attr.StallDurationMS, s.End.Sub(s.Start).Milliseconds())
	attrs.PutBool(attr.StallEstimated, s.Estimated)
	attrs.PutInt(attr.StallRequests, int64(len(s.Requests)))
	attrs.PutInt(attr.StallFailedRequests, int64(stall.Failures(s.Requests)))
	putNames(attrs, attr.StallClients, stall.Clients(s.Requests))
	putNames(attrs, attr.StallNamespaces, stall.Namespaces(s.Requests))
	putNames(attrs, attr.StallLostLeases, lostLeases(s))
}

func putCause(attrs pcommon.Map, cause stall.Cause) {
	attrs.PutStr(attr.StallCause, cause.Kind)
	if cause.Webhook != "" {
		attrs.PutStr(attr.WebhookName, cause.Webhook)
	}
}

func putNames(attrs pcommon.Map, key string, names []string) {
	list := attrs.PutEmptySlice(key)
	for _, name := range names[:min(len(names), maxNames)] {
		list.AppendEmpty().SetStr(name)
	}
}

func lostLeases(s *stall.Stall) (names []string) {
	for _, lease := range s.Leases {
		if lease.Verdict == stall.LikelyLost {
			names = append(names, lease.Namespace+"/"+lease.Name)
		}
	}
	slices.Sort(names)
	return names
}
