package incident

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// Verdicts on a lease.
const (
	Delayed    = "delayed"
	AtRisk     = "at_risk"
	LikelyLost = "likely_lost"
	Lost       = "lost"
)

// Verdicts lists them from mild to grave.
var Verdicts = []string{Delayed, AtRisk, LikelyLost, Lost}

// StallVerdicts are those that one server's view can have.
var StallVerdicts = Verdicts[:3]

var controllerManager = apipath.Lease("kube-system", "kube-controller-manager")

// Lease is one stretch in which a client of a lease had no good answer.
type Lease struct {
	Period
	Namespace, Name, Purpose string
	Deadline                 Deadline
	// Why explains a Verdict of AtRisk on a lease that went unanswered past its deadline.
	Verdict, Why string
	Requests     []*Request

	// Server is the one that its client asked, or else the log that tells of it.
	Server *Writer
	// Holder is its client, and Successor the one that took it over, where the logs name them.
	Holder, Successor string
	// Confessed says that the one who decides has logged the loss: the holder, or for a node the controller manager.
	Confessed bool
	// Lines show a loss that its requests do not.
	Lines []Line
}

func newLease(lease apipath.Target, deadline Deadline) *Lease {
	return &Lease{Namespace: lease.Namespace, Name: lease.Name, Purpose: lease.LeasePurpose(), Deadline: deadline}
}

// IsLost reports whether it was lost, or likely lost.
func (l *Lease) IsLost() bool {
	return l.Verdict == Lost || l.Verdict == LikelyLost
}

// FullName is NAMESPACE/NAME.
func (l *Lease) FullName() string {
	return l.Namespace + "/" + l.Name
}

func (l *Lease) target() apipath.Target {
	return apipath.Lease(l.Namespace, l.Name)
}

func (r *Request) lease() (lease apipath.Target, ok bool) {
	if !r.kind.locks || r.IsInternal() {
		return apipath.Target{}, false
	}
	return apipath.Lease(r.Target.Namespace, r.Target.Name), true
}

func (r *Request) wasGivenUp() bool {
	return r.Failure != "" || r.cutOff
}

// judgeLeases cuts each client's requests for a lease, on whichever server, into stretches
// that end at a success, and judges each. requests are sorted by start.
func (c *cluster) judgeLeases(requests []*Request, rules *leaseRules) (leases []*Lease) {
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
		if current == nil || r.Start.Sub(current.End) > current.Deadline.retryGap() {
			current = newLease(lease, rules.deadline(lease, r.End))
			current.Server, current.Holder = r.Writer, r.process().String()
			leases = append(leases, current)
		}
		current.Cover(r.Period)
		current.Requests = append(current.Requests, r)
		if r.wasGivenUp() {
			failing[h] = current
		}
	}
	return slices.DeleteFunc(leases, func(l *Lease) bool {
		first := l.Requests[0]
		lease, _ := first.lease()
		isStandby, since := c.standing(lease, first.process(), l.Deadline, l.Start)
		l.judge(since)
		if c.wasOnlyTurnedAway(l) {
			isStandby = isStandby || c.wasRenewedIn(lease, l.Period)
			l.judgeAsNeverHeld()
		}
		return isStandby && !first.Estimated()
	})
}

// wasOnlyTurnedAway reports a client whose reads were refused, and that nothing shows to have held the lease.
func (c *cluster) wasOnlyTurnedAway(l *Lease) bool {
	if !all(l.Requests, func(r *Request) bool { return r.isRead() && r.wasTurnedAway() }) {
		return false
	}
	h := c.leases[l.target()]
	return h == nil || len(h.renewedJustBefore(l.Requests[0].process(), l.Deadline, l.Start)) == 0
}

// judgeAsNeverHeld lets a few refusals pass, since a new client's rights can come a moment after it does.
func (l *Lease) judgeAsNeverHeld() {
	if !l.IsLost() {
		l.Verdict = Delayed
		return
	}
	l.Verdict, l.Why = AtRisk, "its client was not allowed to read it, and is not seen to have held it"
}

// judge goes by the failures from since on.
func (l *Lease) judge(since time.Time) {
	var failing Period
	for _, r := range l.Requests {
		if r.wasGivenUp() {
			failing.Cover(Period{since, later(since, r.End)})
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
	case l.Duration() >= limit && !l.Requests[len(l.Requests)-1].wasGivenUp():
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
		if manager.Namespace != controllerManager.Namespace || manager.Name != controllerManager.Name || !manager.IsLost() {
			continue
		}
		for _, node := range leases {
			if node.Purpose != apipath.NodeHeartbeat || node.Verdict != LikelyLost || node.Confessed || !node.near(manager.Period, 0) {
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
func worstOfEach(leases []*Lease) (worst []*Lease) {
	byName := map[[2]string]*Lease{}
	for _, l := range leases {
		name := [2]string{l.Namespace, l.Name}
		kept := byName[name]
		if kept == nil {
			kept = new(*l)
			kept.Requests = slices.Clip(l.Requests) // so that appending leaves l's alone
			byName[name] = kept
			worst = append(worst, kept)
			continue
		}
		if worstFirst(l, kept) < 0 {
			earlier := kept.Requests
			*kept = *l
			kept.Requests = earlier
		}
		kept.Requests = append(kept.Requests, l.Requests...)
	}
	slices.SortFunc(worst, worstFirst)
	return worst
}

func worstFirst(a, b *Lease) int {
	share := func(l *Lease) float64 { return l.Duration().Seconds() / l.Deadline.Length.Seconds() }
	order := cmp.Or(slices.Index(Verdicts, b.Verdict)-slices.Index(Verdicts, a.Verdict), cmp.Compare(share(b), share(a)))
	if order != 0 {
		return order
	}
	return cmp.Compare(a.FullName(), b.FullName())
}
