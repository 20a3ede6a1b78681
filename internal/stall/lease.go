package stall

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
)

// Verdicts lists them from mild to grave.
var Verdicts = []string{Delayed, AtRisk, LikelyLost}

// Deadlines say how long a holder can go without a renewal. The server never logs a client's own.
type Deadlines struct {
	Election, Node time.Duration
}

// DefaultDeadlines are client-go's renew deadline and the node lease's duration.
var DefaultDeadlines = Deadlines{Election: 10 * time.Second, Node: 40 * time.Second}

// CheckDeadline says what is wrong with a deadline, if anything.
func CheckDeadline(d time.Duration) error {
	if d < time.Second || d > time.Hour {
		return fmt.Errorf("must be between 1s and 1h, got %v", d)
	}
	return nil
}

func (d Deadlines) of(lease apipath.Target) time.Duration {
	switch lease.LeasePurpose() {
	case apipath.NodeHeartbeat:
		return d.Node
	case apipath.APIServerIdentity:
		return time.Hour
	default:
		return d.Election
	}
}

// requestTimeout is how long a client waits for one answer: the stock value for a lease, and else a token second.
func (d Deadlines) requestTimeout(target apipath.Target) time.Duration {
	switch {
	case !target.IsLease():
		return time.Second
	case target.LeasePurpose() == apipath.LeaderElection:
		return max(d.Election/2, time.Second)
	default:
		return 10 * time.Second
	}
}

// retryGap is the longest pause between a failure and its retry. A longer one may hide a success,
// which is too fast to print. An elector retries after 2 s, and a kubelet backs off for up to 7 s.
func (d Deadlines) retryGap(lease apipath.Target) time.Duration {
	if lease.LeasePurpose() == apipath.LeaderElection {
		return max(d.Election*3/10, 3*time.Second)
	}
	return 8 * time.Second
}

// Lease is what happened to one lease.
type Lease struct {
	Namespace, Name, Purpose string
	Verdict                  string
	// Since and Unanswered give its longest stretch without a good answer.
	Since      time.Time
	Unanswered time.Duration
	Deadline   time.Duration
	Requests   []*Request
}

// run is one client's requests for a lease, from a first one to its next success.
type run struct {
	requests   []*Request
	start, end time.Time
	// gaveUp is when the last failure ended, and failures how many there were.
	gaveUp   time.Time
	failures int
}

// mayHaveFailed reports a read that printed no step. Servers of that age write no time-out line either.
func (r *Request) mayHaveFailed() bool {
	return r.flat && r.isRead && !r.hasItems
}

// runsByLease groups requests, which are sorted by start. stallEnd is when the server answered again.
func runsByLease(requests []*Request, stallEnd time.Time, deadlines Deadlines) (leases []apipath.Target, runs map[apipath.Target][]*run) {
	type holder struct {
		lease apipath.Target
		caller
	}
	runs = map[apipath.Target][]*run{}
	failing := map[holder]*run{}
	for _, r := range requests {
		if r.kind != apiRequest || !r.Target.IsLease() {
			continue
		}
		h := holder{apipath.Lease(r.Target.Namespace, r.Target.Name), r.caller()}
		current := failing[h]
		if current == nil || r.Start.Sub(current.end) > deadlines.retryGap(h.lease) {
			if runs[h.lease] == nil {
				leases = append(leases, h.lease)
			}
			current = &run{start: r.Start}
			runs[h.lease] = append(runs[h.lease], current)
		}
		current.requests, current.end = append(current.requests, r), later(current.end, r.End)
		if failing[h] = nil; r.Failure != "" || r.mayHaveFailed() && r.End.Add(release).Before(stallEnd) {
			current.gaveUp, current.failures, failing[h] = current.end, current.failures+1, current
		}
	}
	return leases, runs
}

func (r *run) judge(lease apipath.Target, deadlines Deadlines) *Lease {
	judged := &Lease{
		Namespace: lease.Namespace, Name: lease.Name, Purpose: lease.LeasePurpose(), Verdict: Delayed,
		Since: r.start, Unanswered: r.end.Sub(r.start), Deadline: deadlines.of(lease), Requests: r.requests,
	}
	// The client's clock starts before its request reaches the handler.
	slack := judged.Deadline / 20
	// One time-out line alone says nothing of how long its request took.
	enough := r.failures > 1 || r.failures == 1 && !r.requests[0].Estimated
	switch {
	case enough && r.gaveUp.Sub(r.start) >= judged.Deadline-slack:
		judged.Verdict = LikelyLost
	case judged.Unanswered >= judged.Deadline/2, r.failures > 0 && judged.Purpose != apipath.APIServerIdentity:
		judged.Verdict = AtRisk
	}
	return judged
}

func worstFirst(a, b *Lease) int {
	return cmp.Or(slices.Index(Verdicts, b.Verdict)-slices.Index(Verdicts, a.Verdict),
		cmp.Compare(b.Unanswered.Seconds()/b.Deadline.Seconds(), a.Unanswered.Seconds()/a.Deadline.Seconds()),
		cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// judgeLeases gives each lease in a stall the verdict of its worst run.
func judgeLeases(requests []*Request, stallEnd time.Time, deadlines Deadlines) []*Lease {
	leases, runs := runsByLease(requests, stallEnd, deadlines)
	judged := make([]*Lease, len(leases))
	for i, lease := range leases {
		var all []*Request
		for _, r := range runs[lease] {
			all = append(all, r.requests...)
			if next := r.judge(lease, deadlines); judged[i] == nil || worstFirst(next, judged[i]) < 0 {
				judged[i] = next
			}
		}
		judged[i].Requests = all
	}
	slices.SortFunc(judged, worstFirst)
	return judged
}

// lostAlone finds the leases that were likely lost while no other client suffered.
func lostAlone(requests []*Request, deadlines Deadlines) (lost []*Lease) {
	leases, runs := runsByLease(requests, time.Time{}, deadlines)
	for _, lease := range leases {
		for _, r := range runs[lease] {
			if judged := r.judge(lease, deadlines); judged.Verdict == LikelyLost {
				lost = append(lost, judged)
			}
		}
	}
	return lost
}
