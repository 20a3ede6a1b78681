// Package podlog reads the paths under which the kubelet keeps containers' logs.
package podlog

import (
	"path/filepath"
	"regexp"
	"strings"
)

// Container is the writer of a log. Its zero value stands for none.
type Container struct {
	Namespace, Pod, Name string
}

// paths match /var/log/pods/NAMESPACE_POD_UID/CONTAINER/N.log and /var/log/containers/POD_NAMESPACE_CONTAINER-ID.log.
var paths = []*regexp.Regexp{
	regexp.MustCompile(`(?:^|/)(?P<namespace>[^_/]+)_(?P<pod>[^_/]+)_[0-9a-zA-Z-]+/(?P<container>[^/]+)/\d+\.log[^/]*$`),
	regexp.MustCompile(`(?:^|/)(?P<pod>[^_/]+)_(?P<namespace>[^_/]+)_(?P<container>[^/]+)-[0-9a-f]{64}\.log$`),
}

// ParsePath returns the container whose log lies at path.
func ParsePath(path string) Container {
	path = strings.ToValidUTF8(filepath.ToSlash(path), "\uFFFD")
	for _, pattern := range paths {
		if match := pattern.FindStringSubmatch(path); match != nil {
			part := func(name string) string { return match[pattern.SubexpIndex(name)] }
			return Container{part("namespace"), part("pod"), part("container")}
		}
	}
	return Container{}
}
