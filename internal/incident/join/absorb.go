package join

import (
	"cmp"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// maxDetail bounds a request's Spans, and its Lines.
const maxDetail = 64

// isSameAs reports whether two sights with one trace id are of one request. A client can repeat an audit id.
func (s *sight) isSameAs(other *sight) bool {
	if other.isGone || s.Seen&other.Seen&evidence.AsRequest != 0 || !s.Near(other.Period, SightsApart) {
		return false
	}
	// Nothing need say that an audit log and a server's log belong together.
	return s.Writer == other.Writer || s.IsAudited() || other.IsAudited()
}

// absorb adds what another sight of the request knows. The better one gives its name and times.
func (s *sight) absorb(other *sight) {
	r, o := s.Request, other.Request
	if o.Seen > r.Seen {
		*r, *o = *o, *r
	}
	other.isGone = true
	r.Seen |= o.Seen
	r.HasSteps, r.Abandoned = r.HasSteps || o.HasSteps, r.Abandoned || o.Abandoned
	if r.Timeout <= 0 { // GKE's audit log drops every query
		r.Timeout = cmp.Or(o.Timeout, r.Timeout)
	}
	r.Share = max(r.Share, o.Share)
	r.Proof, r.IsProven = saysMore(r.ProofOfFailure(), o.ProofOfFailure()), false
	r.Line = saysMore(r.Line, o.Line)
	if len(o.Failure) > len(r.Failure) {
		r.Failure = o.Failure
	}

	r.InStorage = max(r.InStorage, o.InStorage)
	r.InResponse = max(r.InResponse, o.InResponse)
	r.InQueue = max(r.InQueue, o.InQueue)
	r.InWebhooks += o.InWebhooks
	r.AuditedInWebhooks = max(r.AuditedInWebhooks, o.AuditedInWebhooks)
	if cmp.Or(cmp.Compare(o.LongestCall, r.LongestCall), cmp.Compare(o.Webhook, r.Webhook)) > 0 {
		r.Webhook, r.LongestCall = o.Webhook, o.LongestCall
	}
	r.Totals = append(r.Totals, o.Totals...)
	r.Spans = append(r.Spans, o.Spans[:min(len(o.Spans), maxDetail-len(r.Spans))]...)
	r.Lines = append(r.Lines, o.Lines[:min(len(o.Lines), maxDetail-len(r.Lines))]...)
}

func saysMore(a, b evidence.Line) evidence.Line {
	if cmp.Or(len(b.Text)-len(a.Text), cmp.Compare(b.Text, a.Text)) > 0 {
		return b
	}
	return a
}
