package health

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// keptPauses is how many of a lease's longest are kept, since some prove only later to have been handovers.
const keptPauses = 16

// renewals is what is known of one lease's.
type renewals struct {
	last   time.Time
	holder evidence.Client
	// pauses are those after which the same client went on, and troubled the longest that got a verdict.
	pauses   []evidence.Period
	troubled evidence.Period
}

func (r *renewals) add(run *evidence.Run, deadline time.Duration) {
	client := run.Client.At(run.Writer)
	r.addPause(run.Longest, deadline)
	if client == r.holder {
		r.addPause(evidence.Between(r.last, run.Start), deadline)
	}
	if run.End.After(r.last) {
		r.last, r.holder = run.End, client
	}
}

// addPause leaves one past the deadline to the analysis, which tells a loss from a restart or a missing log.
func (r *renewals) addPause(pause evidence.Period, deadline time.Duration) {
	if pause.Duration() <= 0 || pause.Duration() > deadline {
		return
	}
	r.pauses = append(r.pauses, pause)
	slices.SortStableFunc(r.pauses, longestFirst)
	r.pauses = r.pauses[:min(len(r.pauses), keptPauses)]
}

func longestFirst(a, b evidence.Period) int {
	return cmp.Compare(b.Duration(), a.Duration())
}

// AddRun takes them in order of time, each with its lease's deadline.
func (g *Gatherer) AddRun(run *evidence.Run, deadline time.Duration) {
	if run.Kind != evidence.Renewing || !g.touches(run.Period) {
		return
	}
	if r := entry(g, g.leases, run.Lease); r != nil {
		r.add(run, deadline)
		g.deadlines[run.Lease] = deadline
	}
}

// AddGap takes any that the analysis has settled.
func (g *Gatherer) AddGap(gap *lease.Gap) {
	r := g.leases[gap.Lease]
	switch {
	case r == nil || !g.touches(gap.Unrenewed):
	case gap.IsPlanned():
		r.pauses = slices.DeleteFunc(r.pauses, func(p evidence.Period) bool { return p.Overlap(gap.Unrenewed) > 0 })
	case gap.Verdict() != "" && gap.Unrenewed.Duration() > r.troubled.Duration():
		r.troubled, g.deadlines[gap.Lease] = gap.Unrenewed, gap.Deadline.Length
	}
}

func (g *Gatherer) tightestLeases() []Lease {
	all := []Lease{}
	for name, r := range g.leases {
		longest := slices.MinFunc(append(r.pauses, r.troubled), longestFirst)
		if longest.IsZero() {
			continue
		}
		room := lease.Headroom{Deadline: g.deadlines[name], Longest: longest.Duration()}
		all = append(all, Lease{name.Namespace, name.Name, seconds(room.Deadline), seconds(room.Longest), longest.Start.UTC(), math.Round(room.Share()*1000) / 1000})
	}
	slices.SortFunc(all, func(a, b Lease) int {
		return cmp.Or(cmp.Compare(a.Headroom, b.Headroom), cmp.Compare(b.LongestGap/b.Deadline, a.LongestGap/a.Deadline), cmp.Compare(a.FullName(), b.FullName()))
	})
	return all
}

func (l Lease) isOfNode() bool {
	return l.Namespace == apipath.NodeLeaseNamespace
}
