package attr

// Values of kube.trace.item.
const (
	ItemRoot    = "root"
	ItemNested  = "nested"
	ItemStep    = "step"
	ItemTimeout = "timeout"
)

// Values of kube.trace.phase.
const (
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
