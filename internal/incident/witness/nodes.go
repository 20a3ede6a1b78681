package witness

import (
	"regexp"
	"strings"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// isHeartbeatError takes a message of the kubelet's lease controller (component-helpers, apimachinery/lease/controller.go).
func isHeartbeatError(said string) bool {
	rest, ok := strings.CutPrefix(said[min(len(said), 1):], "ailed to ")
	return ok && (strings.HasPrefix(rest, "update ") || strings.HasPrefix(rest, "ensure ")) && strings.Contains(rest[:min(len(rest), len("ensure node lease"))], " lease")
}

var heartbeatLease = regexp.MustCompile(`/kube-node-lease/leases/([a-z0-9.-]+)|leases\.coordination\.k8s\.io \\?"([a-z0-9.-]+)\\?" is forbidden.*kube-node-lease`)

// heartbeatOf returns the lease that such a line's error names, if it names one.
func heartbeatOf(line string) apipath.Target {
	groups := heartbeatLease.FindStringSubmatch(line)
	if groups == nil {
		return apipath.Target{}
	}
	return apipath.Lease(apipath.NodeLeaseNamespace, strings.Clone(groups[1]+groups[2]))
}

// markedNode returns the one that the node lifecycle controller gives up on, in its words before and after 1.27.
func markedNode(said string, pair func(key string) string) string {
	if said == "Node hasn't been updated" {
		return pair("node")
	}
	rest, isOfNode := strings.CutPrefix(said, "node ")
	if name, after, _ := strings.Cut(rest, " "); isOfNode && strings.HasPrefix(after, "hasn't been updated for ") {
		return name
	}
	return ""
}
