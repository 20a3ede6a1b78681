package lease

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

const (
	// MaxTimeouts bounds the leases whose time-outs are remembered: 100 controllers in each of 1,000 clusters.
	MaxTimeouts = 100_000
	// maxLengths bounds the different ones of a lease. Past it, the one that was sent longest ago goes.
	maxLengths = 8
)

// Timeouts remembers the ?timeout= that each election's clients sent. Few lines may show it, and hours from a fault.
// It takes evidence in any order.
type Timeouts struct {
	// Full is called when it has had to forget them all.
	Full    func()
	byLease map[leaseKey][]timeout
}

type leaseKey struct {
	cluster, namespace, name string
}

// timeout is one length, and when it was sent. Anyone may read a lease, so only its contenders' say what its deadline is.
type timeout struct {
	evidence.Period
	length        time.Duration
	share         evidence.Share
	isContender   bool
	count, writes int
}

// NoteRun takes any run.
func (t *Timeouts) NoteRun(cluster string, run *evidence.Run) {
	sent := timeout{Period: run.Period, length: run.Timeout, share: run.Share, count: run.Count}
	if run.Kind == evidence.Renewing {
		sent.writes = run.Count
	}
	t.note(cluster, run.Lease, sent)
}

// NoteRequest takes any sight of a request.
func (t *Timeouts) NoteRequest(cluster string, r *evidence.Request) {
	if lease, isLease := r.Lease(); isLease {
		isContender := r.Method == http.MethodPut || apipath.IsElector(r.UserAgent)
		t.note(cluster, lease, timeout{Period: evidence.Instant(r.End), length: r.Timeout, share: r.Share, isContender: isContender, count: 1})
	}
}

// NoteSign takes any sign.
func (t *Timeouts) NoteSign(cluster string, s *evidence.Sign) {
	t.note(cluster, s.Lease, timeout{Period: s.Period, length: s.Timeout, isContender: true, count: 1})
}

func (t *Timeouts) note(cluster string, lease apipath.Target, sent timeout) {
	// Nodes are many, and their deadline is not theirs to set.
	if sent.length == 0 || lease.Name == "" || lease.LeasePurpose() != apipath.LeaderElection {
		return
	}
	all := t.byLease[leaseKey{cluster, lease.Namespace, lease.Name}]
	if at := slices.IndexFunc(all, func(known timeout) bool { return known.length == sent.length }); at >= 0 {
		all[at].add(sent)
		return
	}
	if all == nil && len(t.byLease) >= MaxTimeouts {
		t.byLease = nil
		t.Full()
	}
	if t.byLease == nil {
		t.byLease = map[leaseKey][]timeout{}
	}
	slices.SortFunc(all, func(a, b timeout) int { return b.End.Compare(a.End) })
	first := timeout{length: sent.length}
	first.add(sent)
	t.byLease[leaseKey{cluster, strings.Clone(lease.Namespace), strings.Clone(lease.Name)}] = append(all[:min(len(all), maxLengths-1)], first)
}

func (t *timeout) add(sent timeout) {
	t.Cover(sent.Period)
	t.count, t.writes = t.count+sent.count, t.writes+sent.writes
	t.isContender = t.isContender || sent.isContender || t.writes > 1 // one write alone may be anyone's
	if sent.isContender || sent.writes > 0 {
		t.share = max(t.share, sent.share)
	}
}

// at returns the last that a contender had sent by then, or else the first. Where none is known, the commonest stands in.
func (t *Timeouts) at(cluster string, lease apipath.Target, at time.Time) (best timeout) {
	all := t.byLease[leaseKey{cluster, lease.Namespace, lease.Name}]
	hasContender := slices.ContainsFunc(all, func(known timeout) bool { return known.isContender })
	for _, sent := range all {
		switch {
		case sent.length == evidence.NoTimeout, hasContender && !sent.isContender:
		case best.length == 0, hasContender && sent.isNearer(best, at):
			best = sent
		case !hasContender && cmp.Or(sent.count-best.count, cmp.Compare(best.length, sent.length)) > 0: // the longer could hide a loss
			best = sent
		}
	}
	return best
}

// isNearer reports whether t is more likely than other to have been in force at that time. An operator may set another whenever it likes.
func (t *timeout) isNearer(other timeout, at time.Time) bool {
	if t.Start.After(at) || other.Start.After(at) {
		return t.Start.Before(other.Start)
	}
	return cmp.Or(evidence.Earlier(t.End, at).Compare(evidence.Earlier(other.End, at)), t.Start.Compare(other.Start)) > 0
}
