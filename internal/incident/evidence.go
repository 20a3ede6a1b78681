// Package incident joins typed evidence from a cluster's logs into incidents: what broke, why,
// and whose leases paid. It goes by the evidence's own times, whatever order it comes in.
package incident

import "time"

// Unknown stands for a cause, a phase or a client that the logs do not give.
const Unknown = "unknown"

// Source is the writer of a log.
type Source struct {
	// Key is the same for all of one writer's evidence. Name is for people.
	Key, Name string
	Cluster   string
}

// Evidence is what one batch of a source's records or spans shows.
type Evidence struct {
	Source Source
	// Covered is the time that the records span.
	Covered Period
	// ShowsSlow says that this log would show a slow request, had there been one.
	ShowsSlow bool
	// Minor is the N of Kubernetes 1.N, or zero.
	Minor int

	Requests []*Request
	Signs    []*Sign
}

// Fact is what a request and a sign have in common.
type Fact struct {
	Period
	// ID is the same for a fact that is delivered twice.
	ID uint64
	// Server is set by the Analyzer.
	Server *Server

	arrived time.Time
}

// Sign is a line that says something happened.
type Sign struct {
	Fact
	Kind SignKind
	// Name is the webhook that it is about, and Error the innermost error that it quotes.
	Name, Error string
	// Hung says that the call was never answered.
	Hung bool
}

// SignKind says what a Sign shows.
type SignKind uint8

const (
	// EtcdError is an error with which etcd answered.
	EtcdError SignKind = iota + 1
	// EtcdCallExpired is a call to etcd that ran out of time, which may have been spent before it.
	EtcdCallExpired
	// WebhookFailed is a call that got no usable answer.
	WebhookFailed
	// WebhookBlamed is a later error that names a failed call. One whose client left has no other line.
	WebhookBlamed
	// WebhookRejected is an answer of no.
	WebhookRejected
	// WebhookSlow is a call that was slow enough to print.
	WebhookSlow
)

// Server is a source, and what its log has shown of itself.
type Server struct {
	Source
	covered   Period
	showsSlow bool
	minor     int

	// reading is the time in its log that the latest evidence came from, and heard is when that came.
	reading, heard time.Time
}
