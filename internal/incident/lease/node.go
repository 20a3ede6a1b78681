package lease

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

var managersLease, schedulersLease = apipath.Lease("kube-system", evidence.Manager), apipath.Lease("kube-system", evidence.Scheduler)

// showsManager reports whether a log of all requests has the controller manager's, and so would have a node being marked.
func (b *Book) showsManager() bool {
	r := b.records[leaseName{managersLease.Namespace, managersLease.Name}]
	return r != nil && len(r.contenders) > 0
}

// pardonNodes spares the nodes that no one was there to mark. A controller manager that has lost its own lease
// exits, and the next one counts every node's grace period from its own start (nodelifecycle's tryUpdateNodeHealth).
func pardonNodes(gaps []*Gap) {
	var absences []evidence.Period
	for _, g := range gaps {
		if g.Lease == managersLease && g.IsLost() {
			absences = append(absences, g.vacancy())
		}
	}
	for _, node := range gaps {
		if node.Deadline.purpose != apipath.NodeHeartbeat || !node.IsLost() || node.Ending == Marked {
			continue
		}
		silence := node.Unrenewed
		if silence.IsZero() {
			silence = evidence.Between(node.Start.Add(-heartbeat), node.End)
		}
		away := pick.Where(absences, func(p evidence.Period) bool { return p.Near(silence, 0) })
		slices.SortFunc(away, func(a, b evidence.Period) int { return a.Start.Compare(b.Start) })
		if len(away) > 0 && evidence.LongestGap(away, silence) < node.Deadline.Length {
			node.Ending = Pardoned
		}
	}
}

// vacancy is the time in which the lease had no holder at work. That lasts for as long as its successors failed too.
func (g *Gap) vacancy() evidence.Period {
	away := g.Period
	away.Cover(g.Unrenewed)
	for _, s := range g.record.struggles {
		if g.Unrenewed.IsZero() && s.Near(away, usualLease*g.Deadline.Length) && s.End.After(away.End) {
			away.End = s.End
		}
	}
	return away
}

// OverdueNodes counts those that have missed a heartbeat, and whose grace has yet to run out.
func (b *Book) OverdueNodes(now time.Time) (overdue int) {
	for _, r := range b.records {
		if r.lease.LeasePurpose() != apipath.NodeHeartbeat {
			continue
		}
		silence := now.Sub(evidence.Whole(r.tenures()).End)
		overdue += one(silence > heartbeat*3/2 && silence <= b.Rules.Deadline(r.lease, now).Length+heartbeat)
	}
	return overdue
}
