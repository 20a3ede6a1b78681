package evidence

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// Sign is a line that says something happened. Its period ends at the line's time.
type Sign struct {
	Fact
	Kind SignKind
	// Name is what it is about: a webhook, an API group, or the id of etcd's leader.
	Name string
	// Error is the error that it quotes.
	Error string
	// Hung says that a webhook's call was never answered, and Closed that its failure failed the request.
	Hung, Closed bool
	// Member is the id of the etcd member that wrote it.
	Member string
	// Lease is the one that it is about, and Timeout the ?timeout= of a request for that.
	Lease   apipath.Target
	Timeout time.Duration
	// Term is that of etcd's election.
	Term string
	// Client is the one whose watches ended.
	Client Client
	// Problem is the id of a known error, whose culprit is Name.
	Problem string
	// Change is set for a sign of that kind.
	Change *Change
}

// SignKind says what a Sign shows.
type SignKind uint8

// Errors with which etcd answered, in any log.
const (
	// EtcdError is one that none of the next three is.
	EtcdError SignKind = iota + 1
	EtcdNoSpace
	EtcdNoLeader
	EtcdLeaderChanged
)

// What etcd, or kine in its place, says of itself.
const (
	SlowSync SignKind = iota + EtcdLeaderChanged + 1
	SlowApply
	SlowSQL
	// LeaderLost names the leader that was, and LeaderElected the next.
	LeaderLost
	LeaderElected
	EtcdStarted
	// LateHeartbeat is one that the leader sent a second late, or more.
	LateHeartbeat
	EtcdStopping
)

// What a server's log or audit log says.
const (
	// EtcdCallExpired is a call to etcd that ran out of time, which may have been spent before it.
	EtcdCallExpired SignKind = iota + EtcdStopping + 1
	// ProbeExpired is a health probe that failed after waiting. Of its checks, only etcd's waits.
	ProbeExpired
	// WebhookFailed is a call that got no usable answer, and WebhookAudited the same in an audit event.
	WebhookFailed
	WebhookAudited
	// WebhookBlamed is a later error that names a failed call. One whose client left has no other line.
	WebhookBlamed
	// WebhookRejected is an answer of no.
	WebhookRejected
	// WebhookSlow is a call that was slow enough to print.
	WebhookSlow
	// APIUnavailable is a failed request to an aggregated API, which another server answers.
	APIUnavailable
	ServerStarted
	ServerStopping
	// OwnWatchesEnded says that many of the server's watches on itself ended at once, and WatchesEnded the same of a client's.
	OwnWatchesEnded
	WatchesEnded
	// ClientLeft is the error of a request that was given up, which before 1.26 is all that shows it.
	ClientLeft
	// NodeMarked says that the controller manager gave a node up. Both have the node's lease.
	NodeMarked
	NodeDeleted
)

// What an election client says.
const (
	// ElectorStarted is the start of its wait for the lease.
	ElectorStarted SignKind = iota + NodeDeleted + 1
	ElectorAcquired
	ElectorFailed
	ElectorGaveUp
	// ElectorStopping says that it was told to stop.
	ElectorStopping
)

// What any program of the control plane says, and what its users do.
const (
	KnownError SignKind = iota + ElectorStopping + 1
	// Exited is the fatal line, panic or error with which a program ends.
	Exited
	Changed
	// LeaseEdited is a write to an election's lease that is no renewal. Name is its user.
	LeaseEdited
)

// Change is a write that can break a control plane.
type Change struct {
	Line       Line
	User, Verb string
	Target     apipath.Target
}

// BySignal is the Name of an ElectorStopping sign whose line is never written after a loss.
const BySignal = "signal"

// IsEtcdError reports the kinds that quote an error with which etcd answered.
func (k SignKind) IsEtcdError() bool {
	return k >= EtcdError && k <= EtcdLeaderChanged
}
