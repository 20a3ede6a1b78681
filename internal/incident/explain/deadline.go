package explain

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const (
	// usualRetry is client-go's usual retry period.
	usualRetry = 2 * time.Second
	// longestAdvised is the longest deadline in common use, that of OpenShift on one node. Failover takes longer still.
	longestAdvised = 4 * time.Minute
)

// rescue is a renew deadline that would have kept a lease.
type rescue struct {
	lease    string
	deadline time.Duration
}

// rescuesOf has one for each election's lease that was lost in a fault of the servers, if the logs show when that was over.
// No deadline helps a holder that was stopped or turned away, and nothing shows for how long one was cut off.
func rescuesOf(s *Story, recovered time.Time) (rescues []rescue) {
	if s.root == detect.Known || s.root == detect.Exit || s.root != detect.Stalled && !slices.Contains([]string{causeStorage, causeServer, causeWebhook, causeOverload}, s.Cause.Name) {
		return nil
	}
	for _, g := range s.Leases {
		over := recovered
		// Such a fault lets other requests through, and shows only while a contender writes.
		if s.Cause.Name == causeWebhook || s.Cause.Name == causeOverload || g.Tries.Obstacle != evidence.Unnamed {
			over = g.RenewedAgain.Time
		}
		if !g.IsLost() || g.Purpose() != apipath.LeaderElection || over.IsZero() {
			continue
		}
		if needed := neededBy(g, evidence.Earlier(g.Start, s.Start), over); needed > g.Deadline.Length && needed <= longestAdvised {
			rescues = append(rescues, rescue{g.Lease.FullName(), needed})
		}
	}
	return rescues
}

// neededBy is twice the fault, since a request that began in it may never be answered, and a holder waits half its deadline for one.
// The next must find the fault over.
func neededBy(g *lease.Gap, start, over time.Time) time.Duration {
	const step = 5 * time.Second
	needed := 2 * (over.Sub(start) + max(g.Rhythm, usualRetry))
	return (needed + step - 1).Truncate(step)
}

func adviseOnDeadline(rescues []rescue) []string {
	if len(rescues) == 0 {
		return nil
	}
	var longest time.Duration
	for _, r := range rescues {
		longest = max(longest, r.deadline)
	}
	return []string{AdviseDeadline(plaintext.Some(pick.Names(rescues, func(r rescue) string { return r.lease }), 2), longest)}
}

// AdviseDeadline gives the flags that would have kept those leases.
func AdviseDeadline(names string, needed time.Duration) string {
	deadline := needed.Seconds()
	return fmt.Sprintf("A renew deadline of %.0fs would have kept %s: --leader-elect-renew-deadline=%.0fs --leader-elect-lease-duration=%.0fs. Failover then takes longer.",
		deadline, names, deadline, math.Ceil(deadline*1.5))
}
