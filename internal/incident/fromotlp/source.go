// Package fromotlp turns the spans and records of the receiver or the klog connector into evidence.
// It keeps no state, so it can run beside the analysis.
package fromotlp

import (
	"hash/maphash"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// reader gathers the evidence of one resource.
type reader struct {
	incident.Evidence
	// detail keeps each request's spans and lines.
	detail bool
}

func newReader(resource pcommon.Resource, detail bool) *reader {
	first := func(keys ...string) string {
		for _, key := range keys {
			if value, ok := resource.Attributes().Get(key); ok {
				return value.AsString()
			}
		}
		return ""
	}
	source := incident.Source{
		Key:     telemetry.ResourceKey(resource),
		Name:    first(attr.LogSource, attr.K8sPodName, "service.instance.id", "host.name", "k8s.node.name", attr.ServiceName),
		Cluster: first("k8s.cluster.name"),
	}
	if source.Cluster != "" {
		source.Name = source.Cluster + "/" + source.Name
	}
	return &reader{Evidence: incident.Evidence{Source: source}, detail: detail}
}

// describe fills in what a span or record says of its request. It reports false for a stream, for which no one waits.
func (r *reader) describe(request *incident.Request, attrs pcommon.Map) bool {
	request.Method = text(attrs, attr.HTTPRequestMethod)
	request.Target, _ = apipath.ParseURL(text(attrs, attr.URLPath))
	request.UserAgent = text(attrs, attr.UserAgentOriginal)
	request.Address = text(attrs, attr.ClientAddress)
	// A kubelet is never newer than its control plane.
	if version, ok := strings.CutPrefix(request.UserAgent, "kubelet/"); ok {
		r.Minor = max(r.Minor, minorOf(version))
	}
	return !apipath.IsStream(request.Target, text(attrs, attr.RequestVerb), text(attrs, attr.URLQuery))
}

// minorOf returns the N of "v1.N.0", or zero.
func minorOf(version string) int {
	digits, _, _ := strings.Cut(strings.TrimPrefix(version, "v1."), ".")
	minor, _ := strconv.Atoi(digits)
	return minor
}

var idSeed = maphash.MakeSeed()

// factID is the same for a span or record that is delivered twice.
func factID(what string, at pcommon.Timestamp, span pcommon.SpanID) uint64 {
	type identity struct {
		what string
		at   pcommon.Timestamp
		span pcommon.SpanID
	}
	return maphash.Comparable(idSeed, identity{what, at, span})
}

// text returns a copy, since a value can be a slice of a whole read buffer.
func text(attrs pcommon.Map, key string) string {
	if value, ok := attrs.Get(key); ok {
		return strings.Clone(value.Str())
	}
	return ""
}
