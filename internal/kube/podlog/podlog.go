// Package podlog reads the paths under which the kubelet and support bundles keep containers' logs.
package podlog

import (
	"cmp"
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

// staticPods run on a control-plane node, and are called PROGRAM-NODE.
const staticPods = `kube-apiserver|etcd|kube-scheduler|kube-controller-manager|cloud-controller-manager`

// bundlePaths match the layouts of must-gather, Talos, Harvester's support bundle and Rancher's log collector.
// The last two are narrow, since any folders could look like them.
var bundlePaths = []*regexp.Regexp{
	regexp.MustCompile(`(?:^|/)namespaces/(?P<namespace>[^/]+)/pods/(?P<pod>[^/]+)/(?P<container>[^/]+)/[^/]+/logs/(?:rotated/)?[^/]+$`),
	regexp.MustCompile(`(?:^|/)kubernetes-logs/(?P<namespace>[^/]+)/(?P<container>[^/]+?)(?:-exited)?\.log$`),
	regexp.MustCompile(`(?:^|/)logs/(?P<namespace>[^/]+-system)/(?P<pod>[^/]+)/(?P<container>[^/.]+)\.log[^/]*$`),
	regexp.MustCompile(`(?:^|/)podlogs/(?P<namespace>kube-system)-(?P<pod>(?P<container>` + staticPods + `)-[^/]+?)(?:-previous)?$`),
}

// ParsePath returns the container whose log lies at path.
func ParsePath(path string) Container {
	return parse(path, paths)
}

// ParseSavedPath is ParsePath for a path that may also be in a support bundle.
func ParseSavedPath(path string) Container {
	return cmp.Or(parse(path, paths), parse(path, bundlePaths))
}

// Node returns the node of a control plane's static pod, which is named after it, or else "".
func (c Container) Node() string {
	node, isStatic := strings.CutPrefix(strings.TrimPrefix(c.Pod, "openshift-"), c.Name+"-")
	if !isStatic || c.Namespace != "kube-system" && c.Namespace != "openshift-"+c.Name {
		return ""
	}
	return node
}

func parse(path string, patterns []*regexp.Regexp) Container {
	path = strings.ToValidUTF8(filepath.ToSlash(path), "\uFFFD")
	for _, pattern := range patterns {
		if match := pattern.FindStringSubmatch(path); match != nil {
			part := func(name string) string {
				if at := pattern.SubexpIndex(name); at >= 0 {
					return match[at]
				}
				return ""
			}
			return Container{part("namespace"), part("pod"), part("container")}
		}
	}
	return Container{}
}
