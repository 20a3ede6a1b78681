package incident

import (
	"fmt"
	"slices"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// Gap is a time without a renewal in which a lease may have been lost, and of which the logs show too little for a verdict.
type Gap struct {
	Period
	Lease apipath.Target
	doubt doubt
	// before is the holder's last stretch of renewals.
	before *stretch
}

// doubt is why a gap has no verdict. It completes the gap's sentence.
type doubt string

const (
	doubtHole       doubt = "An audit log has a hole then, in which it may have been renewed."
	doubtLogEnds    doubt = "The log of its holder's server ends there, and no other shows a renewal."
	doubtOneWrite   doubt = "Another client then took it, but the log starts too late to show that it had a holder."
	doubtLongWait   doubt = "It was taken after a longer wait than its deadline explains. Either a server's audit log is missing, or its deadline is longer and needs --deadline."
	doubtNoTaker    doubt = "No one renewed it again. Its holder was removed, or failed, or turned to a server whose log is missing."
	doubtNoRead     doubt = "The log lacks the reads of the client that then took it, which tell a takeover from a handover."
	doubtCameBack   doubt = "Its holder then went on, and may have been restarted, or have used a server whose log is missing."
	doubtTwoLengths doubt = "Its requests leave open whether that passed its deadline, which --deadline can set."
)

// Sentence is the gap as a blind spot.
func (g *Gap) Sentence() string {
	return fmt.Sprintf("%s may have been lost: the logs show no renewal from %s. %s", g.Lease.FullName(), g.Period, g.doubt)
}

// withoutVerdict leaves out the gaps that other evidence has shown to be losses.
func withoutVerdict(gaps []*Gap, incidents []*Incident) []*Gap {
	if len(gaps) == 0 {
		return nil
	}
	lost := map[apipath.Target][]Period{}
	for _, i := range incidents {
		for _, l := range filter(i.Leases, (*Lease).IsLost) {
			lost[l.target()] = append(lost[l.target()], l.Period)
		}
	}
	return slices.DeleteFunc(gaps, func(g *Gap) bool {
		isLost := slices.ContainsFunc(lost[g.Lease], func(p Period) bool { return p.near(g.Period, 0) })
		g.before.hasVerdict = g.before.hasVerdict || isLost
		return g.before.hasVerdict || g.before.settled
	})
}

// reportUnjudged passes on the gaps whose evidence was let go.
func (a *Analyzer) reportUnjudged(c *cluster) {
	c.unjudged = slices.DeleteFunc(c.unjudged, func(g *Gap) bool {
		if g.before.isGone {
			call(a.options.Unjudged, g)
		}
		return g.before.isGone
	})
}
