package subject

import (
	"strings"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// leasePhrases come just before NAMESPACE/NAME in the messages of the server's election coordinator.
var leasePhrases = [...]string{"Created lease ", "Lease "}

// fromText finds a lease or a URL in a message and its error.
func fromText(text, err string) (t apipath.Target, purpose string) {
	for _, s := range [...]string{text, err} {
		if t, ok := urlIn(s); ok {
			return t, ""
		}
	}
	for _, phrase := range leasePhrases {
		if rest, ok := strings.CutPrefix(text, phrase); ok {
			word, _, _ := strings.Cut(rest, " ")
			namespace, name, _ := strings.Cut(strings.TrimRight(word, ".:,\n"), "/")
			if apipath.IsName(namespace) && apipath.IsName(name) {
				return apipath.Lease(namespace, name), ""
			}
		}
	}
	for _, s := range [...]string{err, text} {
		if _, rest, ok := strings.Cut(s, `leases.coordination.k8s.io "`); ok {
			if name, _, _ := strings.Cut(rest, `"`); apipath.IsName(name) {
				return leaseOfUnknownNamespace(name, text, rest)
			}
		}
	}
	return apipath.Target{}, ""
}

func leaseOfUnknownNamespace(name, text, rest string) (t apipath.Target, purpose string) {
	t = apipath.Lease("", name)
	if _, rest, ok := strings.Cut(rest, ` in the namespace "`); ok {
		t.Namespace, _, _ = strings.Cut(rest, `"`)
		return t, ""
	}
	// Only the heartbeat controller words it so; an election client speaks of a lock, or names its lease.
	heartbeat := strings.Contains(text, "update lease") || strings.Contains(text, "ensure lease") || strings.Contains(text, "node lease")
	if heartbeat && t.LeasePurpose() == apipath.LeaderElection {
		return t, apipath.NodeHeartbeat
	}
	return t, ""
}

// urlIn finds the first API path that stands as a word of its own, or behind a host.
func urlIn(text string) (apipath.Target, bool) {
	const maxTries = 8
	rest := text
	for range maxTries {
		at := strings.Index(rest, "/api")
		if at < 0 {
			break
		}
		before, path := rest[:at], rest[at:]
		rest = rest[at+len("/api"):]
		word := before[strings.LastIndexAny(before, " \t\n\"=(")+1:]
		host, isURL := strings.CutPrefix(word, "https://")
		if !isURL {
			host, isURL = strings.CutPrefix(word, "http://")
		}
		if word != "" && (!isURL || strings.Contains(host, "/")) {
			continue
		}
		if end := strings.IndexAny(path, " \t\n\"\\?),"); end >= 0 {
			path = path[:end]
		}
		t, ok := apipath.ParseURL(strings.TrimRight(path, ":."))
		// A webhook's own URL can look like an API path.
		if ok && strings.HasPrefix(t.Version, "v") && !strings.Contains(text, "calling webhook") {
			return t, true
		}
	}
	return apipath.Target{}, false
}
