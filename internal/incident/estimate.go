package incident

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// together is how far apart the server writes the lines that one request's end causes.
const together = 50 * time.Millisecond

// estimateStarts gives each request that only a time-out line shows its client's time-out as its length.
func estimateStarts(requests []*Request, rules *leaseRules) {
	for _, r := range requests {
		if r.Estimated() {
			r.Start = r.End.Add(-rules.requestTimeout(r))
		}
	}
}

// explainByNearbyLines says of one server's requests what only the lines around them show.
func explainByNearbyLines(requests []*Request, signs signList) {
	blameCallsCutOff(requests, signs)
	// Up to 1.25 a failed write prints no step, only an error line just before its block.
	errors := signs.of(etcdErrors...)
	for _, r := range requests {
		if r.isRead() || r.IsInternal() || !r.Flat || r.HasSteps || r.Failure != "" {
			continue
		}
		if near := errors.within(Instant(r.End), together); len(near) > 0 {
			r.Failure = near[0].Error
		}
	}
}

// reviseInStall uses a stall to say more of the lease requests in it than their own lines do.
func reviseInStall(s *Stall, rules *leaseRules) {
	asked := map[apipath.Target]bool{}
	for _, r := range s.Requests {
		r.cutOff = r.mayHaveFailed() && r.End.Add(release).Before(s.End)
		lease, isLease := r.lease()
		if !isLease {
			continue
		}
		// A read that ends just as its deadline does was given up.
		deadline := rules.deadline(lease, r.End)
		r.cutOff = r.cutOff || r.mayHaveFailed() && (r.Duration()-deadline.Length).Abs() <= deadline.Length/100
		if asked[lease] {
			continue
		}
		asked[lease] = true
		if !r.Estimated() || r.Timeout > 0 || lease.LeasePurpose() != apipath.LeaderElection {
			continue
		}
		// An elector with a request time-out would have shown up sooner. One without waits out its whole deadline.
		late := r.End.Sub(s.Start) - deadline.Length
		if late >= 0 && (r.Timeout == NoTimeout || late <= deadline.retryGap()) {
			r.Start = r.End.Add(-deadline.Length)
		}
	}
}

// mayHaveFailed reports a read that printed no step. Servers of that age write no time-out line either.
func (r *Request) mayHaveFailed() bool {
	return r.Flat && r.isRead() && !r.HasSteps
}
