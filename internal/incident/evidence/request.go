package evidence

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

const (
	// SlowRequest is the length from which the server prints a request's block.
	SlowRequest = 500 * time.Millisecond
	// LongestRequest is the server's own deadline, and a little. What runs longer is a stream.
	LongestRequest = 65 * time.Second
	// Release is how long after a stall its last request can still be finishing.
	Release = time.Second
	// NoTimeout is the Timeout of a request whose query is known to set none.
	NoTimeout time.Duration = -1
	// LoopbackUser is the server itself.
	LoopbackUser = "system:apiserver"
)

// Sights is a set of the ways in which a request was seen. A later one knows more of it.
type Sights uint8

// A request that only a part has shown is not analysed.
const (
	// AsPart is a span below a root, or a line that only names the request.
	AsPart Sights = 1 << iota
	// AsTimeoutLine and AsAbortLine give its path and its end. The second has its query too.
	AsTimeoutLine
	AsAbortLine
	// AsWebhookCall and AsStorageCall are blocks with no request around them.
	AsWebhookCall
	AsStorageCall
	AsRequestLog
	AsBlock
	AsAuditEvent

	AsRequest = AsRequestLog | AsBlock | AsAuditEvent
)

// Request is what is known of one request. Until its sights are joined, it is one log's share of that.
type Request struct {
	Fact
	Seen Sights
	// Failure is empty if the logs show none. IsProven says that Line shows it, and else Proof may.
	Failure  string
	IsProven bool
	Proof    Line
	// Abandoned says that it failed because its time ran out, or its client left.
	Abandoned bool
	// CutOff marks a read that printed no failure, but ended while others still waited.
	CutOff bool
	// WebhookDown is the audit log's word that it failed at once, because Webhook could not be called.
	WebhookDown bool
	// Flat says that it comes from a server before 1.26, whose storage and webhook calls are blocks of their own.
	Flat     bool
	HasSteps bool
	// InStorage and InResponse are the longest stretch in each. InWebhooks and InQueue are totals.
	InStorage, InResponse, InWebhooks, InQueue time.Duration
	// AuditedInWebhooks is the audit log's total, which must not be added to a block's.
	AuditedInWebhooks time.Duration

	Method             string
	Target             apipath.Target
	UserAgent, Address string
	// User is known from the audit log, and is the one who was impersonated, if any was. Status is known from the request log too.
	User   string
	Status int
	// Timeout is the query's ?timeout=, or zero if the query is unknown.
	Timeout time.Duration
	Share   Share
	// Webhook is the one that it waited for longest, and LongestCall that wait.
	Webhook     string
	LongestCall time.Duration

	TraceID [16]byte
	SpanID  [8]byte
	Name    string

	// Spans, Lines and Totals are for a person who looks into it.
	Spans  []Span
	Lines  []Line
	Totals []Total
}

// Span is one of a request's spans below its root.
type Span struct {
	Period
	Name, Failure string
	ID, Parent    [8]byte
}

// Total is the time that the audit log puts down to one kind of work. It has no place in time.
type Total struct {
	Name   string
	Length time.Duration
}

// Shift corrects the request's times.
func (r *Request) Shift(by time.Duration) {
	r.Fact.Shift(by)
	r.Proof.shift(by)
	for i := range r.Spans {
		r.Spans[i].Period = r.Spans[i].Shifted(by)
	}
	for i := range r.Lines {
		r.Lines[i].shift(by)
	}
}

// ProofOfFailure returns the line that shows it, if one is known.
func (r *Request) ProofOfFailure() Line {
	if r.IsProven {
		return r.Line
	}
	return r.Proof
}

// Bytes is about how much memory the request takes.
func (r *Request) Bytes() int {
	const fixed, detail = 900, 150
	bytes := fixed + len(r.Line.Text) + len(r.UserAgent) + len(r.Failure) + detail*len(r.Spans)
	for _, l := range r.Lines {
		bytes += detail + len(l.Text)
	}
	return bytes
}

// MayContend reports whether it asks for a lock, and its client could be one that holds it or waits for it.
// Under coordinated election the server hands an expired lease to its next holder, and is none itself.
func (r *Request) MayContend() bool {
	isCoordinator := r.User == LoopbackUser && !apipath.IsElector(r.UserAgent) && r.Target.LeasePurpose() == apipath.LeaderElection
	return r.Target.MayContend(r.UserAgent) && !isCoordinator
}

// Lease returns the one that a contender asks for.
func (r *Request) Lease() (lease apipath.Target, ok bool) {
	if !r.MayContend() || r.IsInternal() {
		return apipath.Target{}, false
	}
	return apipath.Lease(r.Target.Namespace, r.Target.Name), true
}

// Estimated reports whether only a time-out line is known, so that Start is a guess.
func (r *Request) Estimated() bool {
	return r.Seen < AsWebhookCall
}

// IsInternal reports whether it is a call that the server made for itself.
func (r *Request) IsInternal() bool {
	return !r.Estimated() && r.Seen&AsRequest == 0
}

// IsSlow reports whether it is known to have been slow.
func (r *Request) IsSlow() bool {
	return r.Seen&(AsBlock|AsStorageCall) != 0 || !r.Estimated() && r.Duration() >= SlowRequest
}

// MayHaveWaited reports a request that was slow, or that only a time-out line shows.
func (r *Request) MayHaveWaited() bool {
	return r.IsSlow() || r.Estimated()
}

// MayHaveFailed reports a read that printed no step. Servers of that age write no time-out line either.
func (r *Request) MayHaveFailed() bool {
	return r.Flat && r.IsRead() && !r.HasSteps
}

// IsRead reports a GET or a LIST.
func (r *Request) IsRead() bool {
	return r.Method == http.MethodGet
}

// IsList reports a read of a collection.
func (r *Request) IsList() bool {
	return r.IsRead() && r.Target.Name == "" && r.Target.Resource != ""
}

// DeletesMany reports the deletion of a collection, which is slow by nature.
func (r *Request) DeletesMany() bool {
	return r.Method == http.MethodDelete && r.Target.Name == ""
}

// Phase says where over half of the request's time went.
func (r *Request) Phase() string {
	switch half := r.Duration() / 2; {
	// First, since an update calls its webhooks from inside the storage call.
	case max(r.InWebhooks, r.AuditedInWebhooks) > half:
		return attr.PhaseAdmission
	case r.Estimated():
		return Unknown
	case r.InQueue > half:
		return attr.PhaseQueue
	case r.InStorage > half:
		return attr.PhaseStorage
	case r.InResponse > half:
		return attr.PhaseResponse
	default:
		return Unknown
	}
}

// IsUnexplained reports a request that was slow for no reason that the server shows, and failed, if at all, because its client left.
func (r *Request) IsUnexplained() bool {
	return r.Phase() == Unknown && r.IsSlow() && !r.IsList() && (r.Failure == "" || r.Abandoned)
}

var verbByMethod = map[string]string{http.MethodGet: "get", http.MethodPost: "create", http.MethodPut: "update", http.MethodPatch: "patch", http.MethodDelete: "delete"}

// Verb is as RBAC and the audit log have it, which is the same for every witness.
func (r *Request) Verb() string {
	switch {
	case r.IsList():
		return "list"
	case r.DeletesMany() && r.Target.Resource != "":
		return "deletecollection"
	default:
		return cmp.Or(verbByMethod[r.Method], Unknown)
	}
}

// Resource is the request's resource, or a word for having none.
func (r *Request) Resource() string {
	if r.Target.Resource == "" && r.IsInternal() {
		return "internal"
	}
	return cmp.Or(r.Target.FullResource(), Unknown)
}

// Obstacle is what a request's own lines say stood in its way.
type Obstacle uint8

// The obstacles.
const (
	// Unnamed is any wait or failure that none of the others is.
	Unnamed Obstacle = iota
	// Webhook held it up, or could not be called.
	Webhook
	// Queue is Priority and Fairness, which kept it waiting or answered 429.
	Queue
	// ColdCache is a watch cache that answers 429 until it is filled.
	ColdCache
	Denial
	FullStore
	// Impatience is a client that left before it had to wait.
	Impatience
)

// Obstacle returns the request's.
func (r *Request) Obstacle() Obstacle {
	switch phase := r.Phase(); {
	case r.WebhookDown, phase == attr.PhaseAdmission:
		return Webhook
	case strings.HasPrefix(r.Failure, "storage is (re)initializing"):
		return ColdCache
	case r.Status == http.StatusTooManyRequests, phase == attr.PhaseQueue:
		return Queue
	case r.Failure != "" && apipath.IsDenial(r.Status):
		return Denial
	case strings.Contains(r.Failure, "database space exceeded"):
		return FullStore
	case r.Abandoned && !r.MayHaveWaited():
		return Impatience
	default:
		return Unnamed
	}
}
