package incident

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// A holder renews once in each retry period, and client-go refuses a deadline that is not longer (NewLeaderElector).
// So one that always renews too seldom for the default deadline has another, though it sends no ?timeout= to say which.

const (
	// steadyRenewals is how many equal pauses between renewals show a retry period.
	steadyRenewals = 3
	// retriesInDeadline lies at the top of what such holders use, so as to raise no false alarm: 40 s to 15 s, or 107 s to 26 s.
	retriesInDeadline = 4
)

func (c *cluster) cadences() map[apipath.Target]time.Duration {
	cadences := map[apipath.Target]time.Duration{}
	for lease, h := range c.leases {
		if lease.LeasePurpose() == apipath.LeaderElection {
			cadences[lease] = h.cadence()
		}
	}
	return cadences
}

// cadence returns the usual pause between a lease's renewals, if most of them lie too far apart to form stretches. Otherwise it is zero.
func (h *history) cadence() time.Duration {
	pauses, stretches := map[time.Duration]int{}, 0
	for _, t := range h.renewed {
		stretches += len(*t)
		for i, s := range (*t)[1:] {
			if s.Duration() == 0 {
				pauses[between((*t)[i].End, s.Start).Round(time.Second)]++
			}
		}
	}
	usual := commonest(pauses)
	if pauses[usual] < steadyRenewals || 2*pauses[usual] < stretches {
		return 0
	}
	return usual
}
