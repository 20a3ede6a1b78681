package kuberequestprocessor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/processor/kuberequestprocessor/internal/metadata"
)

func processTraces(t *testing.T, traces ptrace.Traces) []logtest.Span {
	t.Helper()
	sink := new(consumertest.TracesSink)
	p, err := NewFactory().CreateTraces(t.Context(), processortest.NewNopSettings(metadata.Type), &Config{}, sink)
	require.NoError(t, err)
	require.NoError(t, p.ConsumeTraces(t.Context(), traces))
	var out logtest.Output
	out.AddTraces(sink.AllTraces()[0])
	return out.Spans
}

// processLine gives the processor a line as file_log would.
func processLine(t *testing.T, line string) map[string]string {
	t.Helper()
	logs := plog.NewLogs()
	logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords().AppendEmpty().Body().SetStr(line)
	sink := new(consumertest.LogsSink)
	p, err := NewFactory().CreateLogs(t.Context(), processortest.NewNopSettings(metadata.Type), &Config{}, sink)
	require.NoError(t, err)
	require.NoError(t, p.ConsumeLogs(t.Context(), logs))
	var out logtest.Output
	out.AddLogs(sink.AllLogs()[0])
	assert.Equal(t, line, out.Records[0].Body)
	return out.Records[0].Attrs
}

func summary(attrs map[string]string) string {
	return strings.Join([]string{attrs[attr.NamespaceName], attrs[attr.APIResource], attrs[attr.ObjectName], attrs[attr.LeasePurpose]}, "|")
}

func TestMessagesRawAndParsed(t *testing.T) {
	const leases = "/apis/coordination.k8s.io/v1/namespaces/"
	const identity = "apiserver-wlv32tlttr4jl3gtroqexyxapa"
	for body, want := range map[string]string{
		`post-timeout activity - time-elapsed: 2ms, GET "` + leases + `ops/leases/a.b" result: <nil>`:       "ops|leases|a.b|leader_election",
		`"Post-timeout activity" method="PUT" path="` + leases + `kube-node-lease/leases/n1" result=null`:   "kube-node-lease|leases|n1|node_heartbeat",
		`"HTTP" verb="GET" URI="/api/v1/namespaces/a/pods/b%3Ac/log?x=/api/v1/nodes/n" resp=200`:            "a|pods|b:c|",
		`"HTTP" verb="GET" URI="/healthz" userAgent="see /api/v1/nodes/n" resp=200`:                         "|||",
		`PUT ` + leases + `kube-system/leases/` + identity + `?timeout=1s: (2ms) 200 [api/v1 10.0.0.1:443]`: "kube-system|leases|" + identity + "|apiserver_identity",
		`"allocated clusterIPs" service="shop/web" clusterIPs={"IPv4":"10.0.0.1"}`:                          "shop|services|web|",
		`failed to renew lease kube-system/kube-scheduler: timed out waiting for the condition`:             "kube-system|leases|kube-scheduler|leader_election",
		`attempting to acquire leader lease ops/a.example.com...`:                                           "ops|leases|a.example.com|leader_election",
		`"Failed to renew lease" lock="ops/lock" err="context deadline exceeded"`:                           "ops|leases|lock|leader_election",
		`Failed to update lock: Put "https://10.0.0.1:443` + leases + `ops/leases/x?timeout=5s": EOF`:       "ops|leases|x|leader_election",
		`error retrieving resource lock ops/x: Get "https://h/api/v1/namespaces/ops/endpoints/x": EOF`:      "ops|endpoints|x|leader_election",
		`"Failed to ensure lease exists" err="Get \"https://h` + leases + `kube-node-lease/leases/n\": x"`:  "kube-node-lease|leases|n|node_heartbeat",
		`"Failed to update lease" err="Cannot be fulfilled on leases.coordination.k8s.io \"n1\": changed"`:  "|leases|n1|node_heartbeat",
		`"Failed to update lease" err="on leases.coordination.k8s.io \"` + identity + `\": changed"`:        "|leases|" + identity + "|apiserver_identity",
		`Lease ops/x holder changed from "a" to "b"`:                                                        "ops|leases|x|leader_election",
		`Starting apiserver lease garbage collector`:                                                        "|||",
		`quota admission added evaluator for: leases.coordination.k8s.io`:                                   "|||",
		`failed calling webhook "w": Post "https://w.sys.svc:443/apis/w.io/v1/validators?timeout=10s": EOF`: "|||",
		`Observed a panic in k8s.io/kubernetes/pkg/apis/core/v1/conversion.go:12`:                           "|||",

		`Trace[1]: "GuaranteedUpdate etcd3" audit-id:,key:/masterleases/10.0.0.1,type:*v1.Endpoints,resource:apiServerIPInfo (07-Apr-2026 09:43:11.816) (total time: 704ms):`:      "|||",
		`Trace[1]: "List(recursive=true) etcd3" audit-id:,key:/pods/shop,resourceVersion:,resourceVersionMatch:,limit:0,continue: (07-Apr-2026 09:43:11.816) (total time: 704ms):`: "shop|pods||",
		`Trace[1]: "Get" url:/apis/other.io/v1/namespaces/a/leases/b,user-agent:x,client:::1 (07-Apr-2026 09:43:11.816) (total time: 704ms):`:                                      "a|leases|b|",
	} {
		line := "I0407 09:43:17.138769       1 a.go:1] " + body
		for how, attrs := range map[string]map[string]string{
			"raw": processLine(t, line), "in CRI": processLine(t, "2026-04-07T09:43:17Z stderr F "+line), "parsed": logtest.Decode(line).Records[0].Attrs,
		} {
			assert.Equal(t, want, summary(attrs), "%s: %s", how, body)
			assert.Equal(t, attrs[attr.LeasePurpose] != "", attrs[attr.LeaseName] != "", body)
		}
	}
}

func TestOtherRawLines(t *testing.T) {
	for line, want := range map[string]string{
		`Trace[1]: ["Create etcd3" audit-id:x,key:/leases/ops/new,type:*coordination.Lease,resource:leases.coordination.k8s.io 5ms (09:43:12.493)`: "ops|leases|new|leader_election",
		`{"ts":1798192214732.9,"msg":"Killing","v":0,"pod":{"name":"web","namespace":"shop"}}`:                                                     "shop|pods|web|",
		`an application's line about its /api/docs`: "|||",
	} {
		assert.Equal(t, want, summary(processLine(t, line)), line)
	}
}

func TestNativeSpansGetWhatOursGet(t *testing.T) {
	traces, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces([]byte(logtest.Read(t, "captures/1.34.3-v2-otlp/native-spans.json.gz")))
	require.NoError(t, err)
	resource := traces.ResourceSpans().At(0).Resource().Attributes().AsRaw()
	native := map[string]map[string]string{}
	for _, s := range processTraces(t, traces) {
		if s.Attrs["http.target"] != "" {
			s.Name = "server"
		}
		native[s.Name+s.Attrs["audit-id"]] = s.Attrs
	}
	assert.Equal(t, resource, traces.ResourceSpans().At(0).Resource().Attributes().AsRaw())

	checked := 0
	for _, s := range logtest.Decode(logtest.Capture(t, "1.34.3-v2-otlp")).Items("root", "nested") {
		if s.Attrs[attr.AuditID] == "" {
			continue
		}
		names := []string{s.Attrs[attr.TraceName]}
		if s.Kind == "Server" {
			names = append(names, "server")
		}
		for _, name := range names {
			for _, key := range []string{attr.NamespaceName, attr.ObjectName, attr.APIGroup, attr.APIResource, attr.APISubresource, attr.LeaseName, attr.LeasePurpose, attr.UserAgentName, attr.UserAgentVersion} {
				require.Equal(t, s.Attrs[key], native[name+s.Attrs[attr.AuditID]][key], "%s of %s", key, name)
			}
			checked++
		}
	}
	assert.Greater(t, checked, 250)
}

func TestNeverOverwritesAndLeavesOtherSpansAlone(t *testing.T) {
	traces := ptrace.NewTraces()
	spans := traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans()
	require.NoError(t, spans.AppendEmpty().Attributes().FromRaw(map[string]any{
		attr.URLPath: "/apis/apps/v1/namespaces/a/deployments/b/scale", attr.NamespaceName: "mine", attr.UserAgentOriginal: "Helm/3.16.2 (linux)",
	}))
	require.NoError(t, spans.AppendEmpty().Attributes().FromRaw(map[string]any{"key": "/cache/users/7", "name": "x"}))

	got := processTraces(t, traces)
	delete(got[0].Attrs, attr.URLPath)
	delete(got[0].Attrs, attr.UserAgentOriginal)
	assert.Equal(t, map[string]string{
		attr.NamespaceName: "mine", attr.ObjectName: "b", attr.APIGroup: "apps", attr.APIVersion: "v1", attr.APIResource: "deployments",
		attr.APISubresource: "scale", attr.UserAgentName: "Helm", attr.UserAgentVersion: "3.16.2",
	}, got[0].Attrs)
	assert.Len(t, got[1].Attrs, 2)
}
