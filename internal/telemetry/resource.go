package telemetry

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/kube/podlog"
)

// FileResource describes the writer of the file at path. The user's attributes win.
// It has a service.name only if the user set one, since each entry can show its own.
func FileResource(path string, user map[string]string) pcommon.Resource {
	resource := pcommon.NewResource()
	attrs := resource.Attributes()
	container := podlog.ParsePath(path)
	putText(attrs, attr.K8sNamespaceName, container.Namespace)
	putText(attrs, attr.K8sPodName, container.Pod)
	putText(attrs, attr.K8sContainerName, container.Name)
	for _, key := range slices.Sorted(maps.Keys(user)) {
		putText(attrs, key, user[key]) // an unset environment variable gives an empty value
	}
	return resource
}

// Writer is what an entry itself says of its resource.
type Writer struct {
	source, program string
}

// WriterOf returns the entry's writer.
func WriterOf(e *decode.Entry) Writer {
	return Writer{e.Source, e.Program}
}

// OrServer makes kube-apiserver of a writer that shows no program.
func (w Writer) OrServer() Writer {
	return Writer{w.source, cmp.Or(w.program, decode.APIServer)}
}

// Fill describes the writer in resource. The attributes of base are copied too, and its service.name wins.
func (w Writer) Fill(resource, base pcommon.Resource) {
	attrs := resource.Attributes()
	putText(attrs, attr.ServiceName, w.program)
	for key, value := range base.Attributes().All() {
		value.CopyTo(attrs.PutEmpty(key))
	}
	resource.SetDroppedAttributesCount(base.DroppedAttributesCount())
	putText(attrs, attr.LogSource, w.source)
}

// ValidName makes a file's name, which can be any bytes, fit for OTLP.
func ValidName(name string) string {
	return strings.ToValidUTF8(name, "\uFFFD")
}

// ResourceKey is the same for equal resources, whatever the order of their attributes.
func ResourceKey(resource pcommon.Resource) string {
	return KeyWithout(resource, func(string) bool { return false })
}

// KeyWithout is the ResourceKey of the attributes that are not left out.
func KeyWithout(resource pcommon.Resource, isLeftOut func(key string) bool) string {
	pairs := make([]string, 0, 8)
	for key, value := range resource.Attributes().All() {
		if !isLeftOut(key) {
			pairs = append(pairs, key+"="+strconv.Quote(value.AsString()))
		}
	}
	slices.Sort(pairs)
	return strings.Join(pairs, ",")
}
