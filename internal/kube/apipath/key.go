package apipath

import "strings"

// resourceByPrefix lists the key prefixes that are not their resource's name.
var resourceByPrefix = map[string]string{
	"minions":     "nodes",
	"controllers": "replicationcontrollers",
	"ingress":     "ingresses",
}

// ParseKey reads a storage key, /PREFIX[/NAMESPACE][/NAME], with or without the default etcd root.
// The key alone cannot say whether /PREFIX/X is an object or a namespace; recursive settles that.
// It reports false for the server's internal records, such as /masterleases/IP.
func ParseKey(key string, recursive bool) (Target, bool) {
	key, ok := strings.CutPrefix(key, "/")
	if !ok {
		return Target{}, false
	}
	var t Target
	prefix, rest := cutSegment(strings.TrimSuffix(strings.TrimPrefix(key, "registry/"), "/"))
	switch {
	case prefix == "", prefix == "masterleases", prefix == "peerserverleases", prefix == "ranges":
		return Target{}, false
	case strings.Contains(prefix, "."):
		t.Group = prefix
		t.Resource, rest = cutSegment(rest)
	case prefix == "services":
		if t.Resource, rest = cutSegment(rest); t.Resource != "endpoints" {
			t.Resource = "services"
		}
	case prefix == "leases":
		t.Group, t.Resource = LeaseGroup, prefix
	case resourceByPrefix[prefix] != "":
		t.Resource = resourceByPrefix[prefix]
	default:
		t.Resource = prefix
	}

	switch first, second := cutSegment(rest); {
	case second != "" || recursive:
		t.Namespace, t.Name = first, second
	case t.Resource == "namespaces" && t.Group == "":
		t.Namespace, t.Name = first, first
	default:
		t.Name = first
	}
	return t.withoutBrokenLock(), t.Resource != ""
}
