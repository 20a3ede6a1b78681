package subject

import (
	"cmp"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/format/election"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// clues is what a span or record offers, under our names, the server's or the semantic conventions'.
type clues struct {
	operation string
	path      string
	key       string
	userAgent string

	name, objectName, namespace, group, resource string

	reference apipath.Target
	// text is free text that may name a lease or a URL, and err the error that goes with it.
	text, err string

	// parsed says that a klog header has been read off the body.
	parsed bool
	// isLaterPart says that the body is the middle of a record, such as an audit event's objects.
	isLaterPart bool
	// elects says that an election client wrote the message.
	elects bool
	// isBlock says that the clues come from a Trace block's item.
	isBlock bool
}

const longestReferenceKey = len("serviceAccount")

// resourceByKey lists the keys under which Kubernetes logs a reference to an object.
var resourceByKey = map[string]string{
	"pod": "pods", "service": "services", "node": "nodes", "endpoints": "endpoints", "endpointSlice": "endpointslices",
	"configMap": "configmaps", "secret": "secrets", "serviceAccount": "serviceaccounts", "deployment": "deployments",
	"replicaSet": "replicasets", "statefulSet": "statefulsets", "daemonset": "daemonsets", "job": "jobs",
	"PVC": "persistentvolumeclaims", "lease": "leases", "lock": "leases", "object": "",
}

func (c *clues) readAttributes(attrs pcommon.Map) {
	for key, value := range attrs.All() {
		switch {
		case key == attr.CodeLineNumber:
			c.parsed = true
		case key == attr.LogPart:
			c.isLaterPart = value.Int() > 1
		case value.Type() == pcommon.ValueTypeStr:
			c.read(key, value)
		case value.Type() == pcommon.ValueTypeMap:
			// The JSON format writes a reference as an object.
			namespace, hasNamespace := value.Map().Get("namespace")
			if name, ok := value.Map().Get("name"); ok && hasNamespace {
				c.readReference(key, namespace.Str(), name.Str())
			} else if ok {
				c.readReference(key, "", name.Str())
			}
		}
	}
}

// read takes a text attribute. Its value is fetched only if the key is a clue, which most are not.
func (c *clues) read(key string, value pcommon.Value) {
	switch key {
	case attr.CodeFilePath, attr.LogFileName, attr.TraceItem, attr.TracePhase, attr.HTTPRequestMethod: // common, and no clue
	case attr.TraceName:
		c.operation, c.isBlock = value.Str(), true
	case attr.URLPath:
		c.path = value.Str()
	case "url", "path":
		if c.path == "" {
			c.path = value.Str()
		}
	case "URI", "requestURI", "http.target", "url.full", "http.url":
		if c.path == "" {
			c.path = pathOf(value.Str())
		}
	case attr.StorageKey:
		c.key = value.Str()
	case "key":
		if isStorageCall(c.operation) || strings.HasPrefix(value.Str(), "/registry/") {
			c.key = value.Str()
		}
	case attr.UserAgentOriginal, "user-agent", "userAgent", "http.user_agent":
		c.userAgent = value.Str()
	case attr.ObjectName:
		c.objectName = value.Str()
	case "name":
		c.name = value.Str()
	case "namespace":
		c.namespace = value.Str()
	case "group":
		c.group = value.Str()
	case "resource":
		c.resource = value.Str()
	case "err", "error":
		c.err = value.Str()
	default:
		if c.isBlock || len(key) > longestReferenceKey { // a block is about its path or its key alone
			return
		}
		if namespace, name, found := strings.Cut(value.Str(), "/"); found {
			c.readReference(key, namespace, name)
		} else {
			c.readReference(key, "", value.Str())
		}
	}
}

func (c *clues) readReference(key, namespace, name string) {
	if c.reference.Name != "" {
		return
	}
	resource, known := resourceByKey[key]
	if !known || !apipath.IsName(name) || (namespace == "") != (resource == "nodes") || namespace != "" && !apipath.IsName(namespace) {
		return
	}
	if c.reference = (apipath.Target{Resource: resource, Namespace: namespace, Name: name}); resource == "leases" {
		c.reference.Group = apipath.LeaseGroup
	}
}

// target picks the most direct clue. purpose is set where the clue knows a lease's better than its name does.
func (c *clues) target() (t apipath.Target, purpose string) {
	if c.path != "" {
		if t, ok := apipath.ParseURL(c.path); ok {
			// A list that selects one name has it in the query, and from 1.29 in a field.
			if t.Name == "" && strings.HasPrefix(c.operation, "List") {
				t.Name = c.name
			}
			t.Name = cmp.Or(t.Name, c.objectName)
			return t, ""
		}
	}
	if c.key != "" {
		t, _ = apipath.ParseKey(c.key, isRecursive(c.operation))
		if t.Resource != "" && t.Group == "" {
			if _, t.Group, _ = strings.Cut(c.resource, "."); c.group != "" {
				t.Group = c.group
			}
		}
		return t, ""
	}
	if c.isBlock {
		return apipath.Target{}, ""
	}
	if c.reference.IsLease() {
		return c.reference, ""
	}
	t, purpose = c.targetInText()
	if t.IsLease() || t.Resource != "" && c.reference.Name == "" {
		return t, purpose
	}
	if c.reference.Name == "" && c.text != "" && apipath.IsName(c.namespace) {
		return apipath.Target{Namespace: c.namespace}, ""
	}
	return c.reference, ""
}

func (c *clues) targetInText() (t apipath.Target, purpose string) {
	// Most messages have neither a path, nor NAMESPACE/NAME, nor a quoted name.
	if strings.IndexByte(c.text, '/') < 0 && strings.IndexByte(c.text, '"') < 0 && c.err == "" {
		return apipath.Target{}, ""
	}
	elected := election.Parse(c.text, "")
	c.elects = elected.Kind != election.None
	t, purpose = fromText(c.text, c.err)
	if elected.Lease.Name != "" && (t.Namespace == "" || !t.CanBeLock()) {
		return elected.Lease, ""
	}
	return t, purpose
}

func isStorageCall(operation string) bool {
	return strings.Contains(operation, " etcd3") || strings.HasPrefix(operation, "cacher")
}

func isRecursive(operation string) bool {
	return strings.HasPrefix(operation, "List") && !strings.HasPrefix(operation, "List(recursive=false)")
}

// pathOf cuts the scheme, host and query from a URL.
func pathOf(url string) string {
	if !strings.HasPrefix(url, "/") {
		_, url, _ = strings.Cut(url, "://")
		url = url[max(strings.IndexByte(url, '/'), 0):]
	}
	path, _, _ := strings.Cut(url, "?")
	return path
}
