package incident

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// Verdicts on a lease.
const (
	Delayed    = "delayed"
	AtRisk     = "at_risk"
	LikelyLost = "likely_lost"
)

// Verdicts lists them from mild to grave.
var Verdicts = []string{Delayed, AtRisk, LikelyLost}

// Lease is one stretch in which a client of a lease had no good answer.
type Lease struct {
	Period
	Namespace, Name, Purpose string
	Deadline                 Deadline
	// Why explains a Verdict of AtRisk on a lease that went unanswered past its deadline.
	Verdict, Why string
	Requests     []*Request
}

// FullName is NAMESPACE/NAME.
func (l *Lease) FullName() string {
	return l.Namespace + "/" + l.Name
}

func (r *Request) lease() (lease apipath.Target, ok bool) {
	return apipath.Lease(r.Target.Namespace, r.Target.Name), r.Target.IsLease() && !r.IsInternal()
}

func (r *Request) wasGivenUp() bool {
	return r.Failure != "" || r.abandoned
}

// judgeLeases cuts each client's requests for a lease, on whichever server, into stretches
// that end at a success, and judges each. requests are sorted by start.
func judgeLeases(requests []*Request, rules *leaseRules) (leases []*Lease) {
	type holder struct {
		lease apipath.Target
		caller
	}
	failing := map[holder]*Lease{}
	for _, r := range requests {
		lease, isLease := r.lease()
		if !isLease {
			continue
		}
		h := holder{lease, r.caller()}
		current := failing[h]
		delete(failing, h)
		if !r.IsSlow() && !r.wasGivenUp() {
			continue
		}
		if current == nil || r.Start.Sub(current.End) > current.Deadline.retryGap() {
			current = &Lease{Namespace: lease.Namespace, Name: lease.Name, Purpose: lease.LeasePurpose(), Deadline: rules.deadline(lease)}
			leases = append(leases, current)
		}
		current.Cover(r.Period)
		current.Requests = append(current.Requests, r)
		if r.wasGivenUp() {
			failing[h] = current
		}
	}
	for _, l := range leases {
		l.judge()
	}
	pardonNodes(leases)
	return leases
}

func (l *Lease) judge() {
	var failing Period
	for _, r := range l.Requests {
		if r.wasGivenUp() {
			failing.Cover(r.Period)
		}
	}
	// The client's clock starts before its request reaches the handler.
	limit := l.Deadline.Length - l.Deadline.Length/20
	switch {
	case l.Purpose == apipath.NodeHeartbeat && heartbeat+l.Duration() >= l.Deadline.Length:
		// The controller counts from the last renewal that it saw, a heartbeat before the first that stuck.
		l.Verdict = LikelyLost
	case l.Purpose != apipath.NodeHeartbeat && failing.Duration() >= limit:
		l.Verdict = LikelyLost
	case l.Purpose == apipath.APIServerIdentity, failing.Start.IsZero() && l.Duration() < l.Deadline.Length/2:
		l.Verdict = Delayed
	case l.Duration() >= limit:
		l.Verdict = AtRisk
		l.Why = fmt.Sprintf("its client was still waiting after %.1f s and got its answer, so it had not given up", l.Duration().Seconds())
	default:
		l.Verdict = AtRisk
	}
}

// pardonNodes spares the nodes that no one was there to mark. A controller manager that has lost its own lease
// exits, and the next one counts every node's grace period from its own start (nodelifecycle's tryUpdateNodeHealth).
func pardonNodes(leases []*Lease) {
	for _, manager := range leases {
		if manager.FullName() != "kube-system/kube-controller-manager" || manager.Verdict != LikelyLost {
			continue
		}
		for _, node := range leases {
			if node.Purpose != apipath.NodeHeartbeat || node.Verdict != LikelyLost || !node.near(manager.Period, 0) {
				continue
			}
			markedBefore := manager.Start.Sub(node.Start)+heartbeat >= node.Deadline.Length
			markedAfter := node.End.Sub(manager.End) >= node.Deadline.Length
			if !markedBefore && !markedAfter {
				node.Verdict, node.Why = AtRisk, "the controller manager lost its own lease, which starts every node's grace period anew"
			}
		}
	}
}

// worstOfEach keeps the worst stretch of each lease, with the requests of all, and sorts them worst first.
func worstOfEach(leases []*Lease) []*Lease {
	var worst []*Lease
	for _, same := range groupBy(leases, (*Lease).FullName) {
		kept := *slices.MinFunc(same, worstFirst)
		kept.Requests = nil
		for _, l := range same {
			kept.Requests = append(kept.Requests, l.Requests...)
		}
		worst = append(worst, &kept)
	}
	slices.SortFunc(worst, worstFirst)
	return worst
}

func worstFirst(a, b *Lease) int {
	share := func(l *Lease) float64 { return l.Duration().Seconds() / l.Deadline.Length.Seconds() }
	return cmp.Or(slices.Index(Verdicts, b.Verdict)-slices.Index(Verdicts, a.Verdict),
		cmp.Compare(share(b), share(a)), cmp.Compare(a.FullName(), b.FullName()))
}
