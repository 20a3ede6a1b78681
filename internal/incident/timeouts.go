package incident

import (
	"hash/maphash"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// timeouts holds how long each lease's client waits for an answer, where a line shows that.
type timeouts map[apipath.Target]time.Duration

func (c *cluster) heldTimeouts() timeouts {
	held := timeouts{}
	for lease, h := range c.leases {
		held[lease] = h.timeout
	}
	for _, r := range c.requests {
		if lease, isLease := r.lease(); isLease {
			held[lease] = max(held[lease], r.Timeout)
		}
	}
	for _, s := range c.signs.of(ElectorFailed) {
		held[s.Lease] = max(held[s.Lease], s.Timeout)
	}
	return held
}

// rulesFor returns the cluster's rules, and remembers its time-outs for when the lines that show them have been let go.
// Few lines do, and by the default deadline a patient holder would seem to have lost its lease.
func (a *Analyzer) rulesFor(name string) *leaseRules {
	c := a.clusters[name]
	held := c.heldTimeouts()
	for lease, timeout := range held {
		a.rememberTimeout(name, lease, timeout)
	}
	timeoutOf := func(lease apipath.Target) time.Duration {
		if timeout := held[lease]; timeout > 0 {
			return timeout
		}
		return a.timeouts[a.timeoutKey(name, lease)]
	}
	return &leaseRules{set: c.set, minor: c.minor, timeoutOf: timeoutOf}
}

func (a *Analyzer) rememberTimeout(cluster string, lease apipath.Target, timeout time.Duration) {
	// Only an election's deadline follows from its time-out.
	if timeout == 0 || lease.LeasePurpose() != apipath.LeaderElection {
		return
	}
	a.timeouts[a.timeoutKey(cluster, lease)] = timeout
	if len(a.timeouts) > maxDeadlines {
		call(a.options.Bound, BoundDeadlines)
		clear(a.timeouts)
	}
}

// timeoutKey is a hash, since names can be long.
func (a *Analyzer) timeoutKey(cluster string, lease apipath.Target) uint64 {
	return maphash.Comparable(a.seen.seed, [...]string{cluster, lease.Namespace, lease.Name})
}
