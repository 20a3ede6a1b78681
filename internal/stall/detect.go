package stall

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/format/traceblock"
)

const (
	// A stall needs manyClients blocked at once, or two for longOverlap.
	manyClients = 3
	longOverlap = 2 * time.Second
	// release is how long after a stall its last request can still be finishing.
	release = time.Second
	// lull is the longest break that does not end a stall. A request that began in it would be too short to print.
	lull = 500 * time.Millisecond
)

// Stall is a stretch in which requests from several clients were blocked together.
type Stall struct {
	Start, End time.Time
	Cause      Cause
	Requests   []*Request
	// Leases are the worst hit first.
	Leases []*Lease
	// Estimated says that it is known from time-out lines alone.
	Estimated bool
}

// findings analyses what the server holds. It can be called again when more has come.
func (s *Server) findings(deadlines Deadlines) []Finding {
	slices.SortFunc(s.requests, byStart)
	merge(s.requests)

	// Requests that waited for different things are in different stalls, even at the same time.
	byWebhook := map[string][]*Request{}
	for _, r := range s.requests {
		switch phase := r.Phase(); {
		case r.absorbed || r.kind == webhookCall:
		case phase == traceblock.PhaseAdmission:
			byWebhook[r.Webhook] = append(byWebhook[r.Webhook], r)
		case phase != traceblock.PhaseResponse: // a large answer or a slow reader holds up no one else
			byWebhook[""] = append(byWebhook[""], r)
		}
	}

	var findings []Finding
	for _, webhook := range slices.Sorted(maps.Keys(byWebhook)) {
		stalls, outside := findStalls(byWebhook[webhook], deadlines)
		for _, stall := range stalls {
			stall.Cause = s.cause(stall, webhook)
			stall.Leases = judgeLeases(stall.Requests, stall.End, deadlines)
			findings = append(findings, Finding{Server: s, Stall: stall})
		}
		for _, lease := range lostAlone(outside, deadlines) {
			findings = append(findings, Finding{Server: s, Lease: lease})
		}
	}
	return findings
}

// findStalls splits requests, which are sorted by start, into those of each stall and the rest.
func findStalls(requests []*Request, deadlines Deadlines) (stalls []*Stall, outside []*Request) {
	crowds := findCrowds(requests, deadlines)
	stalls = make([]*Stall, len(crowds))
	for i, c := range crowds {
		stalls[i] = &Stall{Start: c.start, End: c.start, Estimated: true}
	}
	for _, r := range requests {
		// A request that spans several crowds counts in the last, which is the one that let it go.
		i, _ := slices.BinarySearchFunc(crowds, r.End, func(c crowd, t time.Time) int { return c.start.Compare(t) })
		if i--; i < 0 || !r.Start.Before(crowds[i].end) {
			outside = append(outside, r)
			continue
		}
		stall := stalls[i]
		stall.Requests = append(stall.Requests, r)
		stall.Estimated = stall.Estimated && r.Estimated
		if !r.Estimated && r.Failure == "" && r.End.After(crowds[i].end.Add(release)) {
			stall.End = later(stall.End, crowds[i].end) // it was slow for a reason of its own as well
			continue
		}
		stall.End = later(stall.End, r.End)
		if r.Start.Before(stall.Start) && (i == 0 || r.Start.After(stalls[i-1].End)) {
			stall.Start = r.Start
		}
	}
	return slices.DeleteFunc(stalls, func(s *Stall) bool { return len(s.Requests) == 0 }), outside
}

// crowd is a stretch in which at least two clients were waiting.
type crowd struct {
	start, end time.Time
	peak       int
}

func findCrowds(requests []*Request, deadlines Deadlines) []crowd {
	type edge struct {
		at     time.Time
		change int
	}
	var edges []edge
	for _, w := range clientWaits(requests, deadlines) {
		edges = append(edges, edge{w.start, +1}, edge{w.end, -1})
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Or(a.at.Compare(b.at), a.change-b.change) })

	var crowds []crowd
	waiting := 0
	for _, e := range edges {
		waiting += e.change
		last := len(crowds) - 1
		switch {
		case e.change > 0 && waiting == 2 && (last < 0 || e.at.Sub(crowds[last].end) > lull):
			crowds = append(crowds, crowd{start: e.at, peak: waiting})
		case e.change > 0 && waiting > 2:
			crowds[last].peak = max(crowds[last].peak, waiting)
		case e.change < 0 && waiting == 1:
			crowds[last].end = e.at
		}
	}
	return slices.DeleteFunc(crowds, func(c crowd) bool { return c.peak < manyClients && c.end.Sub(c.start) < longOverlap })
}

type wait struct {
	start, end time.Time
	// retryBy is how long the client still counts as waiting if it asks again.
	retryBy time.Time
}

// clientWaits joins each client's overlapping requests, and its failures with their retries.
func clientWaits(requests []*Request, deadlines Deadlines) []wait {
	var waits []wait
	latest := map[caller]int{}
	for _, r := range requests {
		if r.Duration() <= 0 {
			continue
		}
		retryBy := r.End
		if r.Target.IsLease() && (r.Failure != "" || r.mayHaveFailed()) {
			retryBy = r.End.Add(deadlines.retryGap(r.Target))
		}
		if i, ok := latest[r.caller()]; ok && !r.Start.After(waits[i].retryBy) {
			waits[i].end = later(waits[i].end, r.End)
			waits[i].retryBy = later(waits[i].end, retryBy)
			continue
		}
		latest[r.caller()] = len(waits)
		waits = append(waits, wait{start: r.Start, end: r.End, retryBy: retryBy})
	}
	return waits
}
