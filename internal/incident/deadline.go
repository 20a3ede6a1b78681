package incident

import (
	"cmp"
	"fmt"
	"strings"
	"time"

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

// retryGap is the longest pause between a failure and its retry. A longer one may hide a success,
// which is too fast to print. An elector retries after a fifth of its deadline, and a kubelet backs off for up to 7 s.
func (d Deadline) retryGap() time.Duration {
	if d.purpose == apipath.LeaderElection {
		return max(d.Length*3/10, 3*time.Second)
	}
	return 8 * time.Second
}

// safeGap is a time between renewals that is surely in order.
func (d Deadline) safeGap() time.Duration {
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

// leaseRules holds what the user and the logs say of a cluster's deadlines.
type leaseRules struct {
	set   Deadlines
	minor int
	// timeoutAt returns how long a lease's clients waited for an answer at that time, or zero if no line has shown that.
	timeoutAt func(apipath.Target, time.Time) sentTimeout
	// cadences has the pause between a lease's renewals, where that is too long for the default deadline.
	cadences map[apipath.Target]time.Duration
}

func (rules *leaseRules) deadline(lease apipath.Target, at time.Time) Deadline {
	d := rules.set.of(lease, rules.timeoutAt(lease, at), rules.minor)
	if d.Source == "default" {
		d.Length = max(d.Length, retriesInDeadline*rules.cadences[lease])
	}
	return d
}

// of returns a lease's deadline, given its requests' timeout and the version of Kubernetes, where those are known.
func (set Deadlines) of(lease apipath.Target, timeout sentTimeout, minor int) Deadline {
	purpose := lease.LeasePurpose()
	own := set.ByLease[lease.FullName()]
	isNode := purpose == apipath.NodeHeartbeat
	switch {
	case own != 0:
		return Deadline{Length: own, Source: "setting", purpose: purpose}
	case purpose == apipath.APIServerIdentity:
		return Deadline{Length: time.Hour, Source: "default", purpose: purpose}
	case isNode && set.Node != 0:
		return Deadline{Length: set.Node, Source: "setting", purpose: purpose}
	case isNode && minor >= longerGraceMinor:
		return Deadline{Length: longerGrace, Source: "default", purpose: purpose}
	case isNode:
		return Deadline{Length: DefaultNodeDeadline, Source: "default", purpose: purpose}
	case set.Election != 0:
		return Deadline{Length: set.Election, Source: "setting", purpose: purpose}
	case timeout.length > leastTimeout:
		least, most := timeout.deadlines()
		return Deadline{Length: most, Source: "request", purpose: purpose, least: least}
	default:
		return Deadline{Length: DefaultElectionDeadline, Source: "default", purpose: purpose}
	}
}

// requestTimeout is how long r's client waits for one answer. For what is no lease it is a token second.
func (rules *leaseRules) requestTimeout(r *Request) time.Duration {
	lease, isLease := r.lease()
	if !isLease {
		return time.Second
	}
	switch timeout := rules.timeoutAt(lease, r.End).length; {
	case timeout > 0:
		return min(timeout, time.Minute) // the server's own limit
	case lease.LeasePurpose() == apipath.LeaderElection:
		return min(max(rules.deadline(lease, r.End).Length/2, time.Second), time.Minute)
	default:
		return heartbeat
	}
}
