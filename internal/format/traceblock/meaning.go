package traceblock

import (
	"net/http"
	"strings"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

const (
	validatingWebhook = "Call validating webhook"
	mutatingWebhook   = "Call mutating webhook"
	guaranteedUpdate  = "GuaranteedUpdate etcd3"
	objectStored      = "Object stored in database"
)

// phaseByName goes by what ran before a step, since a step is named for the moment at which it ends.
var phaseByName = map[string]string{
	"limitedReadBody succeeded":            attr.PhaseRequest,
	"limitedReadBody failed":               attr.PhaseRequest,
	"limitedReadBody done":                 attr.PhaseRequest,
	"About to convert to expected version": attr.PhaseRequest,
	"Conversion done":                      attr.PhaseConversion,
	"Call conversion webhook":              attr.PhaseConversion,
	"About to store object in database":    attr.PhaseAdmission,
	"About to check admission control":     attr.PhaseRequest,
	mutatingWebhook:                        attr.PhaseAdmission,
	validatingWebhook:                      attr.PhaseAdmission,
	"Write to database call succeeded":     attr.PhaseStorage,
	"Write to database call failed":        attr.PhaseStorage,
	"Write to database call finished":      attr.PhaseStorage,
	objectStored:                           attr.PhaseStorage,
	"Object deleted from database":         attr.PhaseStorage,
	"Listing from storage done":            attr.PhaseStorage,
	"Recorded the audit event":             attr.PhaseAudit,
	"Call Audit Events webhook":            attr.PhaseAudit,
	"About to write a response":            attr.PhaseResponse,
	"Writing http response done":           attr.PhaseResponse,
	"SerializeObject":                      attr.PhaseResponse,
}

// methodOfHandler returns "" for a name that is no handler's.
func methodOfHandler(name string) string {
	switch name {
	case "Get", "List", "WatchList":
		return http.MethodGet
	case "Create":
		return http.MethodPost
	case "Update":
		return http.MethodPut
	case "Patch":
		return http.MethodPatch
	case "Delete":
		return http.MethodDelete
	default:
		return ""
	}
}

// Phase says where the time of the item at index i went, or "" if that is not known.
func (b *Block) Phase(i int) string {
	it := &b.Items[i]
	if it.Kind != Step {
		if it.IsEtcdCall() || strings.HasPrefix(it.Name, "cacher") || strings.Contains(it.Name, "Storage with ") {
			return attr.PhaseStorage
		}
		return phaseByName[it.Name]
	}
	if it.Parent != NoParent {
		if phase := b.Phase(it.Parent); phase != "" {
			return phase
		}
		if it.Name == "About to write a response" && b.Items[it.Parent].Operation() == "Get" {
			return attr.PhaseStorage // the read has no step of its own
		}
	}
	if strings.HasPrefix(it.Name, "Writing http response done") { // up to 1.15 a count follows
		return attr.PhaseResponse
	}
	return phaseByName[it.Name]
}

// IsEtcdCall reports whether the item is a trace of the etcd3 store.
func (it *Item) IsEtcdCall() bool {
	return it.Kind != Step && strings.HasSuffix(it.Operation(), " etcd3")
}

// IsWebhookCall reports whether the item is a trace of a call to any kind of webhook.
func (it *Item) IsWebhookCall() bool {
	return it.Kind != Step && strings.HasPrefix(it.Name, "Call ") && strings.HasSuffix(it.Name, " webhook")
}

// IsRequest reports whether the item is the trace of an API request's handler.
func (it *Item) IsRequest() bool {
	return it.Kind == Root && it.Path() != "" && (methodOfHandler(it.Operation()) != "" || it.Field("verb") != "")
}

// Operation is the item's name without the path, type or key that names held up to 1.15.
func (it *Item) Operation() string {
	if it.Kind == Step || len(it.Fields) > 0 {
		return it.Name
	}
	return oldOperation(it.Name)
}

func oldOperation(name string) string {
	if operation, _, ok := strings.Cut(name, " /"); ok && methodOfHandler(operation) != "" {
		return operation
	}
	if at := strings.Index(name, " etcd3: "); at >= 0 {
		return name[:at+len(" etcd3")]
	}
	return name
}

// Path returns the URL path of the request that the item served, or "".
func (it *Item) Path() string {
	if operation := it.Operation(); len(operation) < len(it.Name) && methodOfHandler(operation) != "" {
		return it.Name[len(operation)+len(" "):]
	}
	return it.Field("url")
}

// StorageKey returns the key that the item read or wrote, or "".
func (it *Item) StorageKey() string {
	if _, rest, ok := strings.Cut(it.Name, " etcd3: key="); ok {
		key, _, _ := strings.Cut(rest, ",")
		return key
	}
	if it.IsEtcdCall() || strings.HasPrefix(it.Name, "cacher") {
		return it.Field("key")
	}
	return ""
}

// Method returns the HTTP method of the request that the item served, or "" if the block hides it.
func (it *Item) Method() string {
	switch {
	case it.IsRequest():
		if method := methodOfHandler(it.Operation()); method != "" {
			return method
		}
		return MethodOfVerb(it.Field("verb"))
	case it.Field("url") != "":
		return it.Field("method")
	default:
		return ""
	}
}

// MethodOfVerb returns the HTTP method behind one of the server's verbs. CONNECT hides it.
func MethodOfVerb(verb string) string {
	switch verb {
	case "LIST", "WATCH", "WATCHLIST":
		return http.MethodGet
	case "APPLY":
		return http.MethodPatch
	case "CONNECT":
		return ""
	default:
		return verb
	}
}

// AuditID returns the id of the request that the block belongs to, or "".
func (b *Block) AuditID() string {
	for i := range b.Items {
		if id := b.Items[i].Field("audit-id"); id != "" {
			return id
		}
	}
	return ""
}
