package fromotlp

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/format/etcd"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// The audit log and the request log have every request, with its status.

const (
	// loopbackUser is the server itself.
	loopbackUser = "system:apiserver"
	// probeWait is a little under how long the check of etcd waits (--etcd-readycheck-timeout).
	probeWait = 1900 * time.Millisecond
)

var totalLatency = attr.Latency("total")

// readServed takes a request's last audit event, or its line in the request log.
func (r *reader) readServed(record *taggedRecord, fact incident.Fact) {
	request, path := requestOf(record, fact, incident.AsRequestLog), record.path
	request.Start = request.End.Add(-record.latency)
	if r.Pulses == nil {
		r.Pulses = make([]incident.Pulse, 0, r.expected)
	}
	if !r.describe(&request, &record.tags) || request.Status == 0 {
		r.readStream(fact, &record.tags)
		return
	}
	request.Timeout = timeoutOf(record.query)
	r.addPulse(&request, path)
	r.readDeed(&request, &record.tags)

	failed := request.Status == http.StatusTooManyRequests || request.Status >= http.StatusInternalServerError
	switch {
	case !isClientsWait(&request, path):
		r.addOrdinary(&request, path, failed)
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
		r.addOrdinary(&request, path, failed)
	}
}

func (r *reader) addOrdinary(described *incident.Request, path string, failed bool) {
	if !r.keep.Ordinary {
		return
	}
	request := new(*described)
	detach(request)
	request.Name = request.Method + " " + request.Resource()
	if request.Target.Resource == "" {
		request.Name = request.Method + " " + path
	}
	if failed {
		request.Failure = "HTTP " + strconv.Itoa(request.Status)
	}
	r.Ordinary = append(r.Ordinary, request)
}

func (r *reader) readStream(ended incident.Fact, stream *tags) {
	r.Pulses = append(r.Pulses, incident.Pulse{Fact: ended})
	if stream.user == loopbackUser && stream.verb == "WATCH" {
		r.addSign(incident.Sign{Fact: ended, Kind: incident.OwnWatchClosed})
	}
}

func (r *reader) addPulse(request *incident.Request, path string) {
	good := request.Status/100 == 2
	isRead, isLock := request.Method == http.MethodGet, request.Target.IsLock(request.UserAgent)
	// Other reads may come from the server's cache.
	needsEtcd := !isRead && request.Target.Resource != "" && !strings.HasSuffix(request.Target.Resource, "reviews") || isLock || path == "/readyz"
	pulse := incident.Pulse{Fact: request.Fact, Served: good && needsEtcd && !request.IsSlow()}
	if isLock && request.Method != http.MethodDelete {
		pulse.Lease = apipath.Lease(request.Target.Namespace, request.Target.Name)
		pulse.Renews, pulse.Timeout = good && !isRead, request.Timeout
		pulse.Client = incident.Client{Program: incident.ProgramOf(request.UserAgent), Address: request.Address}
		copyTogether(&pulse.Lease.Namespace, &pulse.Lease.Name, &pulse.Client.Program, &pulse.Client.Address)
	}
	r.Pulses = append(r.Pulses, pulse)
}

// readDeed finds the requests that tell of something else than themselves.
func (r *reader) readDeed(request *incident.Request, t *tags) {
	var sign incident.Sign
	path, target, good := t.path, &request.Target, request.Status/100 == 2
	isNode := target.Group == "" && target.Resource == "nodes"
	switch {
	case t.webhook != "" && !wasUnsent(request):
		sign.Kind, sign.Name = incident.WebhookAudited, t.webhook
		sign.Closed = t.errorType == attr.ErrorWebhookFailed
		sign.Hung = t.phase == attr.PhaseAdmission || sign.Closed && request.IsSlow()
	case isProbe(path) && request.Status == http.StatusInternalServerError && request.Duration() >= probeWait:
		sign.Kind = incident.ProbeExpired
	case isAggregated(request, path) && request.Status >= http.StatusInternalServerError:
		sign.Kind, sign.Name = incident.APIUnavailable, groupOf(path)
	case request.User == loopbackUser && target.Resource == "priorityclasses" && target.Name == "system-node-critical":
		sign.Kind = incident.ServerStarted // the post-start hook in pkg/registry/scheduling/rest
	case good && isNode && target.Subresource == "status" && request.Method == http.MethodPut && isNodeController(request):
		sign.Kind, sign.Lease = incident.NodeMarked, apipath.Lease(apipath.NodeLeaseNamespace, target.Name)
	case good && request.Method == http.MethodDelete && (isNode || target.Namespace == apipath.NodeLeaseNamespace):
		sign.Kind, sign.Lease = incident.NodeDeleted, apipath.Lease(apipath.NodeLeaseNamespace, target.Name)
	default:
		return
	}
	sign.Fact = request.Fact
	sign.Start = sign.End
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

func (r *reader) readAuditSpan(request *incident.Request, span ptrace.Span) {
	attrs := span.Attributes()
	t := tagsOf(attrs)
	r.Audited.Cover(incident.Instant(request.End))
	request.Seen, request.Audited = incident.AsAuditEvent, true
	request.Name, request.SpanID, request.Failure = span.Name(), span.SpanID(), span.Status().Message()
	request.Abandoned, request.Timeout = ranOut(request.Failure), timeoutOf(t.query)
	if !r.describe(request, &t) || !isClientsWait(request, t.path) {
		return
	}
	detach(request)

	if r.keep.Detail {
		request.Totals = Totals(attrs)
	}
	phase := t.phase
	request.Webhook = strings.Clone(t.webhook)
	// With no annotations, a write whose webhook failed is taken to have waited for that.
	if _, annotated := attrs.Get(totalLatency); !annotated && request.Webhook != "" && request.IsSlow() {
		phase = attr.PhaseAdmission
	}
	switch phase {
	case attr.PhaseAdmission:
		request.AuditedInWebhooks = request.Duration()
	case attr.PhaseQueue:
		request.InQueue = request.Duration()
	case attr.PhaseStorage:
		request.InStorage = request.Duration()
	case attr.PhaseResponse:
		request.InResponse = request.Duration()
	}
	r.Requests = append(r.Requests, request)
}

// Totals returns an audit span's latencies, without the one that is the whole request's.
func Totals(attrs pcommon.Map) (totals []incident.Total) {
	prefix, suffix, _ := strings.Cut(attr.LatencyMS, "NAME")
	for key, millis := range attrs.All() {
		if name, ok := strings.CutPrefix(key, prefix); ok && key != totalLatency {
			totals = append(totals, incident.Total{Name: strings.TrimSuffix(name, suffix), Length: time.Duration(millis.Double() * float64(time.Millisecond))})
		}
	}
	return totals
}

// readEventError finds etcd's error in the status of an audit event that failed.
func (r *reader) readEventError(record *taggedRecord, fact incident.Fact) {
	// The end of "etcdserver: " starts with a rarer letter, and so is quicker to rule out.
	if !record.isFailed || !strings.Contains(fact.Line.Text, "ver: ") {
		return
	}
	if fault, quoted := etcd.FaultIn(fact.Line.Text); fault != etcd.NoFault {
		r.addFault(fact, fault, quoted)
	}
}
