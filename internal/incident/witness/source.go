// Package witness turns the spans and records of the receiver or the klog connector into evidence.
// It keeps no state, so it can run beside the analysis.
package witness

import (
	"cmp"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/kube/podlog"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// Keep says what is kept beside what the analysis needs.
type Keep struct {
	// Detail is each request's spans and lines, and Ordinary the requests that were quick and good.
	Detail, Ordinary bool
	// Errors is the lines of that severity that no rule reads.
	Errors bool
}

// reader gathers the evidence of one resource.
type reader struct {
	evidence.Batch
	keep Keep
	// expected is about how many records it will read.
	expected int
	// mayBeAnother says that it is taken for a server only for want of a better name.
	mayBeAnother bool
}

func newReader(resource pcommon.Resource, keep Keep) *reader {
	r := &reader{Batch: evidence.Batch{Source: sourceOf(resource)}, keep: keep}
	if tag := text(resource.Attributes(), attr.LogSource); tag != "" && r.Source.IsServer() {
		r.mayBeAnother = !serverTag.MatchString(tag)
	}
	return r
}

func sourceOf(resource pcommon.Resource) evidence.Source {
	first := func(keys ...string) string {
		for _, key := range keys {
			if value, ok := resource.Attributes().Get(key); ok && value.AsString() != "" {
				return value.AsString()
			}
		}
		return ""
	}
	program := cmp.Or(first(attr.ServiceName), decode.APIServer)
	// The receiver's own_streams names a log of the host, and a server can have two.
	instance := first(attr.ServiceInstanceID)
	if strings.HasPrefix(instance, first(attr.HostName)+"/") {
		instance = ""
	}
	source := evidence.Source{
		Key: telemetry.ResourceKey(resource), Cluster: first(attr.K8sClusterName), Node: first(attr.HostName, attr.K8sNodeName),
		Name:    cmp.Or(first(attr.LogSource, attr.K8sPodName), instance, first(attr.HostName, attr.K8sNodeName), program),
		Program: program,
	}
	if source.Cluster != "" {
		source.Name = source.Cluster + "/" + source.Name
	}

	// A static pod is named after its node, which is all that the audit log beside it has.
	pod := first(attr.K8sPodName)
	node := podlog.Container{Namespace: first(attr.K8sNamespaceName), Pod: pod, Name: program}.Node()
	if node != "" && (source.Node == "" || source.Node == node) {
		source.Node, pod = node, ""
	} else if pod != "" {
		pod = first(attr.K8sNamespaceName) + "/" + pod
	}
	// On EKS a server's two logs are the streams kube-apiserver-ID and kube-apiserver-audit-ID.
	stream := strings.Replace(first(attr.LogSource), "kube-apiserver-audit", "kube-apiserver", 1)
	source.ID = strings.Join([]string{program, source.Node, pod, stream, instance, otherAttributes(resource)}, "|")
	source.IsNamed = first(attr.K8sPodName) != "" || strings.Contains(stream, program+"-")
	source.Title = cmp.Or(stream, first(attr.K8sPodName), instance, source.Node, program)
	if pod == "" && stream == "" { // a static pod goes by its node, as its audit log does
		source.Title = cmp.Or(instance, source.Node, program)
	}
	if source.Cluster != "" {
		source.Title = source.Cluster + "/" + source.Title
	}
	if stream != "" {
		source.Node, _, _ = strings.Cut(stream, " ") // a journal's is "HOST TAG"
	}
	return source
}

// StaticPod returns the source that the log of a program's static pod has, for another log of the same process.
func StaticPod(program, node string) evidence.Source {
	resource := telemetry.FileResource("", map[string]string{
		attr.ServiceName: program, attr.K8sNamespaceName: "kube-system", attr.K8sPodName: program + "-" + node,
	})
	return sourceOf(resource)
}

// otherAttributes are those that sourceOf gives no meaning. Any of them may be all that tells two servers apart.
func otherAttributes(resource pcommon.Resource) string {
	return telemetry.KeyWithout(resource, func(key string) bool {
		switch key {
		case attr.ServiceName, attr.ServiceInstanceID, attr.HostName, attr.K8sNodeName, attr.K8sNamespaceName, attr.LogSource:
			return true
		}
		return strings.HasPrefix(key, "k8s.pod.") || strings.HasPrefix(key, "k8s.container.")
	})
}

// minorOf returns the N of "v1.N.0", or zero.
func minorOf(version string) int {
	digits, _, _ := strings.Cut(strings.TrimPrefix(version, "v1."), ".")
	minor, _ := strconv.Atoi(digits)
	return minor
}

// factID is the same for a span or record that is delivered twice. It breaks ties too, so it is the same in every run.
func factID(what string, at pcommon.Timestamp, span pcommon.SpanID) uint64 {
	var identity [24]byte
	binary.BigEndian.PutUint64(identity[:8], xxhash.Sum64String(what))
	binary.BigEndian.PutUint64(identity[8:16], uint64(at))
	copy(identity[16:], span[:])
	return xxhash.Sum64(identity[:])
}

// text returns a copy, since a value can be a slice of a whole read buffer.
func text(attrs pcommon.Map, key string) string {
	if value, ok := attrs.Get(key); ok {
		return strings.Clone(value.Str())
	}
	return ""
}
