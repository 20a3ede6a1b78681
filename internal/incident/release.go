package incident

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// An audit event does not say that a write released a lease. Two things show it.

// wasReleased reports whether the holder gave the lease up of its own will, before the gap.
func (h *history) wasReleased(gap Period, deadline Deadline, held tenure, next *tenure) bool {
	if deadline.purpose != apipath.LeaderElection || h.ranOut(gap, deadline, held, next) {
		return false
	}
	if next == nil {
		return h.renewed[held.client].endsEarly(held.stretch)
	}
	// Another client got it at its first try, and each try starts with a read.
	return next.client != held.client && len(h.askedIn(next.client, Period{gap.End.Add(-deadline.Length), gap.End})) > 0
}

// endsEarly reports whether the last write of s came too soon to be a renewal, which waits a whole retry period (client-go's renew).
func (t timeline) endsEarly(s *stretch) bool {
	const jitter = 100 * time.Millisecond
	var writes lastInstants
	through := t.firstAfter(s.End) + 1
	for _, earlier := range t[max(through-len(writes), 0):through] {
		writes.add(earlier.latest[:]...)
	}
	pauses := writes.pauses()
	if len(pauses) == 0 {
		return false
	}
	// A client that takes a lease writes again at once.
	periods := filter(pauses[1:], func(pause time.Duration) bool { return pause >= SlowRequest })
	return len(periods) > 0 && pauses[0] < slices.Min(periods)-jitter
}

// lastInstants holds the latest that it was given, in Unix nanoseconds, the last first.
type lastInstants [4]int64

func (l *lastInstants) add(instants ...int64) {
	for _, at := range instants {
		i := slices.IndexFunc(l[:], func(known int64) bool { return known <= at })
		if i >= 0 && l[i] != at {
			copy(l[i+1:], l[i:])
			l[i] = at
		}
	}
}

func (l *lastInstants) pauses() (pauses []time.Duration) {
	for i := 1; i < len(l) && l[i] != 0; i++ {
		pauses = append(pauses, time.Duration(l[i-1]-l[i]))
	}
	return pauses
}
