// Package subject marks spans and log records with the namespace, object, lease and client that they are about.
package subject

import (
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// MarkTraces marks every span. It changes no attribute that is already there.
func MarkTraces(traces ptrace.Traces) {
	for _, resource := range traces.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				c := clues{operation: span.Name()}
				c.readAttributes(span.Attributes())
				c.mark(span.Attributes())
				markProblem(span.Attributes(), span.Status().Message())
			}
		}
	}
}

// MarkLogs marks every record. It changes no attribute that is already there.
func MarkLogs(logs plog.Logs) {
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				var c clues
				c.readAttributes(record.Attributes())
				c.readBody(record.Body().Str())
				c.mark(record.Attributes())
				if !c.isLaterPart {
					markProblem(record.Attributes(), c.quotedIn(record))
				}
			}
		}
	}
}

func (c *clues) mark(attrs pcommon.Map) {
	put := func(key, value string) {
		if value == "" {
			return
		}
		if slot, exists := attrs.GetOrPutEmpty(key); !exists {
			slot.SetStr(value)
		}
	}
	if t, purpose := c.target(); t != (apipath.Target{}) {
		room := 4
		isLock := t.IsLock(c.userAgent) || c.elects && t.CanBeLock()
		if isLock {
			room += 2
		}
		attrs.EnsureCapacity(attrs.Len() + room)
		put(attr.NamespaceName, t.Namespace)
		put(attr.ObjectName, t.Name)
		put(attr.APIGroup, t.Group)
		put(attr.APIVersion, t.Version)
		put(attr.APIResource, t.Resource)
		put(attr.APISubresource, t.Subresource)
		if isLock {
			if purpose == "" {
				purpose = t.LeasePurpose()
			}
			put(attr.LeaseName, t.Name)
			put(attr.LeasePurpose, purpose)
		}
	}
	if c.userAgent != "" && c.userAgent != "unknown" { // the server's word for none
		product, _, _ := strings.Cut(c.userAgent, " ")
		name, version, _ := strings.Cut(product, "/")
		put(attr.UserAgentName, name)
		put(attr.UserAgentVersion, version)
	}
}
