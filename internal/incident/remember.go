package incident

import (
	"hash/maphash"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// rulesFor returns the cluster's rules, and remembers its time-outs for when the lines that show them have been let go.
// Few lines do, and by the default deadline a patient holder would seem to have lost its lease.
func (a *Analyzer) rulesFor(name string) *leaseRules {
	c := a.clusters[name]
	changesOf := map[apipath.Target][]sentTimeout{}
	for lease, held := range c.heldTimeouts() {
		changes := held.changes()
		if len(changes) == 0 {
			continue
		}
		changesOf[lease] = changes
		if held.hasContender { // a bystander's would stay on for a holder that sends none
			a.rememberTimeout(name, lease, changes[len(changes)-1])
		}
	}
	timeoutAt := func(lease apipath.Target, at time.Time) sentTimeout {
		if changes, isHeld := changesOf[lease]; isHeld {
			return sentBy(changes, at)
		}
		return a.timeouts[a.timeoutKey(name, lease)]
	}
	return &leaseRules{set: c.set, minor: c.minor, timeoutAt: timeoutAt, cadences: c.cadences()}
}

func (a *Analyzer) rememberTimeout(cluster string, lease apipath.Target, timeout sentTimeout) {
	// Only an election's deadline follows from its time-out.
	if lease.LeasePurpose() != apipath.LeaderElection {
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

// rememberFault keeps a fault's time, since a holder's pause beside it shows only when the holder is back.
func (c *cluster) rememberFault(i *Incident) {
	if i.family.silent != "" || i.isLoop() || c.isBackground(i) {
		return
	}
	c.pastFaults = slices.DeleteFunc(c.pastFaults, func(p Period) bool { return !p.near(i.Period, recall) })
	c.pastFaults = append(c.pastFaults, i.Period)
}

func (c *cluster) hadFaultNear(p Period) bool {
	return slices.ContainsFunc(c.pastFaults, func(fault Period) bool { return fault.near(p, skew) })
}
