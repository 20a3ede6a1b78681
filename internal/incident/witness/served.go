package witness

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/format/etcd"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/problem"
)

// The audit log and the request log have every request, with its status.

const (
	// probeWait is a little under how long the check of etcd waits (--etcd-readycheck-timeout).
	probeWait = 1900 * time.Millisecond
)

// readServed takes a request's last audit event, or its line in the request log.
func (r *reader) readServed(request *evidence.Request, record *taggedRecord) {
	path := record.path
	if r.Pulses == nil {
		r.Pulses = make([]evidence.Pulse, 0, r.expected)
	}
	isAwaited := r.describe(request, &record.tags)
	isWait := isAwaited && isClientsWait(request, path)
	request.Timeout = timeoutOf(record.query)
	standsForSpan := isWait && record.hasSpan && record.event != nil
	if standsForSpan {
		r.addSavedEvent(request, record)
	}
	if !isAwaited || request.Status == 0 {
		r.readStream(request.Fact, record)
		return
	}
	request.Start = request.End.Add(-record.latency)
	r.addPulse(request, path)
	r.readDeed(request, record)
	if standsForSpan {
		return
	}

	failed := apipath.IsFailure(request.Status, request.Target, request.Method, request.UserAgent)
	switch {
	case !isWait:
		r.addOrdinary(request, record)
	case record.hasSpan:
		// The span tells of the request, and the record gives its line.
		request.Seen = evidence.AsPart
		r.addRequest(request, record)
	case !record.isEvent && failed:
		request.Failure, request.Abandoned = "HTTP "+strconv.Itoa(request.Status), request.Status == http.StatusGatewayTimeout
		r.addRequest(request, record)
	case !record.isEvent && request.IsSlow():
		r.addRequest(request, record)
	default:
		r.addOrdinary(request, record)
	}
}

// addOrdinary also takes a probe, an eviction or an aggregated API's request that got an error, which is no failure of the server's.
func (r *reader) addOrdinary(lent *evidence.Request, record *taggedRecord) {
	if !r.keep.Ordinary {
		return
	}
	request := kept(lent, record)
	if request.Target.Resource == "" {
		request.Name = request.Method + " " + record.path
	}
	r.Ordinary = append(r.Ordinary, request)
}

// readStream leaves out the watches of kubelets, which are many, and hold no election's lease.
func (r *reader) readStream(ended evidence.Fact, record *taggedRecord) {
	pulse := evidence.Pulse{Fact: ended, IsOwn: record.user == evidence.LoopbackUser}
	if record.verb == "WATCH" && !strings.HasPrefix(record.user, "system:node:") {
		pulse.EndsWatch, pulse.Client = true, evidence.Client{Program: apipath.ProgramOf(record.userAgent), Address: record.address}
	}
	r.Pulses = append(r.Pulses, pulse)
}

func (r *reader) addPulse(request *evidence.Request, path string) {
	good := request.Status/100 == 2
	isRead, isLock := request.Method == http.MethodGet, request.Target.IsLock(request.UserAgent)
	// Other reads may come from the server's cache.
	needsEtcd := !isRead && request.Target.Resource != "" && !strings.HasSuffix(request.Target.Resource, "reviews") || isLock || path == "/readyz"
	pulse := evidence.Pulse{Fact: request.Fact, Served: good && needsEtcd && !request.IsSlow()}
	if request.MayContend() && request.Method != http.MethodDelete {
		pulse.Lease = apipath.Lease(request.Target.Namespace, request.Target.Name)
		pulse.Renews, pulse.Timeout, pulse.Share = good && !isRead, request.Timeout, request.Share
		pulse.Client = evidence.Client{Program: apipath.ProgramOf(request.UserAgent), Address: request.Address}
	}
	if good && needsEtcd && !isRead && !isLock && request.Method != http.MethodDelete {
		pulse.Author = request.User
	}
	r.Shown |= evidence.KindsOf(request, &pulse)
	r.Pulses = append(r.Pulses, pulse)
}

// readDeed finds the requests that tell of something else than themselves.
func (r *reader) readDeed(request *evidence.Request, record *taggedRecord) {
	var sign evidence.Sign
	t := &record.tags
	path, target, good := t.path, &request.Target, request.Status/100 == 2
	isNode := target.Group == "" && target.Resource == "nodes"
	switch {
	case t.webhook != "" && !wasUnsent(request):
		sign.Kind, sign.Name = evidence.WebhookAudited, t.webhook
		sign.Closed = t.errorType == attr.ErrorWebhookFailed
		sign.Hung = t.phase == attr.PhaseAdmission || t.phase == "" && sign.Closed && request.IsSlow()
	case isProbe(path) && request.Status == http.StatusInternalServerError && request.Duration() >= probeWait:
		sign.Kind = evidence.ProbeExpired
	case isAggregated(request, path) && request.Status >= http.StatusInternalServerError:
		sign.Kind, sign.Name = evidence.APIUnavailable, groupOf(path)
	case request.User == evidence.LoopbackUser && target.Resource == "priorityclasses" && target.Name == "system-node-critical":
		sign.Kind = evidence.ServerStarted // the post-start hook in pkg/registry/scheduling/rest
	case good && isNode && target.Subresource == "status" && request.Method == http.MethodPut && isNodeController(request):
		sign.Kind, sign.Lease = evidence.NodeMarked, apipath.Lease(apipath.NodeLeaseNamespace, target.Name)
	case good && request.Method == http.MethodDelete && (isNode || target.Namespace == apipath.NodeLeaseNamespace):
		sign.Kind, sign.Lease = evidence.NodeDeleted, apipath.Lease(apipath.NodeLeaseNamespace, target.Name)
	case good && isEdit(request):
		sign.Kind, sign.Name, sign.Lease = evidence.LeaseEdited, request.User, apipath.Lease(target.Namespace, target.Name)
	case good && apipath.IsRiskyChange(*target, request.Method, request.User):
		r.addChange(request, record)
		return
	default:
		return
	}
	sign.Fact = r.factOf(record)
	copyTogether(&sign.Name, &sign.Lease.Namespace, &sign.Lease.Name)
	r.addSign(sign)
}

// isEdit reports a write to an election's lease that client-go's elector would not make, which only ever replaces it.
func isEdit(request *evidence.Request) bool {
	isByHand := request.Method == http.MethodPut && !request.Target.MayContend(request.UserAgent)
	isOther := request.Method == http.MethodPatch || request.Method == http.MethodDelete
	return (isByHand || isOther) && request.Target.IsLease() && request.Target.Name != "" && request.Target.LeasePurpose() == apipath.LeaderElection
}

func (r *reader) addChange(lent *evidence.Request, record *taggedRecord) {
	request := kept(lent, record)
	verb := request.Verb()
	request.Target.Name = cmp.Or(request.Target.Name, strings.Clone(record.object))
	change := &evidence.Change{User: request.User, Verb: verb, Target: request.Target}
	r.addSign(evidence.Sign{Fact: r.factOf(record), Kind: evidence.Changed, Change: change})
}

// wasUnsent reports a request that was over before it reached its webhook.
func wasUnsent(request *evidence.Request) bool {
	return request.Status == http.StatusGatewayTimeout && !request.IsSlow()
}

// isNodeController reports the node lifecycle controller, which writes a node's status only to mark it Unknown.
func isNodeController(request *evidence.Request) bool {
	return strings.HasSuffix(request.User, ":node-controller") || strings.HasSuffix(request.UserAgent, "node-controller")
}

func isProbe(path string) bool {
	return path == "/readyz" || path == "/livez" || path == "/healthz"
}

// isClientsWait reports whether the request's length and failure say something of this control plane.
// A 429 on an eviction is a disruption budget at work.
func isClientsWait(request *evidence.Request, path string) bool {
	refusedEviction := request.Target.Subresource == "eviction" && request.Status == http.StatusTooManyRequests
	return request.Target.Resource != "" && !refusedEviction && !isAggregated(request, path)
}

// isAggregated reports a request that the server passed on to another. It answers 503 for one that it cannot reach.
func isAggregated(request *evidence.Request, path string) bool {
	group := groupOf(path)
	isBuiltIn := !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
	return strings.HasSuffix(group, "metrics.k8s.io") || !isBuiltIn && request.Status == http.StatusServiceUnavailable
}

// groupOf reads the API group from a path, also from a discovery request's, which names no resource.
func groupOf(path string) string {
	rest, ok := strings.CutPrefix(path, "/apis/")
	if !ok {
		return ""
	}
	group, _, _ := strings.Cut(rest, "/")
	return group
}

// readEventError finds errors in the status of an audit event that failed. A denial's words need not be the server's own, and so are never etcd's.
func (r *reader) readEventError(record *taggedRecord) {
	if !record.isFailed {
		return
	}
	if target := record.target(); target.IsLease() {
		r.addProblem(record, record.statusMessage(), &evidence.Sign{Lease: apipath.Lease(target.Namespace, target.Name)}, problem.Audit)
	} else if record.webhook != "" {
		r.addProblem(record, record.statusMessage(), new(evidence.Sign), problem.Audit)
	}
	if apipath.IsDenial(record.status) {
		return
	}
	if fault, quoted := etcd.FaultIn(record.statusMessage()); fault != etcd.NoFault {
		r.addFault(r.factOf(record), fault, quoted)
	}
}
