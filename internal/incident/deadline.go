package incident

import (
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
}

// retryGap is the longest pause between a failure and its retry. A longer one may hide a success,
// which is too fast to print. An elector retries after a fifth of its deadline, and a kubelet backs off for up to 7 s.
func (d Deadline) retryGap() time.Duration {
	if d.purpose == apipath.LeaderElection {
		return max(d.Length*3/10, 3*time.Second)
	}
	return 8 * time.Second
}

// leaseRules holds what the user and the logs say of a cluster's deadlines.
type leaseRules struct {
	set      Deadlines
	minor    int
	timeouts map[apipath.Target]time.Duration
}

func newLeaseRules(set Deadlines, requests []*Request) *leaseRules {
	rules := &leaseRules{set: set, timeouts: map[apipath.Target]time.Duration{}}
	for _, r := range requests {
		rules.minor = max(rules.minor, r.Server.minor)
		if lease, isLease := r.lease(); isLease {
			rules.timeouts[lease] = max(rules.timeouts[lease], r.Timeout)
		}
	}
	return rules
}

func (rules *leaseRules) deadline(lease apipath.Target) Deadline {
	purpose := lease.LeasePurpose()
	set := rules.set.ByLease[lease.Namespace+"/"+lease.Name]
	isNode := purpose == apipath.NodeHeartbeat
	switch {
	case set != 0:
		return Deadline{set, "setting", purpose}
	case purpose == apipath.APIServerIdentity:
		return Deadline{time.Hour, "default", purpose}
	case isNode && rules.set.Node != 0:
		return Deadline{rules.set.Node, "setting", purpose}
	case isNode && rules.minor >= longerGraceMinor:
		return Deadline{longerGrace, "default", purpose}
	case isNode:
		return Deadline{DefaultNodeDeadline, "default", purpose}
	case rules.set.Election != 0:
		return Deadline{rules.set.Election, "setting", purpose}
	case rules.timeouts[lease] > 0: // client-go's resourcelock.NewFromKubeconfig
		return Deadline{2 * rules.timeouts[lease], "request", purpose}
	default:
		return Deadline{DefaultElectionDeadline, "default", purpose}
	}
}

// requestTimeout is how long r's client waits for one answer. For what is no lease it is a token second.
func (rules *leaseRules) requestTimeout(r *Request) time.Duration {
	lease, isLease := r.lease()
	switch {
	case !isLease:
		return time.Second
	case rules.timeouts[lease] > 0:
		return min(rules.timeouts[lease], time.Minute) // the server's own limit
	case lease.LeasePurpose() == apipath.LeaderElection:
		return min(max(rules.deadline(lease).Length/2, time.Second), time.Minute)
	default:
		return heartbeat
	}
}
