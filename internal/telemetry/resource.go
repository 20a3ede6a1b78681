package telemetry

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// DefaultService is service.name where nothing else gives one.
const DefaultService = "kube-apiserver"

// kubeletPaths match /var/log/pods/NAMESPACE_POD_UID/CONTAINER/N.log and /var/log/containers/POD_NAMESPACE_CONTAINER-ID.log.
var kubeletPaths = []*regexp.Regexp{
	regexp.MustCompile(`(?:^|/)(?P<namespace>[^_/]+)_(?P<pod>[^_/]+)_[0-9a-zA-Z-]+/(?P<container>[^/]+)/\d+\.log[^/]*$`),
	regexp.MustCompile(`(?:^|/)(?P<pod>[^_/]+)_(?P<namespace>[^_/]+)_(?P<container>[^/]+)-[0-9a-f]{64}\.log$`),
}

// FileResource describes the writer of the file at path. The user's attributes win.
func FileResource(path string, user map[string]string) pcommon.Resource {
	resource := pcommon.NewResource()
	attrs := resource.Attributes()
	attrs.PutStr(attr.ServiceName, DefaultService)
	for _, pattern := range kubeletPaths {
		if match := pattern.FindStringSubmatch(ValidName(filepath.ToSlash(path))); match != nil {
			attrs.PutStr(attr.K8sNamespaceName, match[pattern.SubexpIndex("namespace")])
			attrs.PutStr(attr.K8sPodName, match[pattern.SubexpIndex("pod")])
			attrs.PutStr(attr.K8sContainerName, match[pattern.SubexpIndex("container")])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(user)) {
		putText(attrs, key, user[key]) // an unset environment variable gives an empty value
	}
	return resource
}

// ValidName makes a file's name, which can be any bytes, fit for OTLP.
func ValidName(name string) string {
	return strings.ToValidUTF8(name, "\uFFFD")
}

// ResourceKey is the same for equal resources, whatever the order of their attributes.
func ResourceKey(resource pcommon.Resource) string {
	pairs := make([]string, 0, resource.Attributes().Len())
	for key, value := range resource.Attributes().All() {
		pairs = append(pairs, key+"="+strconv.Quote(value.AsString()))
	}
	slices.Sort(pairs)
	return strings.Join(pairs, ",")
}
