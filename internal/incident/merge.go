package incident

import (
	"cmp"
	"slices"
	"time"
)

const (
	// sightsApart is how far apart two witnesses can place one request. A post-timeout line is that late on a starved server.
	sightsApart = 10 * time.Second
	// maxMergeSearch bounds the neighbours that are tried as the owner of one call or line.
	maxMergeSearch = 256
	// maxDetail bounds a request's Spans, and its Lines.
	maxDetail = 64
)

// isSameAs reports whether two sights with one trace id are of one request. A client can repeat an audit id.
func (r *Request) isSameAs(other *Request) bool {
	if other.absorbed || r.Seen&other.Seen&asRequest != 0 || !r.near(other.Period, sightsApart) {
		return false
	}
	// Nothing need say that an audit log and a server's log belong together.
	return r.Writer == other.Writer || r.Audited || other.Audited
}

// absorb adds what another sight of the request knows. The better witness gives its name and times.
func (r *Request) absorb(other *Request) {
	if other.Seen > r.Seen {
		*r, *other = *other, *r
	}
	other.absorbed, r.leftEarly, r.weight = true, false, 0
	r.Seen |= other.Seen
	r.arrived = later(r.arrived, other.arrived)
	if r.Timeout <= 0 { // GKE's audit log drops every query
		r.Timeout = cmp.Or(other.Timeout, r.Timeout)
	}
	r.Share = max(r.Share, other.Share)
	r.Abandoned = r.Abandoned || other.Abandoned
	if cmp.Or(plainLength(other.Line.Text)-plainLength(r.Line.Text), cmp.Compare(other.Line.Text, r.Line.Text)) > 0 {
		r.Line = other.Line // the one that says most
	}
	r.Audited = r.Audited || other.Audited
	r.HasSteps = r.HasSteps || other.HasSteps
	r.countedSlow = r.countedSlow || other.countedSlow
	r.countedFailed = r.countedFailed || other.countedFailed
	if len(other.Failure) > len(r.Failure) {
		r.Failure = other.Failure
	}

	r.InStorage = max(r.InStorage, other.InStorage)
	r.InResponse = max(r.InResponse, other.InResponse)
	r.InQueue = max(r.InQueue, other.InQueue)
	r.InWebhooks += other.InWebhooks
	r.AuditedInWebhooks = max(r.AuditedInWebhooks, other.AuditedInWebhooks)
	if cmp.Or(cmp.Compare(other.LongestCall, r.LongestCall), cmp.Compare(other.Webhook, r.Webhook)) > 0 {
		r.Webhook, r.LongestCall = other.Webhook, other.LongestCall
	}
	r.Totals = append(r.Totals, other.Totals...)
	r.Spans = append(r.Spans, other.Spans[:min(len(other.Spans), maxDetail-len(r.Spans))]...)
	r.Lines = append(r.Lines, other.Lines[:min(len(other.Lines), maxDetail-len(r.Lines))]...)
}

// mergeWithoutIDs joins the sights that share no trace id. requests are one server's, sorted by start.
func mergeWithoutIDs(requests []*Request) {
	for i, call := range requests {
		if call.absorbed || !call.IsInternal() {
			continue
		}
		for _, r := range slices.Backward(neighbours(requests, i)) {
			if r.made(call) {
				r.absorb(call)
				break
			}
		}
	}

	// An audit log has none, and so needs no sorting by end.
	if slices.ContainsFunc(requests, (*Request).Estimated) {
		mergeTimeoutLines(requests)
	}
}

func mergeTimeoutLines(requests []*Request) {
	byEnd := filter(requests, func(r *Request) bool { return r.counts() || r.leftEarly && !r.absorbed })
	slices.SortStableFunc(byEnd, func(a, b *Request) int { return a.End.Compare(b.End) })
	for i, line := range byEnd {
		if line.Seen != AsTimeoutLine || line.TraceID != [16]byte{} {
			continue
		}
		if owner := line.ownerAmong(neighbours(byEnd, i)); owner != nil {
			owner.absorb(line)
		}
	}
	dropFastTimeouts(byEnd)
}

func neighbours(requests []*Request, i int) []*Request {
	return requests[max(i-maxMergeSearch, 0):min(i+maxMergeSearch, len(requests))]
}

// made reports whether a call that was printed as a block of its own belongs to r.
func (r *Request) made(call *Request) bool {
	const truncated = 2 * time.Millisecond // clocks in blocks are cut to the millisecond
	if !r.Flat || r.Start.Sub(call.Start) > truncated || call.End.Sub(r.End) > truncated {
		return false
	}
	if call.Target.Resource != "" && call.Target.Resource != r.Target.Resource || call.Duration() <= r.Duration()/2 {
		return false
	}
	return call.Seen&AsStorageCall != 0 || !r.isRead() && r.Webhook == ""
}

// ownerAmong finds the request of r, a post-timeout line, which has no id.
// One that is known to have been given up comes first. Any other must name an object, since a collection's path is shared by many.
func (r *Request) ownerAmong(requests []*Request) (owner *Request) {
	for _, other := range requests {
		if !r.reports(other) {
			continue
		}
		if other.Abandoned {
			return other
		}
		if other.Target.Name != "" {
			owner = cmp.Or(owner, other)
		}
	}
	return owner
}

// reports says whether r, a post-timeout line, can be about other.
func (r *Request) reports(other *Request) bool {
	if other.Seen&AsTimeoutLine != 0 || other.Target != r.Target || other.Method != r.Method {
		return false
	}
	return other.End.Sub(r.End).Abs() <= time.Second
}

// dropFastTimeouts discounts the estimates that lie near a timed request. That log would have shown
// them too if they had been slow, so their clients simply left. requests are sorted by end.
func dropFastTimeouts(requests []*Request) {
	timed := slices.DeleteFunc(slices.Clone(requests), (*Request).Estimated)
	for _, r := range requests {
		if !r.Estimated() || r.SpanID != [8]byte{} {
			continue
		}
		i, _ := slices.BinarySearchFunc(timed, r.End.Add(-longestRequest), func(t *Request, at time.Time) int { return t.End.Compare(at) })
		if i < len(timed) && timed[i].near(Instant(r.End), longestRequest) {
			r.leftEarly = true
		}
	}
}
