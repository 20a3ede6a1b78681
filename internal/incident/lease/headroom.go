package lease

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// lately is the time over which a lease's headroom is taken.
const lately = 5 * time.Minute

// Headroom is how near an election's lease has come to its deadline.
type Headroom struct {
	Lease             apipath.Target
	Deadline, Longest time.Duration
}

// Share is the part of the deadline that the longest gap left unused.
func (h Headroom) Share() float64 {
	return max(1-h.Longest.Seconds()/h.Deadline.Seconds(), 0)
}

// Headrooms has each election's lease that was renewed lately, the tightest first. gaps are those that Judge returned.
func (b *Book) Headrooms(gaps []*Gap, now time.Time) (all []Headroom) {
	since, troubled := now.Add(-lately), map[*record]time.Duration{}
	for _, g := range gaps {
		if g.Verdict() != "" && g.Unrenewed.End.After(since) {
			troubled[g.record] = max(troubled[g.record], g.Unrenewed.Duration())
		}
	}
	for _, r := range b.records {
		if r.lease.LeasePurpose() != apipath.LeaderElection {
			continue
		}
		j := judge{record: r, book: b, cadence: r.cadence()}
		deadline := j.deadline(now).Length
		if longest := max(r.longestKept(since, deadline), troubled[r]); longest > 0 {
			all = append(all, Headroom{r.lease, deadline, longest})
		}
	}
	slices.SortFunc(all, func(a, b Headroom) int {
		return cmp.Or(cmp.Compare(a.Share(), b.Share()), cmp.Compare(a.Lease.FullName(), b.Lease.FullName()))
	})
	return all
}

// longestKept is the longest pause after which a holder went on. A handover says nothing of how tight a lease is.
func (r *record) longestKept(since time.Time, deadline time.Duration) (longest time.Duration) {
	for _, s := range successionsOf(r.tenures()) {
		if s.held.End.After(since) {
			longest = max(longest, s.held.Latest.Rhythm(0))
		}
		if s.next == nil || s.next.by != s.held.by || s.next.Start.Before(since) || s.held.endsEarly() {
			continue
		}
		if pause := s.next.Start.Sub(s.held.End); pause <= deadline {
			longest = max(longest, pause)
		}
	}
	return longest
}
