package incident

import (
	"net/http"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// estimateStarts gives each request that only a time-out line shows its client's time-out as its length.
func estimateStarts(requests []*Request, rules *leaseRules) {
	for _, r := range requests {
		if r.Estimated() {
			r.Start = r.End.Add(-rules.requestTimeout(r))
		}
	}
}

// blameHungWebhooks finds the writes that ended as a webhook call ran out, where no block says where their time went.
func blameHungWebhooks(requests []*Request, signs []*Sign) {
	const together = 250 * time.Millisecond
	hung := slices.DeleteFunc(slices.Clone(signs), func(s *Sign) bool { return !s.Hung })
	for _, r := range requests {
		if r.Method == http.MethodGet || r.Seen&AsBlock != 0 || r.IsInternal() {
			continue
		}
		if near := signsIn(hung, Instant(r.End), together); len(near) > 0 {
			r.Webhook, r.InWebhooks = near[0].Name, r.Duration()
		}
	}
}

// reviseInStall uses a stall to say more of the lease requests in it than their own lines do.
func reviseInStall(s *Stall, rules *leaseRules) {
	asked := map[apipath.Target]bool{}
	for _, r := range s.Requests {
		r.abandoned = r.mayHaveFailed() && r.End.Add(release).Before(s.End)
		lease, isLease := r.lease()
		if !isLease || asked[lease] {
			continue
		}
		asked[lease] = true
		if !r.Estimated() || r.Timeout > 0 || lease.LeasePurpose() != apipath.LeaderElection {
			continue
		}
		// An elector with a request time-out would have shown up sooner. One without waits out its whole deadline.
		deadline := rules.deadline(lease)
		late := r.End.Sub(s.Start) - deadline.Length
		if late >= 0 && (r.Timeout == NoTimeout || late <= deadline.retryGap()) {
			r.Start = r.End.Add(-deadline.Length)
		}
	}
}

// mayHaveFailed reports a read that printed no step. Servers of that age write no time-out line either.
func (r *Request) mayHaveFailed() bool {
	return r.Flat && r.Method == http.MethodGet && !r.HasSteps
}

// signsIn returns the signs, which are sorted by end, that end within margin of p.
func signsIn(signs []*Sign, p Period, margin time.Duration) []*Sign {
	after := func(t time.Time) int {
		i, _ := slices.BinarySearchFunc(signs, t, func(s *Sign, t time.Time) int { return s.End.Compare(t) })
		return i
	}
	return signs[after(p.Start.Add(-margin)):after(p.End.Add(margin+1))]
}
