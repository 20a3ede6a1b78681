package attr

import "strings"

// Values of kube.trace.item.
const (
	ItemRoot    = "root"
	ItemNested  = "nested"
	ItemStep    = "step"
	ItemTimeout = "timeout"
	ItemAudit   = "audit"
)

// Values of kube.trace.phase.
const (
	PhaseQueue      = "queue"
	PhaseRequest    = "request"
	PhaseConversion = "conversion"
	PhaseAdmission  = "admission"
	PhaseStorage    = "storage"
	PhaseAudit      = "audit"
	PhaseResponse   = "response"
)

// Values of error.type.
const (
	ErrorTimeout       = "timeout"
	ErrorCanceled      = "canceled"
	ErrorWebhookDenied = "webhook_denied"
	ErrorWebhookFailed = "webhook_failed"
)

// Resource attributes that the analysis reads. A user sets them. own_streams sets ServiceInstanceID too.
const (
	HostName          = "host.name"
	K8sNodeName       = "k8s.node.name"
	K8sClusterName    = "k8s.cluster.name"
	ServiceInstanceID = "service.instance.id"
)

// Latency returns the name of LatencyMS for one annotation.
func Latency(annotation string) string {
	return strings.Replace(LatencyMS, "NAME", strings.ReplaceAll(annotation, "-", "_"), 1)
}

// Values of LogKind.
const (
	KindAPIServer = "apiserver"
	KindAudit     = "audit"
)

// HeartbeatEvent names the record by which a receiver tells kube_stall that it still reads its node's logs.
const HeartbeatEvent = "kube.log.heartbeat"
