package incident

import (
	"slices"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// shareOut gives each lease to the first incident that has one of its requests, and then makes each stall's view of them.
func shareOut(leases []*Lease, incidents []*Incident) {
	incidentOf := map[*Request]*Incident{}
	for _, i := range incidents {
		for _, r := range i.Requests {
			if r.kind.locks {
				incidentOf[r] = i
			}
		}
	}
	for _, l := range leases {
		if at := slices.IndexFunc(l.Requests, func(r *Request) bool { return incidentOf[r] != nil }); at >= 0 {
			i := incidentOf[l.Requests[at]]
			i.Leases = append(i.Leases, l)
		}
	}
	for _, i := range incidents {
		judged := i.Leases
		i.Leases = worstOfEach(append(leasesOf(i.losses), judged...))
		i.viewLeases(judged)
	}
}

// viewLeases lists each lease in one stall of each server that it asked. That view keeps to the three verdicts that a server's log can give.
func (i *Incident) viewLeases(judged []*Lease) {
	stallOf := map[*Request]*Stall{}
	for _, s := range i.Stalls {
		for _, r := range s.Requests {
			stallOf[r] = s
		}
	}
	lost := map[apipath.Target]*Lease{}
	for _, l := range filter(i.Leases, (*Lease).IsLost) {
		lost[l.target()] = l
	}

	shownLost := map[apipath.Target]bool{}
	for _, l := range judged {
		// The audit log or the holder can show a loss that the requests alone do not.
		if loss := lost[l.target()]; loss != nil && len(loss.Lines) > 0 && loss.near(l.Period, skew) {
			l = l.asLikelyLost()
		}
		shown := map[*Writer]bool{}
		for _, r := range l.Requests {
			if s := stallOf[r]; s != nil && !shown[s.Server] {
				shown[s.Server] = true
				s.Leases = append(s.Leases, l)
			}
		}
		shownLost[l.target()] = shownLost[l.target()] || len(shown) > 0 && l.IsLost()
	}
	for _, s := range i.Stalls {
		s.Leases = worstOfEach(s.Leases)
	}
	for _, l := range i.Leases {
		if l.IsLost() && !shownLost[l.target()] {
			i.OtherLeases = append(i.OtherLeases, l.asLikelyLost())
		}
	}
}

func (l *Lease) asLikelyLost() *Lease {
	view := *l
	view.Verdict, view.Why = LikelyLost, ""
	return &view
}
