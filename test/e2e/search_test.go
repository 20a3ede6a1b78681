package e2e

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

// startComposeJaeger runs the Jaeger of deploy/compose on 127.0.0.1, with overrides laid over its configuration.
func startComposeJaeger(t *testing.T, overrides ...string) (otlp, query string) {
	t.Helper()
	otlp, query = "127.0.0.1:"+process.FreePort(t), "127.0.0.1:"+process.FreePort(t)
	args := []string{"--config", process.Built(t, "deploy/compose/jaeger.yaml")}
	for _, override := range append(overrides, "receivers::otlp::protocols::http::endpoint: "+otlp, "extensions::jaeger_query::http::endpoint: "+query) {
		args = append(args, "--config", "yaml:"+override)
	}
	process.Start(t, []string{"TMPDIR=" + t.TempDir()}, process.Built(t, ".tools/jaeger"), args...).AwaitLog("Everything is ready")
	return "http://" + otlp, "http://" + query
}

// searchable is a Jaeger that holds the spans of a log with blocks and of an audit log.
type searchable struct {
	query            string
	spans, incidents []logtest.Span
}

func fillJaeger(t *testing.T, otlp, query string) searchable {
	t.Helper()
	out := t.TempDir()
	process.Run(t, out, nil, process.Built(t, "bin/klogtrace"), "convert", "--out", out, "--otlp", otlp+"/v1/traces",
		logtest.Path(t, "samples/etcd-stall-loses-leases.txt"), logtest.Path(t, "lab/v1.33-default/logs/cp-1/audit.log.gz"))
	sent := logtest.ReadFolder(t, out)
	return searchable{query, sent.Spans, sent.Incidents}
}

// find returns the ids of the traces that Jaeger finds, at any time, for tags as its search form takes them.
func (s searchable) find(t *testing.T, tags string) (ids []string) {
	t.Helper()
	search := url.Values{
		"service": {"kube-apiserver"}, "limit": {"100000"}, "start": {"1000000"}, "end": {"4102444800000000"},
		"tag": strings.Fields(strings.ReplaceAll(tags, "=", ":")),
	}
	answer := process.Get(t, s.query+"/api/traces?"+search.Encode())
	require.NotEmpty(t, answer)
	for _, id := range gjson.Get(answer, "data.#.traceID").Array() {
		ids = append(ids, fmt.Sprintf("%032s", id.Str))
	}
	slices.Sort(ids)
	return ids
}

// failed returns the ids of the traces with a failed span whose attribute has the value. An empty key takes all.
func (s searchable) failed(t *testing.T, key, value string) []string {
	t.Helper()
	ids := map[string]bool{}
	for _, span := range s.spans {
		if span.Error != "" && span.Attrs[key] == value {
			ids[span.TraceID] = true
		}
	}
	require.NotEmpty(t, ids, "the logs must have such a failure: %s=%s", key, value)
	return slices.Sorted(maps.Keys(ids))
}

func TestOurJaegersFindFailedRequests(t *testing.T) {
	for name, start := range map[string]func(*testing.T) (string, string){
		"make demo": startJaeger,
		"compose":   func(t *testing.T) (string, string) { return startComposeJaeger(t) },
	} {
		t.Run(name, func(t *testing.T) {
			otlp, query := start(t)
			jaeger := fillJaeger(t, otlp, query)
			found := jaeger.find(t, "error=true")
			withIncidents := searchable{spans: slices.Concat(jaeger.spans, jaeger.incidents)}
			assert.Equal(t, withIncidents.failed(t, "", ""), found)
			assert.Subset(t, found, jaeger.failed(t, "kube.trace.item", "root"))
			assert.Equal(t, jaeger.failed(t, "kube.trace.item", "audit"), jaeger.find(t, "error=true kube.trace.item=audit"))
			assert.Less(t, len(found), len(jaeger.find(t, "")), "a slow request that succeeded is not found")
			assertSearchesByAttribute(t, jaeger)
		})
	}
}

// A Jaeger that is started with no configuration has this store.
func TestSearchesForFailuresInJaegersMemoryStore(t *testing.T) {
	otlp, query := startComposeJaeger(t, "extensions::jaeger_storage::backends::stock::memory::max_traces: 100000",
		"extensions::jaeger_query::storage::traces: stock", "exporters::jaeger_storage_exporter::trace_storage: stock")
	jaeger := fillJaeger(t, otlp, query)
	assert.Empty(t, jaeger.find(t, "error=true"), "this Jaeger has mended the search, so docs/recipes.md is out of date")
	assertSearchesByAttribute(t, jaeger)
}

// assertSearchesByAttribute checks the searches that docs/recipes.md gives for both stores.
func assertSearchesByAttribute(t *testing.T, jaeger searchable) {
	t.Helper()
	var found []string
	for _, kind := range []string{"timeout", "canceled", "etcd", "conflict", "webhook_denied", "webhook_failed", "_OTHER"} {
		found = append(found, jaeger.find(t, "error.type="+kind)...)
	}
	slices.Sort(found)
	assert.Equal(t, jaeger.failed(t, "", ""), slices.Compact(found))
	assert.Equal(t, jaeger.failed(t, "error.type", "timeout"), jaeger.find(t, "error.type=timeout"))
	for _, code := range []string{"429", "500", "504"} {
		assert.Equal(t, jaeger.failed(t, "http.response.status_code", code), jaeger.find(t, "http.response.status_code="+code))
	}
}
