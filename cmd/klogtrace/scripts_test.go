package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestEveryReportFitsTheSchema(t *testing.T) {
	var schema jsonschema.Schema
	require.NoError(t, json.Unmarshal([]byte(succeed(t, "", "schema").out), &schema))
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	validate := func(report string) error { return resolved.Validate(gjson.Parse(report).Value()) }

	golden := logtest.Read(t, "golden/report.json")
	require.NoError(t, validate(golden))
	require.Error(t, validate(strings.Replace(golden, `"outcome": "incident"`, `"outcome": "fine"`, 1)))
	require.Error(t, validate(strings.Replace(golden, `"blind_spots"`, `"spots"`, 1)))
	for _, name := range logtest.Glob(t, "reports/*.*") {
		require.NoError(t, validate(klogtrace(t, "", "report", "--format", "json", logtest.Path(t, name)).out), name)
	}
	for _, flags := range [][]string{nil, {"--brief"}, {"--lease", "kube-scheduler"}, {"--lease", "none"}, {"--redact"}} {
		require.NoError(t, validate(reportJSON(t, append(flags, logtest.Path(t, "lab/v1.33-default/logs"))...).Raw), flags)
	}
}

func TestBriefKeepsTheAnswerAndDropsTheQuotes(t *testing.T) {
	const answer = `[outcome,blind_spots,incidents.#.[id,cause,reason,culprits,advice,leases.#.verdict,chain.#.says]]|@ugly`
	folder := logtest.Path(t, "lab/v1.33-default/logs")
	whole, brief := reportJSON(t, folder), reportJSON(t, "--brief", folder)
	assert.Equal(t, whole.Get(answer).Raw, brief.Get(answer).Raw)
	assert.Contains(t, whole.Raw, "auditID")
	assert.NotContains(t, brief.Raw, "auditID")
	assert.Less(t, len(brief.Raw), len(whole.Raw)/3)
}

func TestShowHasJSON(t *testing.T) {
	sample := logtest.Path(t, logtest.StallSample)
	id := requestsJSON(t, sample).Get("requests.0.trace_id").Str
	got := gjson.Parse(succeed(t, "", "show", "--format", "json", id, sample).out).Get("traces.0")
	assert.Equal(t, id, got.Get("trace_id").Str)
	assert.Greater(t, got.Get("spans.0.duration_seconds").Float(), 0.5)
	assert.Contains(t, got.Get("records.0.text").Str, "Trace[")
}

func TestRequestsAndReportAgreeOnWhatFailed(t *testing.T) {
	for _, name := range []string{"lab/v1.33-default/logs", "lab/v1.29-default/logs", logtest.StallSample} {
		path := logtest.Path(t, name)
		report, byClient := reportJSON(t, path), requestsJSON(t, "--failed", "--by", "client", path)
		assert.Equal(t, report.Get("summary.failed_requests").Int(), sum(byClient.Get("groups.#.requests")), name)
		for _, client := range report.Get("clients").Array() {
			assert.Equal(t, client.Get("failed_requests").Int(), byClient.Get(`groups.#(name==`+client.Get("name").Raw+`).failed_requests`).Int(), client.Raw)
		}
	}
}

func TestRequestsByLeaseVerbAndResource(t *testing.T) {
	log := logtest.WriteFile(t, "audit.log", logtest.Event{Status: 500}.String()+logtest.Event{Status: 500, Verb: "get"}.String()+
		logtest.Event{URI: logtest.LeasePath("b", "m"), Status: 500}.String()+logtest.Event{URI: "/api/v1/pods", Verb: "list", Status: 500}.String())
	groups := func(flags ...string) string {
		return requestsJSON(t, append(flags, log)...).Get("groups.#.[name,requests]|@ugly").Raw
	}
	assert.JSONEq(t, `[["a/l",2],["b/m",1]]`, groups("--by", "lease"))
	assert.JSONEq(t, `[["a/l",1]]`, groups("--by", "lease", "--verb", "GET"))
	assert.JSONEq(t, `[["list",1]]`, groups("--by", "verb", "--resource", "pods"))
}
