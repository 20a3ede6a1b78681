package incident

import (
	"cmp"
	"net/http"
	"slices"
	"sort"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// sentTimeout is the ?timeout= of a request that ended at the given time.
type sentTimeout struct {
	at     time.Time
	length time.Duration
	share  Share
}

// timeouts holds those of one lease. Anyone may read a lease, so only its contenders' say what its deadline is.
type timeouts struct {
	hasContender bool
	byContenders []sentTimeout
	// byOthers counts each length. They stand in where no contender is known, since an abort line names no client.
	byOthers map[time.Duration]int
	// shares has that of each length, since only some of a client's lines name it.
	shares map[time.Duration]Share
}

func (t *timeouts) add(at time.Time, length time.Duration, share Share, isContender bool) {
	if length == 0 {
		return
	}
	if t.shares == nil {
		t.shares, t.byOthers = map[time.Duration]Share{}, map[time.Duration]int{}
	}
	if isContender {
		t.shares[length] = max(t.shares[length], share)
	}
	t.hasContender = t.hasContender || isContender
	switch {
	case length == NoTimeout:
	case isContender:
		t.byContenders = append(t.byContenders, sentTimeout{at: at, length: length})
	default:
		t.byOthers[length]++
	}
}

// changes returns the time-outs in order, each from when it was first sent. An operator may set another deadline at any time.
func (t *timeouts) changes() []sentTimeout {
	if !t.hasContender && len(t.byOthers) > 0 {
		return []sentTimeout{{length: commonest(t.byOthers)}}
	}
	slices.SortFunc(t.byContenders, func(a, b sentTimeout) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.length, b.length)) })
	changes := slices.CompactFunc(t.byContenders, func(a, b sentTimeout) bool { return a.length == b.length })
	for i := range changes {
		changes[i].share = t.shares[changes[i].length]
	}
	return changes
}

// commonest takes the shorter of two that are as common, since the longer could hide a loss.
func commonest(counts map[time.Duration]int) (best time.Duration) {
	for length, n := range counts {
		if n > counts[best] || n == counts[best] && length < best {
			best = length
		}
	}
	return best
}

// sentBy returns the last time-out that was sent by then, or else the first.
func sentBy(changes []sentTimeout, at time.Time) sentTimeout {
	next := sort.Search(len(changes), func(i int) bool { return changes[i].at.After(at) })
	return changes[max(next-1, 0)]
}

func (c *cluster) heldTimeouts() map[apipath.Target]*timeouts {
	held := map[apipath.Target]*timeouts{}
	for lease, h := range c.leases {
		if lease.LeasePurpose() == apipath.LeaderElection { // nodes are many, and their deadline is not theirs to set
			entry(held, lease).addHistory(h)
		}
	}
	for _, r := range c.requests {
		if lease, isLease := r.lease(); isLease {
			entry(held, lease).add(r.End, r.Timeout, r.Share, r.Method == http.MethodPut || apipath.IsElector(r.UserAgent))
		}
	}
	for _, s := range c.signs.of(ElectorFailed) {
		entry(held, s.Lease).add(s.End, s.Timeout, unknownClient, true)
	}
	return held
}

func (t *timeouts) addHistory(h *history) {
	for _, renewed := range h.renewed {
		for _, s := range *renewed {
			t.add(s.End, s.timeout, s.share, s.Duration() > 0) // one write alone may be anyone's
		}
	}
	for _, asked := range h.asked {
		for _, s := range *asked {
			t.add(s.End, s.timeout, s.share, false)
		}
	}
}
