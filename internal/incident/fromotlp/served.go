package fromotlp

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/format/etcd"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// The audit log and the request log have every request, with its status.

const (
	// probeWait is a little under how long the check of etcd waits (--etcd-readycheck-timeout).
	probeWait = 1900 * time.Millisecond
)

// readServed takes a request's last audit event, or its line in the request log.
func (r *reader) readServed(request *incident.Request, record *taggedRecord) {
	path := record.path
	if r.Pulses == nil {
		r.Pulses = make([]incident.Pulse, 0, r.expected)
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
		r.addOrdinary(request, record, failed)
	case record.hasSpan:
		// The span tells of the request, and the record gives its line.
		request.Seen, request.Audited = incident.AsPart, true
		r.addRequest(request, record)
	case !record.isEvent && failed:
		request.Failure, request.Abandoned = "HTTP "+strconv.Itoa(request.Status), request.Status == http.StatusGatewayTimeout
		r.addRequest(request, record)
	case !record.isEvent && request.IsSlow():
		r.addRequest(request, record)
	default:
		r.addOrdinary(request, record, failed)
	}
}

func (r *reader) addOrdinary(lent *incident.Request, record *taggedRecord, failed bool) {
	if !r.keep.Ordinary {
		return
	}
	request := kept(lent, record)
	if request.Target.Resource == "" {
		request.Name = request.Method + " " + record.path
	}
	if failed {
		request.Failure = "HTTP " + strconv.Itoa(request.Status)
	}
	r.Ordinary = append(r.Ordinary, request)
}

func (r *reader) readStream(ended incident.Fact, record *taggedRecord) {
	r.Pulses = append(r.Pulses, incident.Pulse{Fact: ended})
	if record.user == incident.LoopbackUser && record.verb == "WATCH" {
		r.addSign(incident.Sign{Fact: r.factOf(record), Kind: incident.OwnWatchClosed})
	}
}

func (r *reader) addPulse(request *incident.Request, path string) {
	good := request.Status/100 == 2
	isRead, isLock := request.Method == http.MethodGet, request.Target.IsLock(request.UserAgent)
	// Other reads may come from the server's cache.
	needsEtcd := !isRead && request.Target.Resource != "" && !strings.HasSuffix(request.Target.Resource, "reviews") || isLock || path == "/readyz"
	pulse := incident.Pulse{Fact: request.Fact, Served: good && needsEtcd && !request.IsSlow()}
	if request.MayContend() && request.Method != http.MethodDelete {
		pulse.Lease = apipath.Lease(request.Target.Namespace, request.Target.Name)
		pulse.Renews, pulse.Timeout, pulse.Share = good && !isRead, request.Timeout, request.Share
		pulse.Client = incident.Client{Program: apipath.ProgramOf(request.UserAgent), Address: request.Address}
	}
	r.Shown |= incident.KindsOf(request, &pulse)
	r.Pulses = append(r.Pulses, pulse)
}

// readDeed finds the requests that tell of something else than themselves.
func (r *reader) readDeed(request *incident.Request, record *taggedRecord) {
	var sign incident.Sign
	t := &record.tags
	path, target, good := t.path, &request.Target, request.Status/100 == 2
	isNode := target.Group == "" && target.Resource == "nodes"
	switch {
	case t.webhook != "" && !wasUnsent(request):
		sign.Kind, sign.Name = incident.WebhookAudited, t.webhook
		sign.Closed = t.errorType == attr.ErrorWebhookFailed
		sign.Hung = t.phase == attr.PhaseAdmission || t.phase == "" && sign.Closed && request.IsSlow()
	case isProbe(path) && request.Status == http.StatusInternalServerError && request.Duration() >= probeWait:
		sign.Kind = incident.ProbeExpired
	case isAggregated(request, path) && request.Status >= http.StatusInternalServerError:
		sign.Kind, sign.Name = incident.APIUnavailable, groupOf(path)
	case request.User == incident.LoopbackUser && target.Resource == "priorityclasses" && target.Name == "system-node-critical":
		sign.Kind = incident.ServerStarted // the post-start hook in pkg/registry/scheduling/rest
	case good && isNode && target.Subresource == "status" && request.Method == http.MethodPut && isNodeController(request):
		sign.Kind, sign.Lease = incident.NodeMarked, apipath.Lease(apipath.NodeLeaseNamespace, target.Name)
	case good && request.Method == http.MethodDelete && (isNode || target.Namespace == apipath.NodeLeaseNamespace):
		sign.Kind, sign.Lease = incident.NodeDeleted, apipath.Lease(apipath.NodeLeaseNamespace, target.Name)
	default:
		return
	}
	sign.Fact = r.factOf(record)
	copyTogether(&sign.Name, &sign.Lease.Name)
	r.addSign(sign)
}

// wasUnsent reports a request that was over before it reached its webhook.
func wasUnsent(request *incident.Request) bool {
	return request.Status == http.StatusGatewayTimeout && !request.IsSlow()
}

// isNodeController reports the node lifecycle controller, which writes a node's status only to mark it Unknown.
func isNodeController(request *incident.Request) bool {
	return strings.HasSuffix(request.User, ":node-controller") || strings.HasSuffix(request.UserAgent, "node-controller")
}

func isProbe(path string) bool {
	return path == "/readyz" || path == "/livez" || path == "/healthz"
}

// isClientsWait reports whether the request's length and failure say something of this control plane.
// A 429 on an eviction is a disruption budget at work.
func isClientsWait(request *incident.Request, path string) bool {
	refusedEviction := request.Target.Subresource == "eviction" && request.Status == http.StatusTooManyRequests
	return request.Target.Resource != "" && !refusedEviction && !isAggregated(request, path)
}

// isAggregated reports a request that the server passed on to another. It answers 503 for one that it cannot reach.
func isAggregated(request *incident.Request, path string) bool {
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

// readEventError finds etcd's error in the status of an audit event that failed. A denial's words are not the server's own.
func (r *reader) readEventError(record *taggedRecord) {
	if !record.isFailed || apipath.IsDenial(record.status) {
		return
	}
	if fault, quoted := etcd.FaultIn(record.statusMessage()); fault != etcd.NoFault {
		r.addFault(r.factOf(record), fault, quoted)
	}
}
