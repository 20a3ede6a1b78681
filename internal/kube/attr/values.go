package attr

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
