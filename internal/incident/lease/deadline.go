package lease

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

const (
	// DefaultElectionDeadline is client-go's usual renew deadline.
	DefaultElectionDeadline = 10 * time.Second
	// DefaultNodeDeadline is the node lifecycle controller's grace period, which is longerGrace from 1.32.
	DefaultNodeDeadline           = 40 * time.Second
	longerGrace, longerGraceMinor = 50 * time.Second, 32
	// heartbeat is how often a kubelet renews its lease, and how long it waits for an answer.
	heartbeat = 10 * time.Second
	// leastTimeout is the least that client-go sends, whatever the deadline. The server's own election sends it with one of 10 s.
	leastTimeout = time.Second
	// A lease's duration and one retry, in renew deadlines. By default that is 1.7.
	usualLease, longestLease = 2, 4
)

// Deadlines are those that the user set. They win over what the logs show; a zero one is not set.
type Deadlines struct {
	Election, Node time.Duration
	// ByLease is keyed by NAMESPACE/NAME.
	ByLease map[string]time.Duration
}

// CheckDeadline says what is wrong with a deadline, if anything.
func CheckDeadline(d time.Duration) error {
	if d < time.Second || d > time.Hour {
		return fmt.Errorf("must be between 1s and 1h, got %v", d)
	}
	return nil
}

// CheckLeaseDeadline is CheckDeadline for an entry of ByLease.
func CheckLeaseDeadline(lease string, d time.Duration) error {
	namespace, name, _ := strings.Cut(lease, "/")
	if namespace == "" || name == "" || strings.Contains(name, "/") {
		return fmt.Errorf("must name a lease as NAMESPACE/NAME, got %q", lease)
	}
	return CheckDeadline(d)
}

// Deadline is how long a lease's holder can go without a renewal.
type Deadline struct {
	Length time.Duration
	// Source is "setting", "request" or "default".
	Source  string
	purpose string
	// least is under Length if the logs leave open which of the two it is. It may be zero otherwise.
	least time.Duration
}

// shortest returns the shortest deadline that the logs allow.
func (d Deadline) shortest() Deadline {
	d.Length, d.least = cmp.Or(d.least, d.Length), 0
	return d
}

// RetryGap is the longest pause between a failure and its retry. A longer one may hide a success,
// which is too fast to print. An elector retries after a fifth of its deadline, and a kubelet backs off for up to 7 s.
func (d Deadline) RetryGap() time.Duration {
	if d.purpose == apipath.LeaderElection {
		return max(d.Length*3/10, 3*time.Second)
	}
	return 8 * time.Second
}

// SafeGap is a time between renewals that is surely in order.
func (d Deadline) SafeGap() time.Duration {
	if d.purpose == apipath.NodeHeartbeat {
		return d.Length / 2
	}
	return d.Length
}

// fatalGap is the time between renewals past which the holder has given up. An elector's deadline starts one
// retry period after its last success (client-go's renew), and in common settings that is at most two fifths of it.
func (d Deadline) fatalGap() time.Duration {
	if d.purpose == apipath.NodeHeartbeat {
		return d.Length
	}
	return d.Length * 7 / 5
}

// Rules holds what the user and the logs say of a cluster's deadlines.
type Rules struct {
	Set      Deadlines
	Cluster  string
	Timeouts *Timeouts
	// Minor is the N of the cluster's version 1.N, or zero.
	Minor int
}

// Deadline returns the lease's at that time.
func (rules *Rules) Deadline(lease apipath.Target, at time.Time) Deadline {
	return rules.of(lease, rules.Timeouts.at(rules.Cluster, lease, at))
}

// SafeGap returns that of the pulse's lease, by the time-out that the pulse has.
func (rules *Rules) SafeGap(p *evidence.Pulse) time.Duration {
	if p.Lease.LeasePurpose() == apipath.APIServerIdentity {
		return heartbeat + evidence.Skew
	}
	unversioned := Rules{Set: rules.Set} // the version may show only later, and runs must not depend on when
	return unversioned.of(p.Lease, timeout{length: p.Timeout, share: p.Share}).shortest().SafeGap()
}

func (rules *Rules) of(lease apipath.Target, sent timeout) Deadline {
	set, purpose := rules.Set, lease.LeasePurpose()
	var own time.Duration
	if len(set.ByLease) > 0 {
		own = set.ByLease[lease.FullName()]
	}
	isNode := purpose == apipath.NodeHeartbeat
	switch {
	case own != 0:
		return Deadline{Length: own, Source: "setting", purpose: purpose}
	case purpose == apipath.APIServerIdentity:
		return Deadline{Length: time.Hour, Source: "default", purpose: purpose}
	case isNode && set.Node != 0:
		return Deadline{Length: set.Node, Source: "setting", purpose: purpose}
	case isNode && rules.Minor >= longerGraceMinor:
		return Deadline{Length: longerGrace, Source: "default", purpose: purpose}
	case isNode:
		return Deadline{Length: DefaultNodeDeadline, Source: "default", purpose: purpose}
	case set.Election != 0:
		return Deadline{Length: set.Election, Source: "setting", purpose: purpose}
	case sent.length > leastTimeout:
		least, most := sent.share.Deadlines(sent.length)
		return Deadline{Length: most, Source: "request", purpose: purpose, least: least}
	default:
		return Deadline{Length: DefaultElectionDeadline, Source: "default", purpose: purpose}
	}
}

// Patience is how long r's client waits for one answer. For what is no lease it is a token second.
func (rules *Rules) Patience(r *evidence.Request) time.Duration {
	const serversLimit = time.Minute
	lease, isLease := r.Lease()
	if !isLease {
		return time.Second
	}
	switch sent := cmp.Or(max(r.Timeout, 0), rules.Timeouts.at(rules.Cluster, lease, r.End).length); {
	case sent > 0:
		return min(sent, serversLimit)
	case lease.LeasePurpose() == apipath.LeaderElection:
		return min(max(rules.Deadline(lease, r.End).Length/2, time.Second), serversLimit)
	default:
		return heartbeat
	}
}
