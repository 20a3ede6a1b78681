package lease

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/traffic"
)

// A hole is a time in which an audit log has no request. Its server was away, or a part of the log is missing.

// isExplained reports whether a trouble accounts for at least half of a hole.
func (v *View) isExplained(hole evidence.Period) bool {
	return slices.ContainsFunc(v.Troubles, func(t Trouble) bool { return t.Overlap(hole) >= hole.Duration()/2 })
}

// mayHaveRenewedUntil returns the pause's start, or the end of the holes after it that could hide renewals.
// Those are long and unexplained, in a log that was busy, and each begins before the lease would have been lost.
func (p *pause) mayHaveRenewedUntil() time.Time {
	active, gap, fatal := p.Servers.Of(p.held.Writer).Active, p.whole, p.deadline.fatalGap()
	isTakenSoon := p.changesHands() && gap.Duration() <= longestLease*p.deadline.Length
	hides := func(hole evidence.Period) bool {
		// Where another server's log goes on, the holder's server may have been down, and a takeover tells of that.
		wasDown := isTakenSoon && !p.Servers.AllLack(hole)
		return hole.Duration() >= traffic.LongHole && traffic.WasBusy(active.In(evidence.Instant(hole.Start))[0]) && !p.isExplained(hole) && !wasDown
	}
	for gap.Duration() > fatal {
		holes := active.Holes(evidence.Between(gap.Start, gap.Start.Add(fatal)))
		first := slices.IndexFunc(holes, hides)
		if first < 0 {
			break
		}
		gap.Start = holes[first].End
	}
	return gap.Start
}

// hasHole reports whether the lease may have been renewed where we cannot see: on another server, or while a standby waited.
func (p *pause) hasHole() bool {
	lacksTime := func(s *traffic.Server) bool {
		return s.Writer != p.held.Writer && s.Shown(0)&evidence.LeaseRequest != 0 && s.Lacks(p.decisive())
	}
	if slices.ContainsFunc(p.Servers, lacksTime) {
		return true
	}
	return p.waited() > 0 && slices.ContainsFunc(p.Servers.Of(p.next.Opener).Active.Holes(p.whole), func(hole evidence.Period) bool {
		return p.Servers.AllLack(hole) && !p.isExplained(hole)
	})
}

// wasCutOff reports a trouble that kept the holder from its lease. A loss that is not proven needs an outage of the holder's own server.
func (p *pause) wasCutOff() bool {
	decisive := p.decisive()
	return !p.isSilent() && slices.ContainsFunc(p.Troubles, func(t Trouble) bool {
		switch {
		case !t.Near(decisive, evidence.Skew), !t.HitRequests && (p.hasHole() || p.isProven() && p.waitedTooLong()):
			return false
		case p.isProven():
			return CouldCost(t.Period, decisive)
		default:
			return t.IsOutage && t.Server == p.held.Writer && t.Overlap(decisive) >= p.deadline.Length
		}
	})
}

// CouldCost reports whether a fault is long enough for a loss in that decisive time. A short one falls into a node's long grace by chance.
func CouldCost(fault, decisive evidence.Period) bool {
	const brief = 3 * DefaultElectionDeadline
	return decisive.Duration() <= brief || fault.Overlap(decisive) >= decisive.Duration()/3
}
