package incident

import (
	"slices"
	"time"
)

// A hole is a time in which an audit log has no request. Its server was away, or a part of the log is missing.

// longHole is the least hole that one request and its retry cannot leave.
const longHole = 2 * shortestHole

// wasBusy reports whether the server had requests for long enough to be missed when it falls silent.
func (s *stretch) wasBusy() bool {
	return s.Duration() >= longHole
}

// hasHoleBeside reports whether another server's log, which has lease requests at other times, lacks part of p.
func (c *cluster) hasHoleBeside(server *Writer, p Period) bool {
	for other, t := range c.traffic {
		if other != server && other.shows(leaseRequest) && t.active.longestGap(p) > shortestHole {
			return true
		}
	}
	return false
}

// holesIn returns the silences in a server's log that reach into p, and that every other server's log shares.
func (c *cluster) holesIn(server *Writer, p Period) []Period {
	own := c.traffic[server]
	if own == nil {
		return nil
	}
	return filter(own.active.holes(p), c.isSharedByAll)
}

func (c *cluster) isSharedByAll(hole Period) bool {
	for _, t := range c.traffic {
		if t.active.longestGap(hole) <= shortestHole {
			return false
		}
	}
	return true
}

// mayHaveRenewedUntil returns the gap's start, or the end of the holes after it that could hide renewals.
// Those are long and unexplained, in a log that was busy, and each begins before the lease would have been lost.
func (c *cluster) mayHaveRenewedUntil(server *Writer, gap Period, deadline Deadline, isExplained func(Period) bool) time.Time {
	own := c.traffic[server]
	hides := func(hole Period) bool {
		before := own.active.in(Instant(hole.Start))[0]
		return hole.Duration() >= longHole && before.wasBusy() && !isExplained(hole)
	}
	for own != nil && gap.Duration() > deadline.fatalGap() {
		holes := own.active.holes(Period{gap.Start, gap.Start.Add(deadline.fatalGap())})
		first := slices.IndexFunc(holes, hides)
		if first < 0 {
			break
		}
		gap.Start = holes[first].End
	}
	return gap.Start
}
