package apipath

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func show(t Target, ok bool) string {
	if !ok {
		return "none"
	}
	return strings.Join([]string{t.Group, t.Version, t.Namespace, t.FullResource(), t.Name}, "|")
}

func TestParseURL(t *testing.T) {
	for path, want := range map[string]string{
		"/api/v1/namespaces":                        "|v1||namespaces|",
		"/api/v1/namespaces/X":                      "|v1|X|namespaces|X",
		"/api/v1/namespaces/X/finalize":             "|v1|X|namespaces/finalize|X",
		"/api/v1/namespaces/X/pods/p/proxy/a/b":     "|v1|X|pods/proxy|p",
		"/api/v1/watch/namespaces/X/pods":           "|v1|X|pods|",
		"/api/v1/proxy/nodes/n/stats":               "|v1||nodes|n",
		"/api/v1/nodes/n/status/":                   "|v1||nodes/status|n",
		"/apis/a.io/v2/namespaces/leases/b/watch":   "a.io|v2|leases|b|watch",
		"/apis/a.io/v1/namespaces/namespaces/b/c:d": "a.io|v1|namespaces|b|c:d",
		"/healthz":      "none",
		"/api/v1":       "none",
		"/apis/apps/v1": "none",
	} {
		assert.Equal(t, want, show(ParseURL(path)), path)
	}
}

func TestParseKey(t *testing.T) {
	for key, want := range map[string]string{
		"/leases/ns/n":                "coordination.k8s.io||ns|leases|n",
		"/registry/pods/ns/p":         "||ns|pods|p",
		"/minions/n":                  "|||nodes|n",
		"/namespaces/n":               "||n|namespaces|n",
		"/services/specs/ns/s":        "||ns|services|s",
		"/services/endpoints/ns/s":    "||ns|endpoints|s",
		"/ceph.rook.io/clusters/ns/n": "ceph.rook.io||ns|clusters|n",
		"/clusterroles/system:a.b":    "|||clusterroles|system:a.b",
		"/masterleases/10.0.0.1":      "none",
		"/ranges/serviceips":          "none",
		"pods":                        "none",
	} {
		assert.Equal(t, want, show(ParseKey(key, false)), key)
	}
	assert.Equal(t, "||shop|pods|", show(ParseKey("/pods/shop/", true)))
}

func FuzzParse(f *testing.F) {
	f.Add("/apis/coordination.k8s.io/v1/namespaces/a/leases/b")
	f.Add("/registry/services/specs/a/b")
	f.Fuzz(func(t *testing.T, path string) {
		if target, ok := ParseURL(path); ok {
			require.NotEmpty(t, target.Resource)
			require.NotContains(t, target.Namespace+target.Resource+target.Name, "/")
			require.Contains(t, path, target.Resource)
		}
		if target, ok := ParseKey(path, false); ok {
			require.NotEmpty(t, target.Resource)
			require.Contains(t, path, target.Name)
		}
	})
}
