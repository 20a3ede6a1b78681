package lease

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// tenure is one client's stretch of renewals.
type tenure struct {
	*evidence.Stretch
	by *contender
}

func (r *record) tenures() (all []tenure) {
	for _, c := range r.contenders {
		for _, s := range c.renewed {
			all = append(all, tenure{s, c})
		}
	}
	slices.SortFunc(all, func(a, b tenure) int { return cmp.Or(a.Start.Compare(b.Start), a.End.Compare(b.End)) })
	return all
}

// succession is a tenure that no other outlasts, and the one that follows it, if any does.
type succession struct {
	held tenure
	next *tenure
}

func successionsOf(tenures []tenure) (all []succession) {
	for i, held := range tenures {
		if len(all) > 0 && held.End.Before(all[len(all)-1].held.End) {
			continue
		}
		var next *tenure
		if at := slices.IndexFunc(tenures[i+1:], func(t tenure) bool { return t.End.After(held.End) }); at >= 0 {
			next = &tenures[i+1+at]
		}
		all = append(all, succession{held, next})
	}
	return all
}

// unrenewed ends at the next renewal, or else with the log of the holder's server.
func (j *judge) unrenewed(held tenure, next *tenure) evidence.Period {
	if next != nil {
		return evidence.Between(held.End, next.Start)
	}
	return evidence.Between(held.End, evidence.Earlier(j.Now, evidence.Later(held.Writer.Audited.End, held.Writer.Logged.End)))
}

func (j *judge) setRenewals(g *Gap, held tenure, next *tenure) {
	g.LastRenewed, g.Unrenewed, g.Rhythm = held.Last, j.unrenewed(held, next), held.Latest.Rhythm(0)
	if next != nil {
		g.RenewedAgain = next.First
	}
}

// findRenewals gives a gap that other evidence has shown the two renewals around most of it.
func (j *judge) findRenewals(g *Gap) {
	longest := g.Duration() / 2
	after := sort.Search(len(j.successions), func(i int) bool { return j.successions[i].held.End.After(g.Start) })
	for _, s := range j.successions[max(after-1, 0):] {
		if s.held.End.After(g.End) {
			return
		}
		// A holder that kept its lease and is not seen again has turned to another server.
		if overlap := j.unrenewed(s.held, s.next).Overlap(g.Period); overlap >= longest && (s.next != nil || g.IsLost()) {
			longest = overlap
			j.setRenewals(g, s.held, s.next)
		}
	}
}

// askedIn returns the client's stretches of asking, on whichever server, that touch p.
func (c *contender) askedIn(p evidence.Period) (in evidence.Timeline) {
	for _, a := range c.asked {
		in = append(in, a.In(p)...)
	}
	return in
}

// waited returns how long the client that ends a gap had been asking in it, or zero if that was too short to see the lease run out.
// A client takes a released lease at its first try, but must watch any other for a whole lease duration (client-go's tryAcquireOrRenew).
func (c *contender) waited(gap evidence.Period, deadline Deadline) (longest time.Duration) {
	watching := evidence.Between(gap.Start.Add(evidence.SlowRequest), gap.End.Add(-deadline.Length*9/10))
	for _, a := range c.asked {
		if in := a.In(watching); len(in) > 0 {
			began := a.Since(in[len(in)-1], deadline.SafeGap())
			longest = max(longest, gap.End.Sub(evidence.Later(began, gap.Start)))
		}
	}
	return longest
}

// hasTwin reports whether another replica has the holder's address, as those behind one balancer do.
// That one reads the lease while the holder renews it: between its renewals, or on another server.
func (held tenure) hasTwin(deadline Deadline) bool {
	const steadyStrays = 3
	lately := evidence.Between(held.by.renewed.Since(held.Stretch, deadline.SafeGap()), held.End)
	strays, own := 0, held.by.renewed.In(lately)
	for _, s := range own {
		strays += s.Strays
	}
	return strays >= steadyStrays || slices.ContainsFunc(held.by.asked, func(a *asks) bool {
		renewsThere := slices.ContainsFunc(own, func(s *evidence.Stretch) bool { return s.Writer == a.server || s.Opener == a.server })
		return !renewsThere && slices.ContainsFunc(a.In(lately), func(s *evidence.Stretch) bool { return s.Overlap(lately) >= deadline.Length })
	})
}

// endsEarly reports whether the last write came too soon to be a renewal, which waits a whole retry period (client-go's renew).
// An audit event does not say that a write released a lease.
func (held tenure) endsEarly() bool {
	const jitter = 100 * time.Millisecond
	var writes evidence.LastInstants
	through := held.by.renewed.FirstAfter(held.End) + 1
	for _, earlier := range held.by.renewed[max(through-len(writes), 0):through] {
		writes.Add(earlier.Latest[:]...)
	}
	return writes.Pause(0) > 0 && writes.Pause(0) < writes.Rhythm(1)-jitter
}

// A holder renews once in each retry period, and client-go refuses a deadline that is not longer (NewLeaderElector).
// So one that always renews too seldom for the default deadline has another, though it sends no ?timeout= to say which.
const (
	// steadyRenewals is how many equal pauses between renewals show a retry period.
	steadyRenewals = 3
	// retriesInDeadline lies at the top of what such holders use, so as to raise no false alarm: 40 s to 15 s, or 107 s to 26 s.
	retriesInDeadline = 4
)

// cadence returns the usual pause between an election's renewals, if most of them lie too far apart to form stretches. Otherwise it is zero.
func (r *record) cadence() time.Duration {
	if r.lease.LeasePurpose() != apipath.LeaderElection {
		return 0
	}
	pauses, stretches := map[time.Duration]int{}, 0
	for _, c := range r.contenders {
		stretches += len(c.renewed)
		for i, s := range c.renewed {
			if i > 0 && s.Duration() == 0 {
				pauses[s.Start.Sub(c.renewed[i-1].End).Round(time.Second)]++
			}
		}
	}
	usual := pick.Commonest(pauses)
	if pauses[usual] < steadyRenewals || 2*pauses[usual] < stretches {
		return 0
	}
	return usual
}
