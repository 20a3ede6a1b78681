package main

import (
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func requestsJSON(t *testing.T, args ...string) gjson.Result {
	t.Helper()
	return gjson.Parse(succeed(t, "", append([]string{"requests", "--format", "json"}, args...)...).out)
}

func TestWindowNarrowsWhatIsShownAndNotTheEvidence(t *testing.T) {
	sample := logtest.Path(t, logtest.StallSample)
	whole, narrow := reportJSON(t, sample), reportJSON(t, "--since", "2026-04-07 09:43:29", sample)
	require.Len(t, narrow.Get("incidents").Array(), 1)
	assert.JSONEq(t, whole.Get("incidents.2").Raw, narrow.Get("incidents.0").Raw)
	assert.Len(t, reportJSON(t, "--until", "2026-04-07 09:38:01", sample).Get("incidents").Array(), 1)

	for until, outcome := range map[string]string{"2026-04-07 09:41": "clear", "2026-04-07 09:35": "inconclusive"} {
		since := strings.NewReplacer(":41", ":40", ":35", ":00").Replace(until)
		assert.Equal(t, outcome, reportJSON(t, "--since", since, "--until", until, sample).Get("outcome").Str, until)
	}
	assert.Equal(t, "inconclusive", reportJSON(t, "--since", "2026-04-08", sample).Get("outcome").Str)
}

func TestFailOn(t *testing.T) {
	for name, tc := range map[string]struct {
		log                 string
		incident, lostLease int
	}{
		"clear":                               {elected(time.Minute), 0, 0},
		"minor":                               {logtest.Print(logtest.Crowd(3, 0, time.Second)...), 0, 0},
		"minor, with no reads":                {logtest.Print(logtest.Crowd(3, 0, time.Second)...) + renewals(0, time.Minute), 3, 3},
		"major":                               {elected(time.Minute) + every(time.Second, 0, 20*time.Second, logtest.Event{URI: "/api/v1/pods", Verb: "list", Status: 500}), 3, 0},
		"major, in a log that shows no lease": {logtest.Read(t, "reports/02-only-etcd-errors.log"), 3, 3},
		"critical":                            {logtest.Read(t, logtest.StallSample), 3, 3},
		"inconclusive":                        {logtest.Line(0, "started"), 3, 3},
	} {
		assert.Equal(t, tc.incident, klogtrace(t, tc.log, "report", "--fail-on", "incident", "-").code, name)
		assert.Equal(t, tc.lostLease, klogtrace(t, tc.log, "report", "--fail-on", "lost-lease", "-").code, name)
		assert.NotEmpty(t, succeed(t, tc.log, "report", "-").out)
	}
}

func TestPostMortem(t *testing.T) {
	logtest.Golden(t, "report.md", succeed(t, logtest.Read(t, "reports/22-audit.log"), "report", "--format", "markdown", "-").out)
}

func TestLogTextIsNoMarkup(t *testing.T) {
	const evil = "![x](http://evil.test)|<img>@all`"
	log := every(100*time.Millisecond, 0, 2*time.Second, logtest.Event{URI: "/api/v1/pods", Verb: "list", User: evil, Status: 429})
	for line := range strings.Lines(succeed(t, log, "report", "--format", "markdown", "-").out) {
		if strings.Contains(line, "evil") && !strings.HasPrefix(line, "    ") {
			assert.Contains(t, line, "\\!\\[x\\](http:/\\/evil.test)\\|\\<img\\>\\@all\\`")
		}
	}
}

func TestRequestsAreSummedUp(t *testing.T) {
	var log string
	for n := range time.Duration(100) {
		e := logtest.Event{URI: "/api/v1/namespaces/shop/pods", Verb: "list", Agent: "manager/v0", User: "system:serviceaccount:shop:a", Start: n * time.Minute, Took: (n + 1) * 10 * time.Millisecond}
		if n%10 == 0 {
			e.Status = 429
		}
		log += e.String()
	}
	log += logtest.Event{Agent: "manager/v0", User: "system:serviceaccount:shop:b", Status: 500}.String()
	paths := logs{"a/audit.log": log, "copy/audit.log": log}.save(t)

	got := requestsJSON(t, append(paths, "--by", "client")...)
	assert.JSONEq(t, `{"only_slow": false, "notes": [], "groups": [
		{"name": "manager (shop/a)", "requests": 100, "failed_requests": 10, "throttled_requests": 10, "p50_seconds": 0.5, "p99_seconds": 0.99, "max_seconds": 1},
		{"name": "manager (shop/b)", "requests": 1, "failed_requests": 1, "throttled_requests": 0, "p50_seconds": 0, "p99_seconds": 0, "max_seconds": 0}]}`, got.Raw)
	for by, want := range map[string]string{"verb": `["list","update"]`, "resource": `["pods","leases"]`, "namespace": `["shop","a"]`} {
		assert.JSONEq(t, want, requestsJSON(t, paths[0], "--by", by).Get("groups.#.name").Raw)
	}
	for filter, want := range map[string]int64{
		"--failed": 11, "--namespace=shop": 100, "--client=SHOP/b": 1, "--lease=l": 1, "--lease=a/l": 1, "--lease=b/l": 0, "--until=2026-04-07 12:09:30": 11,
	} {
		assert.Equal(t, want, requestsJSON(t, paths[0], filter).Get("requests.#").Int(), filter)
	}
}

func TestRequestThatTwoWitnessesSawCountsOnce(t *testing.T) {
	audit, both := recorded(t, "v1.34-verbose", "audit"), recorded(t, "v1.34-verbose", "*")
	count := func(l logs) int64 {
		return requestsJSON(t, append(l.save(t), "--year=2026", "--lease=kube-scheduler")...).Get("requests.#").Int()
	}
	assert.Positive(t, count(audit))
	assert.Equal(t, count(audit), count(both))
}

func TestRequestsSayWhenOnlySlowOnesWereSeen(t *testing.T) {
	sample := logtest.Path(t, logtest.StallSample)
	assert.Contains(t, succeed(t, "", "requests", "--by", "client", sample).out, "Only slow or failed requests were seen")
	assert.Len(t, requestsJSON(t, "--by", "client", sample).Get(`groups.#(name%"manager*")#`).Array(), 2)
}

func TestShowFindsARequestByAnyOfItsIDs(t *testing.T) {
	dir := path.Dir(path.Dir(recorded(t, "v1.34-verbose", "*").save(t)[0]))
	const auditID = "5dcc3b61-28c7-4af1-a966-2e7fd83ad500"
	want := strings.ReplaceAll(succeed(t, "", "show", "--year=2026", auditID, dir).out, dir, "logs")
	logtest.Golden(t, "show.txt", want)
	for _, id := range []string{strings.ReplaceAll(auditID, "-", ""), "104185652", "Trace[104185652]"} {
		assert.Equal(t, want, strings.ReplaceAll(succeed(t, "", "show", "--year=2026", id, dir).out, dir, "logs"), id)
	}
}

func TestShowReadsAPipeAndKeepsObjectsOut(t *testing.T) {
	log := logtest.Event{ID: "my-id", Took: time.Second, Object: `{"password":"hunter2"}`, Agent: "\u202e", Annotations: map[string]string{"apiserver.latency.k8s.io/etcd": "900ms"}}.String()
	got := succeed(t, log, "show", "my-id", "-").out
	assert.Contains(t, got, "etcd 0.900 s")
	assert.NotContains(t, got, "hunter2")
	assert.NotContains(t, got, "\u202e")

	missing := klogtrace(t, log, "show", "other-id", "-")
	assert.Equal(t, 1, missing.code)
	assert.Contains(t, missing.err, `no request has the id "other-id"`)
}

func TestShellCompletion(t *testing.T) {
	assert.Contains(t, succeed(t, "", "completion", "bash").out, "__start_klogtrace")
	assert.Contains(t, succeed(t, "", "__complete", "report", "--format", "").out, "markdown")
}
