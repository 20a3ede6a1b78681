package incident

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

const (
	// SlowRequest is the length from which the server prints a request's block.
	SlowRequest = 500 * time.Millisecond
	// longestRequest is the server's own deadline, and a little. What runs longer is a stream.
	longestRequest = 65 * time.Second
	// NoTimeout is the Timeout of a request whose query is known to set none.
	NoTimeout time.Duration = -1
	// LoopbackUser is the server itself.
	LoopbackUser = "system:apiserver"
)

// Witness is a set of the ways in which a request was seen. A later one knows more of it.
type Witness uint8

// A request that only a part has shown is not analysed.
const (
	// AsPart is a span below a root, or a line that only names the request.
	AsPart Witness = 1 << iota
	// AsTimeoutLine and AsAbortLine give its path and its end. The second has its query too.
	AsTimeoutLine
	AsAbortLine
	// AsWebhookCall and AsStorageCall are blocks with no request around them.
	AsWebhookCall
	AsStorageCall
	AsRequestLog
	AsBlock
	AsAuditEvent

	asRequest = AsRequestLog | AsBlock | AsAuditEvent
)

// Request is what is known of one request. As evidence, it is one witness's share of that.
type Request struct {
	// What most steps of an analysis ask comes first, next to the Period, so that each reads little of a request's memory.
	Seen Witness
	kind requestKind
	// absorbed marks a second sight of another request.
	absorbed bool
	// leftEarly marks a time-out line whose client seems not to have waited. A sight that comes later can still join it.
	leftEarly bool
	// cutOff marks a read that printed no failure, but ended while the server still stalled.
	cutOff bool
	// inLoop marks a failure that is one of a loop.
	inLoop                     bool
	countedSlow, countedFailed bool
	// Abandoned says that it failed because its time ran out, or its client left.
	Abandoned bool
	// WebhookDown is the audit log's word that it failed at once, because Webhook could not be called.
	WebhookDown bool
	// Flat says that it comes from a server before 1.26, whose storage and webhook calls are blocks of their own.
	Flat     bool
	HasSteps bool
	// Failure is empty if the logs show none.
	Failure string
	// InStorage and InResponse are the longest stretch in each. InWebhooks and InQueue are totals.
	InStorage, InResponse, InWebhooks, InQueue time.Duration
	// AuditedInWebhooks is the audit log's total, which must not be added to a block's.
	AuditedInWebhooks time.Duration
	Fact

	Method             string
	Target             apipath.Target
	UserAgent, Address string
	// User and Status are known from the audit log, and Status from the request log too.
	User   string
	Status int
	// Timeout is the query's ?timeout=, or zero if the query is unknown.
	Timeout time.Duration
	Share   Share
	// Webhook is the one that it waited for longest, and LongestCall that wait.
	Webhook     string
	LongestCall time.Duration
	// nearHook is the webhook whose call was cut off with it. Each analysis finds that anew.
	nearHook string

	TraceID [16]byte
	SpanID  [8]byte
	Name    string
	// Audited says that some of this comes from the audit log.
	Audited bool

	// Spans, Lines and Totals are for a person who looks into it.
	Spans  []Span
	Lines  []Line
	Totals []Total

	// weight is its bytes without its quotes, or zero if it has changed since it was weighed.
	weight int
}

// requestKind is what a request's Method, Target and UserAgent make it. The Analyzer works that out once.
type requestKind struct {
	reads, lists, deletesMany, locks bool
}

func kindOf(r *Request) requestKind {
	reads, namesNone := r.Method == http.MethodGet, r.Target.Name == ""
	return requestKind{
		reads:       reads,
		lists:       reads && namesNone && r.Target.Resource != "",
		deletesMany: r.Method == http.MethodDelete && namesNone,
		locks:       r.MayContend(),
	}
}

// MayContend reports whether it asks for a lock, and its client could be one that holds it or waits for it.
// Under coordinated election the server hands an expired lease to its next holder, and is none itself.
func (r *Request) MayContend() bool {
	isCoordinator := r.User == LoopbackUser && !apipath.IsElector(r.UserAgent) && r.Target.LeasePurpose() == apipath.LeaderElection
	return r.Target.MayContend(r.UserAgent) && !isCoordinator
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

// Estimated reports whether only a time-out line is known, so that Start is a guess.
func (r *Request) Estimated() bool {
	return r.Seen < AsWebhookCall
}

// IsInternal reports whether it is a call that the server made for itself.
func (r *Request) IsInternal() bool {
	return !r.Estimated() && r.Seen&asRequest == 0
}

// IsSlow reports whether it is known to have been slow.
func (r *Request) IsSlow() bool {
	return r.Seen&(AsBlock|AsStorageCall) != 0 || !r.Estimated() && r.Duration() >= SlowRequest
}

// counts reports whether it is a request of its own, for which someone waited.
func (r *Request) counts() bool {
	if r.absorbed || r.leftEarly || r.Duration() > longestRequest {
		return false
	}
	return r.Seen >= AsStorageCall || r.Estimated() && r.Seen != AsPart
}

// Phase says where over half of the request's time went.
func (r *Request) Phase() string {
	switch half := r.Duration() / 2; {
	// First, since an update calls its webhooks from inside the storage call.
	case r.nearHook != "", max(r.InWebhooks, r.AuditedInWebhooks) > half:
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

// heldBy names the webhook in which most of its time went, if one did.
func (r *Request) heldBy() string {
	if r.Phase() == attr.PhaseAdmission {
		return cmp.Or(r.nearHook, r.Webhook)
	}
	return ""
}

// anyonesPrograms are names that a build tool or a library gives to many programs.
var anyonesPrograms = []string{"manager", "controller", "operator", "main", "app", "server", "Go-http-client", "OpenAPI-Generator", "okhttp", "python-requests", "curl"}

// Client names the program that asked, with what tells it from others of that name: its user, or else its address.
func (r *Request) Client() string {
	if r.IsInternal() {
		return "kube-apiserver (internal)"
	}
	name := cmp.Or(apipath.ProgramOf(r.UserAgent), Unknown)
	account, isAccount := strings.CutPrefix(r.User, "system:serviceaccount:")
	switch {
	case strings.Contains(r.UserAgent, "/system:serviceaccount:"): // as the controller manager writes it
		return name + " (" + r.UserAgent[strings.LastIndexByte(r.UserAgent, ':')+1:] + ")"
	case isAccount:
		return name + " (" + strings.Replace(account, ":", "/", 1) + ")"
	case r.User != "" && r.User != name && !strings.HasPrefix(r.User, "system:"):
		return name + " (" + r.User + ")"
	case slices.Contains(anyonesPrograms, name):
		return r.process().String()
	default:
		return name
	}
}

func (r *Request) process() Client {
	return Client{apipath.ProgramOf(r.UserAgent), r.Address}
}

// sender is who answers for the request: its user, or else its program.
func (r *Request) sender() string {
	if r.User != "" {
		return r.User
	}
	return r.Client()
}

func (r *Request) isRead() bool {
	return r.kind.reads
}

func (r *Request) isList() bool {
	return r.kind.lists
}

// wasRefused reports a failure for which the server answers. A client that left before it had to wait is not that.
func (r *Request) wasRefused() bool {
	return r.Failure != "" && (!r.Abandoned || r.mayHaveWaited())
}

func (r *Request) wasTurnedAway() bool {
	return r.Failure != "" && apipath.IsDenial(r.Status)
}

// mayHaveWaited reports a request that was slow, or that only a time-out line shows.
func (r *Request) mayHaveWaited() bool {
	return r.IsSlow() || r.Estimated()
}

// Resource is the request's resource, or a word for having none.
func (r *Request) Resource() string {
	if r.Target.Resource == "" && r.IsInternal() {
		return "internal"
	}
	return cmp.Or(r.Target.FullResource(), Unknown)
}

// caller tells one client process from another, as far as the log can.
type caller struct {
	userAgent, address, object string
}

func (r *Request) caller() caller {
	c := caller{userAgent: r.UserAgent, address: r.Address}
	switch {
	case r.IsInternal():
		c.object = "the server itself"
	case r.Target.IsLease() && (r.Estimated() || r.Target.Namespace == apipath.NodeLeaseNamespace):
		// Kubelets behind one proxy differ only in their lease, and so do all clients in a time-out line.
		c.object = r.Target.FullName()
	case c == caller{} && !r.Estimated(): // up to 1.15 a block names no client
		c.object = r.Target.Resource + "/" + r.Target.Name
	}
	return c
}

func byStart(a, b *Request) int {
	if order := a.Start.Compare(b.Start); order != 0 {
		return order
	}
	return cmp.Or(a.End.Compare(b.End), bytes.Compare(a.SpanID[:], b.SpanID[:]), cmp.Compare(a.ID, b.ID))
}
