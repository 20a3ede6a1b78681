package subject_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/telemetry/subject"
)

// about marks one record, and returns its resource, namespace, name and lease purpose.
func about(t *testing.T, body string, attrs map[string]any) string {
	t.Helper()
	logs := plog.NewLogs()
	record := logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords().AppendEmpty()
	record.Body().SetStr(body)
	require.NoError(t, record.Attributes().FromRaw(attrs))
	subject.MarkLogs(logs)
	got := logtest.Attrs(record.Attributes())
	return strings.Join([]string{got[attr.APIResource], got[attr.NamespaceName], got[attr.ObjectName], got[attr.LeasePurpose]}, "|")
}

func TestMostDirectClueWins(t *testing.T) {
	const text = "failed to renew lease from/text: timed out"
	clues := map[string]any{attr.CodeLineNumber: 1, attr.URLPath: "/api/v1/nodes/path", attr.StorageKey: "/minions/key", "lock": "from/pair"}
	for _, step := range []struct{ without, want string }{
		{"", "nodes||path|"},
		{attr.URLPath, "nodes||key|"},
		{attr.StorageKey, "leases|from|pair|leader_election"},
		{"lock", "leases|from|text|leader_election"},
	} {
		delete(clues, step.without)
		assert.Equal(t, step.want, about(t, text, clues), step.without)
	}
}

func TestReferences(t *testing.T) {
	longest := strings.Repeat("a", 253)
	for want, attrs := range map[string]map[string]any{
		"serviceaccounts|a|b|":    {"serviceAccount": "a/b"},
		"pods|a|b|":               {"pod": map[string]any{"namespace": "a", "name": "b"}},
		"nodes||" + longest + "|": {"node": longest},
		"|||":                     {"node": longest + "a", "pod": "no-namespace", "job": "a/b c", "unknown": "a/b"},
	} {
		assert.Equal(t, want, about(t, "", attrs))
	}
}

func TestText(t *testing.T) {
	const header = "E0407 12:00:00.000000       1 a.go:1] "
	const conflict = `Operation cannot be fulfilled on leases.coordination.k8s.io \"n\": changed`
	for text, want := range map[string]string{
		`Get "https://10.0.0.1/api/v1/namespaces/a/pods/b?x=1": EOF`:                 "pods|a|b|",
		`Get "https://10.0.0.1/proxy/api/v1/namespaces/a/pods/b": EOF`:               "|||",
		`failed calling webhook "w": Post "https://hook/api/v1/validate": EOF`:       "|||",
		strings.Repeat("x/api ", 7) + "/api/v1/nodes/n":                              "nodes||n|",
		strings.Repeat("x/api ", 8) + "/api/v1/nodes/n":                              "|||",
		`"Failed to update lease" err="` + conflict + `"`:                            "leases||n|node_heartbeat",
		`"Failed to update lock" err="` + conflict + `"`:                             "leases||n|leader_election",
		`"Request" agent="x /api/v1/nodes/chosen-by-a-client"`:                       "|||",
		`Trace[1]: ["GuaranteedUpdate etcd3" key:/leases/a/b 5000ms (11:59:55.000)]`: "leases|a|b|leader_election",
	} {
		assert.Equal(t, want, about(t, header+text, nil), text)
	}
	const zap = `{"level":"info","ts":"2026-04-07T12:00:00Z","logger":"l","msg":"successfully acquired lease a/b"}`
	assert.Equal(t, "leases|a|b|leader_election", about(t, zap, nil))
	assert.Equal(t, "leases|a|b|leader_election", about(t, zap, map[string]any{attr.CodeLineNumber: 1}))
}
