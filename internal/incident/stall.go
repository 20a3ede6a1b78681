package incident

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

const (
	// A stall needs manyClients blocked at once, or two for longOverlap.
	manyClients = 3
	longOverlap = 2 * time.Second
	// release is how long after a stall its last request can still be finishing.
	release = time.Second
	// lull is the longest break that does not end a stall. A request that began in it would be too short to print.
	lull = SlowRequest
)

// Stall is a stretch in which one server kept several clients waiting together.
type Stall struct {
	Period
	Server   *Writer
	Requests []*Request
	// Leases are the worst hit first.
	Leases []*Lease
	// Estimated says that it is known from time-out lines alone.
	Estimated bool
}

// findStalls takes one server's requests, sorted by start. Those that waited for different things are in different stalls.
func findStalls(requests []*Request, rules *leaseRules) (stalls []*Stall) {
	waiting := slices.DeleteFunc(slices.Clone(requests), func(r *Request) bool {
		// A large answer or a slow reader holds up no one else, and deleting a collection is slow by nature.
		return r.Phase() == attr.PhaseResponse || r.kind.deletesMany || r.inLoop || !r.mayHaveWaited()
	})
	for _, alike := range groupBy(waiting, (*Request).heldBy) {
		stalls = append(stalls, fillStalls(findCrowds(clientWaits(alike, rules)), alike)...)
	}
	return stalls
}

func fillStalls(crowds []crowd, requests []*Request) []*Stall {
	stalls := make([]*Stall, len(crowds))
	for i, c := range crowds {
		stalls[i] = &Stall{Period: Instant(c.Start), Server: requests[0].Writer, Estimated: true}
	}
	for _, r := range requests {
		// A request that spans several crowds counts in the last, which is the one that let it go.
		next, _ := slices.BinarySearchFunc(crowds, r.End, func(c crowd, t time.Time) int { return c.Start.Compare(t) })
		i := next - 1
		if i < 0 || !r.Start.Before(crowds[i].End) {
			continue
		}
		stall := stalls[i]
		stall.Requests = append(stall.Requests, r)
		stall.Estimated = stall.Estimated && r.Estimated()
		if r.Failure == "" && r.End.After(crowds[i].End.Add(release)) {
			stall.End = later(stall.End, crowds[i].End) // it was slow for a reason of its own as well
			continue
		}
		stall.End = later(stall.End, r.End)
		if r.Start.Before(stall.Start) && (i == 0 || r.Start.After(stalls[i-1].End)) {
			stall.Start = r.Start
		}
	}
	return slices.DeleteFunc(stalls, func(s *Stall) bool { return len(s.Requests) == 0 })
}

// crowd is a stretch in which at least two clients were waiting.
type crowd struct {
	Period
	peak int
}

func findCrowds(waits []wait) []crowd {
	type edge struct {
		at     time.Time
		change int
	}
	edges := make([]edge, 0, 2*len(waits))
	for _, w := range waits {
		edges = append(edges, edge{w.Start, +1}, edge{w.End, -1})
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Or(a.at.Compare(b.at), a.change-b.change) })

	var crowds []crowd
	waiting := 0
	for _, e := range edges {
		waiting += e.change
		last := len(crowds) - 1
		switch {
		case e.change > 0 && waiting == 2 && (last < 0 || e.at.Sub(crowds[last].End) > lull):
			crowds = append(crowds, crowd{Period: Instant(e.at), peak: waiting})
		case e.change > 0 && waiting > 2:
			crowds[last].peak = max(crowds[last].peak, waiting)
		case e.change < 0 && waiting == 1:
			crowds[last].End = e.at
		}
	}
	return slices.DeleteFunc(crowds, func(c crowd) bool { return c.peak < manyClients && c.Duration() < longOverlap })
}

type wait struct {
	Period
	// retryBy is how long the client still counts as waiting if it asks again.
	retryBy time.Time
}

// clientWaits joins each client's overlapping requests, and its failures with their retries.
func clientWaits(requests []*Request, rules *leaseRules) []wait {
	waits := make([]wait, 0, len(requests))
	latest := map[caller]int{}
	for _, r := range requests {
		if r.Duration() <= 0 {
			continue
		}
		retryBy := r.End
		lease, isLease := r.lease()
		if isLease && (r.Failure != "" || r.mayHaveFailed()) {
			retryBy = r.End.Add(rules.deadline(lease, r.End).retryGap())
		}
		if i, ok := latest[r.caller()]; ok && !r.Start.After(waits[i].retryBy) {
			waits[i].End = later(waits[i].End, r.End)
			waits[i].retryBy = later(waits[i].End, retryBy)
			continue
		}
		latest[r.caller()] = len(waits)
		waits = append(waits, wait{Period: r.Period, retryBy: retryBy})
	}
	return waits
}
