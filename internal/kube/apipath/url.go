// Package apipath says which Kubernetes object a URL path or a storage key names.
package apipath

import (
	"net/url"
	"strings"
	"unicode/utf8"
)

// Target is the object or collection that a request is about. Unknown parts are empty.
type Target struct {
	Group       string
	Version     string
	Resource    string
	Subresource string
	Namespace   string
	Name        string
}

// ParseURL reads a path as the apiserver's RequestInfoFactory does.
// It reports false for a path that names no resource, such as /healthz or /apis/apps/v1.
func ParseURL(path string) (Target, bool) {
	var t Target
	root, rest := cutSegment(strings.Trim(path, "/"))
	switch root {
	case "api":
	case "apis":
		t.Group, rest = cutSegment(rest)
	default:
		return Target{}, false
	}
	t.Version, rest = cutSegment(rest)

	verb, afterVerb := cutSegment(rest)
	if verb == "watch" || verb == "proxy" {
		rest = afterVerb
	}
	if scoped, ok := strings.CutPrefix(rest, "namespaces/"); ok {
		t.Namespace, scoped = cutSegment(scoped)
		if next, _ := cutSegment(scoped); next != "" && next != "status" && next != "finalize" {
			rest = scoped
		}
	}
	t.Resource, rest = cutSegment(rest)
	t.Name, rest = cutSegment(rest)
	if verb != "proxy" {
		t.Subresource, _ = cutSegment(rest)
	}
	if t.Resource == "" {
		return Target{}, false
	}
	return t.withoutBrokenLock(), true
}

// FullResource is the resource with its subresource, as in "pods/log".
func (t Target) FullResource() string {
	if t.Subresource == "" {
		return t.Resource
	}
	return t.Resource + "/" + t.Subresource
}

func cutSegment(path string) (first, rest string) {
	for i := range len(path) { // segments are too short for strings.Cut to pay
		if path[i] == '/' {
			return path[:i], path[i+1:]
		}
	}
	return path, ""
}

// IsStream reports whether a request stays open for as long as its client likes. verb and query may be unknown.
func IsStream(t Target, verb, query string) bool {
	switch t.Subresource {
	case "log", "exec", "attach", "portforward", "proxy":
		return true
	}
	if verb == "CONNECT" || strings.HasPrefix(verb, "WATCH") {
		return true
	}
	for pair := range strings.SplitSeq(query, "&") {
		if strings.HasPrefix(pair, "watch=true") || strings.HasPrefix(pair, "watch=1") {
			return true
		}
	}
	return false
}

// SplitURI returns a request's decoded path, as blocks and time-out lines print it, and its query.
func SplitURI(uri string) (path, query string) {
	path, query, _ = strings.Cut(uri, "?")
	if strings.IndexByte(path, '%') < 0 && utf8.ValidString(path) {
		return path, query
	}
	if decoded, err := url.PathUnescape(path); err == nil {
		path = strings.ToValidUTF8(decoded, "\uFFFD")
	}
	return path, query
}

// IsName reports whether s can be the name of an object or a namespace.
func IsName(s string) bool {
	const longest = 253
	return s != "" && len(s) <= longest && !strings.ContainsAny(s, `/%"`) && !isBroken(s)
}

// isBroken reports whether a name holds what a terminal adds where it wraps a line: a line break, padding or its frame.
func isBroken(name string) bool {
	const firstFrame, lastFrame = '\u2500', '\u257f'
	for _, r := range name {
		if r <= ' ' || firstFrame <= r && r <= lastFrame {
			return true
		}
	}
	return false
}
