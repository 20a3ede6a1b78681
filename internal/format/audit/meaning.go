package audit

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// slow is the length from which the server prints a request's block, and annotates its event.
const slow = 500 * time.Millisecond

// spelling gives a verb as a block has it: its handler's name, its method, and its "verb" field.
type spelling struct{ operation, method, verb string }

var spellings = map[string]spelling{
	"get":              {"Get", http.MethodGet, "GET"},
	"list":             {"List", http.MethodGet, "LIST"},
	"watch":            {"Watch", http.MethodGet, "WATCH"},
	"create":           {"Create", http.MethodPost, "POST"},
	"update":           {"Update", http.MethodPut, "PUT"},
	"patch":            {"Patch", http.MethodPatch, "PATCH"},
	"delete":           {"Delete", http.MethodDelete, "DELETE"},
	"deletecollection": {"Delete", http.MethodDelete, "DELETE"},
	"post":             {"Post", http.MethodPost, "POST"},
	"put":              {"Put", http.MethodPut, "PUT"},
	"head":             {"Head", http.MethodHead, "HEAD"},
}

// Operation is the name that the request's block would have, such as "Update".
func (e *Event) Operation() string {
	return cmp.Or(e.spelling.operation, "Request")
}

// Method returns the HTTP method, or "" if the verb hides it.
func (e *Event) Method() string {
	return e.spelling.method
}

// ServerVerb is the verb as the server's own log and metrics spell it.
func (e *Event) ServerVerb() string {
	return e.spelling.verb
}

// Scope is "resource", "namespace" or "cluster", or "" for a path that names no resource.
func (e *Event) Scope() string {
	switch {
	case e.Target.Resource == "":
		return ""
	case e.Target.Name != "" || e.Verb == "create":
		return "resource"
	case e.Target.Namespace != "":
		return "namespace"
	default:
		return "cluster"
	}
}

// HasSpan reports whether the event ends a request that was slow or failed, and was no watch or stream.
func (e *Event) HasSpan() bool {
	return e.hasSpan
}

// interpret works out, once, what is asked of every event many times.
func (e *Event) interpret() {
	e.Target, _ = apipath.ParseURL(e.Path)
	e.duration = max(e.At.Sub(e.Received), 0)
	e.spelling = spellings[e.Verb]
	if e.Verb == "proxy" || apipath.IsStream(e.Target, "", "") {
		e.spelling.verb = "CONNECT"
	}
	e.failed = apipath.IsFailure(e.Status, e.Target, e.spelling.method, e.UserAgent)
	isAwaited := e.IsLast() && !apipath.IsStream(e.Target, e.ServerVerb(), "")
	e.hasSpan = isAwaited && (e.Duration() >= slow || e.Failed())
}

// IsNotable reports whether the event has a span, failed, is about a lease, is a risky change, or is a turn in a node's or the server's life.
func (e *Event) IsNotable() bool {
	return e.HasSpan() || e.Failed() || e.Target.Resource == "leases" || e.Target.IsLock(e.UserAgent) || e.isTurningPoint() || apipath.IsRiskyChange(e.Target, e.Method(), e.User)
}

// isTurningPoint matches a node that is marked or deleted, and the requests with which the server starts and stops. A kubelet patches its status.
func (e *Event) isTurningPoint() bool {
	if e.Target.Resource == "nodes" && (e.Verb == "delete" || e.Verb == "update") {
		return true
	}
	return e.User == "system:apiserver" && (e.Verb == "watch" || e.Target.Resource == "priorityclasses")
}

// phases are those that latencies add to.
var phases = [...]string{queue: attr.PhaseQueue, request: attr.PhaseRequest, admission: attr.PhaseAdmission, storage: attr.PhaseStorage, response: attr.PhaseResponse}

const (
	queue = iota
	request
	admission
	storage
	response
)

var phaseByLatency = map[string]int{
	"apf-queue-wait": queue, "authentication": request, "authorization": request,
	"mutating-webhook": admission, "validating-webhook": admission,
	"etcd": storage, "decode-response-object": storage,
	"transform-response-object": response, "serialize-response-object": response, "response-write": response,
}

// LatencyNames lists the latencies that the server is known to write.
func LatencyNames() []string {
	return append(slices.Collect(maps.Keys(phaseByLatency)), "total")
}

// Phase names what took over half of the request's time, or is "".
func (e *Event) Phase() (name string) {
	longest := e.Duration() / 2
	var spent [len(phases)]time.Duration
	for _, l := range e.Latencies {
		phase, isKnown := phaseByLatency[l.Name]
		switch {
		case !isKnown:
			continue
		case phase == response:
			spent[phase] = max(spent[phase], l.Total) // serializing includes the writing
		default:
			spent[phase] += l.Total
		}
		if spent[phase] > longest {
			name, longest = phases[phase], spent[phase]
		}
	}
	return name
}

// FailedWebhook names the webhook whose call failed, whether that failed the request or not.
func (e *Event) FailedWebhook() string {
	if _, rest, ok := strings.Cut(e.Message, `failed calling webhook "`); ok {
		name, _, _ := strings.Cut(rest, `"`)
		return name
	}
	return e.FailedOpen
}

// plainFailures start the messages that say what went wrong in the server. Others are about the request's body, as that of a failed apply is.
var plainFailures = [...]string{
	"etcdserver: ", "rpc error: ", "context ", "Timeout: ", "Too many requests", "too many requests", "storage is (re)initializing",
	"Internal error occurred: failed calling webhook ", "Internal error occurred: etcdserver: ", "APIServer panic'd: net/http: abort Handler",
}

// IsPlainFailure reports whether a status's message is of a kind that the server words itself.
func IsPlainFailure(message string) bool {
	return slices.ContainsFunc(plainFailures[:], func(start string) bool { return strings.HasPrefix(message, start) })
}

// Failure is the server's message if that is plain, or else the status. It is "" for a request that did not fail.
func (e *Event) Failure() string {
	switch {
	case !e.Failed():
		return ""
	case IsPlainFailure(e.Message):
		return e.Message
	default:
		return "HTTP " + strconv.Itoa(e.Status)
	}
}
