// Package stall finds the stretches in which an API server kept several clients waiting,
// and judges the leases caught in them. It reads our own spans and records, on their own time.
package stall

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/format/traceblock"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// Unknown stands for a cause, a phase or a client that the log does not give.
const Unknown = "unknown"

// Request is a slow or failed request, or a slow storage call that the server made for itself.
type Request struct {
	TraceID    pcommon.TraceID
	SpanID     pcommon.SpanID
	Name       string
	Start, End time.Time

	Target             apipath.Target
	UserAgent, Address string

	// Failure is empty if the log shows none.
	Failure string
	// Estimated says that only its time-out line is known, so Start is a guess.
	Estimated bool
	// Webhook is the one that it waited for longest.
	Webhook string
	// Detail is kept only if Options ask for it.
	Detail *Detail

	kind kind
	// flat says that it comes from a server before 1.26, whose storage and webhook calls are blocks of their own.
	flat     bool
	isRead   bool
	hasItems bool
	// The longest stretch in each phase, and the total in webhooks.
	storage, response, longestCall, webhooks time.Duration

	// absorbed marks a part of another request, or an estimate that a block has replaced.
	absorbed bool
	done     bool
	arrived  time.Time
	spans    []pcommon.SpanID
}

type kind uint8

const (
	apiRequest kind = iota
	storageCall
	webhookCall
)

// Detail is what a person needs to look into one request.
type Detail struct {
	Spans []DetailSpan
	Lines []string
}

// DetailSpan is one of a request's spans below its root.
type DetailSpan struct {
	Name       string
	Start, End time.Time
	Depth      int
	Failure    string

	id pcommon.SpanID
}

// Duration is how long the client waited.
func (r *Request) Duration() time.Duration {
	return r.End.Sub(r.Start)
}

// Phase says where at least half of the request's time went.
func (r *Request) Phase() string {
	switch half := r.Duration() / 2; {
	case r.Estimated:
		return Unknown
	case r.webhooks > half: // first, since an update calls its webhooks from inside the storage call
		return traceblock.PhaseAdmission
	case r.storage > half:
		return traceblock.PhaseStorage
	case r.response > half:
		return traceblock.PhaseResponse
	default:
		return Unknown
	}
}

// Client names the program that asked, and the service account that a controller manager adds to it.
func (r *Request) Client() string {
	if r.kind == storageCall {
		return "kube-apiserver (internal)"
	}
	product, _, _ := strings.Cut(r.UserAgent, " ")
	name, _, _ := strings.Cut(product, "/")
	if at := strings.LastIndex(r.UserAgent, "/system:serviceaccount:"); at >= 0 {
		return name + " (" + r.UserAgent[strings.LastIndexByte(r.UserAgent, ':')+1:] + ")"
	}
	return cmp.Or(name, Unknown)
}

// Resource is the request's resource, or a word for having none.
func (r *Request) Resource() string {
	if r.Target.Resource == "" && r.kind == storageCall {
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
	// Kubelets behind one proxy differ only in their lease, and so do all clients in a time-out line.
	if r.Target.IsLease() && (r.Estimated || r.Target.Namespace == apipath.NodeLeaseNamespace) {
		c.object = r.Target.Namespace + "/" + r.Target.Name
	}
	switch {
	case r.kind == storageCall:
		c.object = "the server itself"
	case c == caller{} && !r.Estimated: // up to 1.15 a block names no client
		c.object = r.Target.Resource + "/" + r.Target.Name
	}
	return c
}

func byStart(a, b *Request) int {
	return cmp.Or(a.Start.Compare(b.Start), a.End.Compare(b.End),
		bytes.Compare(a.SpanID[:], b.SpanID[:]), cmp.Compare(a.Target.Name, b.Target.Name))
}
