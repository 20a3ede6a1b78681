package lease

import (
	"slices"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// A controller manager that gets SIGTERM logs nothing, and leaves its lease to run out.

// habitualRestarts is how many in the time of Recall are no planned work.
const habitualRestarts = 3

// wasRestarted reports a holder that ended with no failure, and started again at once.
func (p *pause) wasRestarted() bool {
	if p.deadline.purpose != apipath.LeaderElection || len(p.holdersStruggles()) > 0 {
		return false
	}
	return p.startsAgainInItsLog() || p.startsAgainInTheAuditLog()
}

func (p *pause) startsAgainInItsLog() bool {
	leader := p.leaderAt(p.held.End)
	if leader == nil {
		return false
	}
	at := slices.IndexFunc(p.words, func(w *word) bool { return w.writer == leader.writer && w.End.After(p.held.End) })
	return at >= 0 && p.words[at].kind == evidence.ElectorStarted && p.words[at].Start.Sub(p.held.End) <= usualLease*p.deadline.Length
}

// startsAgainInTheAuditLog needs it back before its deadline, until which a holder that fails does not exit.
func (p *pause) startsAgainInTheAuditLog() bool {
	soon := evidence.Between(p.held.End, p.held.End.Add(p.deadline.Length))
	return len(p.holdersAsks()) > 0 && !p.hasTwin && slices.ContainsFunc(p.book.stops, func(w *word) bool {
		return w.kind == evidence.WatchesEnded && w.client == p.held.by.Client && w.Near(soon, 0)
	})
}

// relentOnRestarts takes one lease's gaps. A holder that keeps being restarted is failing.
func relentOnRestarts(gaps []*Gap) []*Gap {
	var restarts []*Gap
	for _, g := range gaps {
		if g.Ending != Restarted {
			continue
		}
		restarts = slices.DeleteFunc(append(restarts, g), func(earlier *Gap) bool { return !earlier.Near(g.Period, Recall) })
		if len(restarts) >= habitualRestarts {
			g.Ending = RanOut
		}
	}
	return gaps
}
