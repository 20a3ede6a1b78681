package incident_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

const storage = "storage (etcd)"

func TestWhatIsAStall(t *testing.T) {
	const ms = time.Millisecond
	inStep := func(step string) func(*logtest.Request) { return func(r *logtest.Request) { r.Step = step } }
	behindOneProxy := func(namespace string) []logtest.Request {
		return each(logtest.Crowd(3, 0, second), func(r *logtest.Request) {
			r.Path, r.Agent = logtest.LeasePath(namespace, r.Agent[:7]), "kubelet/v1.30.0"
		})
	}
	someInStorage := func(n, of int) []logtest.Request {
		requests := logtest.Crowd(of, 0, second)
		each(requests[n:], inStep("Conversion done"))
		return requests
	}
	for name, tc := range map[string]struct {
		requests []logtest.Request
		causes   []string
	}{
		"one slow request":           {logtest.Crowd(1, 0, 30*second), nil},
		"two clients, briefly":       {logtest.Crowd(2, 0, 1999*ms), nil},
		"two clients, for long":      {logtest.Crowd(2, 0, 2*second), []string{storage}},
		"three clients":              {logtest.Crowd(3, 0, second), []string{storage}},
		"one client's many calls":    {each(logtest.Crowd(9, 0, 5*second), func(r *logtest.Request) { r.Agent = "same/v1" }), nil},
		"one client's many leases":   {behindOneProxy("a"), nil},
		"kubelets behind one proxy":  {behindOneProxy("kube-node-lease"), []string{storage}},
		"streams":                    {each(logtest.Crowd(9, 0, 5*second), func(r *logtest.Request) { r.Path = "/api/v1/namespaces/a/pods/b/log" }), nil},
		"up to the server's limit":   {logtest.Crowd(3, 0, 65*second), []string{storage}},
		"past the server's limit":    {logtest.Crowd(3, 0, 65001*ms), nil},
		"slow readers":               {each(logtest.Crowd(9, 0, 5*second), inStep("Writing http response done")), nil},
		"a webhook":                  {each(logtest.Crowd(3, 0, 5*second), func(r *logtest.Request) { r.Webhook = "a.test" }), []string{"webhook a.test"}},
		"a quarter in storage":       {someInStorage(2, 8), []string{storage}},
		"under a quarter in storage": {someInStorage(2, 9), []string{"unknown"}},
		"a lull":                     {slices.Concat(logtest.Crowd(3, 0, second), logtest.Crowd(3, 1500*ms, second)), []string{storage}},
		"two stalls":                 {slices.Concat(logtest.Crowd(3, 0, second), logtest.Crowd(3, 1501*ms, second)), []string{storage, storage}},
	} {
		assert.Equal(t, tc.causes, stallCauses(analyse(logtest.Print(tc.requests...))), name)
	}
}

func TestDeletingCollectionsIsNoStall(t *testing.T) {
	for uri, want := range map[string]int{"/api/v1/namespaces/a/pods": 0, "/api/v1/namespaces/a/pods/b": 1} {
		var log strings.Builder
		for _, agent := range []string{"a", "b", "c"} {
			log.WriteString(logtest.Event{Verb: "delete", URI: uri, Agent: agent, Took: 5 * second}.String())
		}
		assert.Len(t, stalls(analyse(log.String())), want, uri)
	}
}

func TestStallsAreEachServersOwn(t *testing.T) {
	crowd := logtest.Crowd(4, 0, second)
	assert.Empty(t, analyse(logtest.Print(crowd[:2]...), logtest.Print(crowd[2:]...)))

	found := analyse(logtest.Print(crowd...), logtest.Print(crowd...))
	require.Len(t, found, 1)
	require.Len(t, found[0].Stalls, 2)
	assert.Equal(t, []string{"server0", "server1"}, []string{found[0].Stalls[0].Server.Name, found[0].Stalls[1].Server.Name})
}

func TestRequestLogLinesAreRequests(t *testing.T) {
	var requestLog strings.Builder
	for line := range strings.Lines(logtest.Capture(t, "1.34.3-v3")) {
		if strings.Contains(line, `] "HTTP"`) {
			requestLog.WriteString(strings.Replace(line, " statusStack=<", "", 1))
		}
	}
	longest := slices.MaxFunc(stalls(analyse(requestLog.String())), func(a, b *explain.Stall) int { return int(a.Duration() - b.Duration()) })
	assert.InDelta(t, 17, longest.Duration().Seconds(), 0.5)
	assert.False(t, longest.Estimated)
	assert.Equal(t, 9, longest.Failed)
}

func TestWhatIsABurst(t *testing.T) {
	repeat := func(n int, every time.Duration, line func(time.Duration) string) (log string) {
		for i := range n {
			log += line(time.Duration(i) * every)
		}
		return log
	}
	etcdSays := func(text string) func(time.Duration) string {
		return func(at time.Duration) string { return logtest.Line(at, "unable to sync: etcdserver: %s", text) }
	}
	status := func(code int) func(time.Duration) string {
		return func(at time.Duration) string { return servedLine(at, time.Millisecond, "a", "/api/v1/nodes/n", code) }
	}
	assert.Len(t, analyse(repeat(5, 10*second, etcdSays("no leader"))), 1)
	assert.Empty(t, analyse(repeat(4, second, etcdSays("no leader"))))
	assert.Len(t, analyse(repeat(1, second, etcdSays("request timed out"))), 1)
	assert.Empty(t, analyse(repeat(5, 11*second, etcdSays("no leader"))))
	assert.Empty(t, analyse(repeat(9, second, etcdSays("mvcc: required revision has been compacted"))))
	for code, incidents := range map[int]int{200: 0, 409: 0, 429: 1, 500: 1} {
		assert.Len(t, analyse(repeat(5, second, status(code))), incidents, code)
	}
}

func TestHungWebhookIsBlamedWithoutBlocks(t *testing.T) {
	const etcdLine = `{"level":"warn","ts":"2026-04-07T12:00:0%d.001Z","logger":"etcd-client","msg":"retrying of unary invoker failed","error":"rpc error: code = DeadlineExceeded desc = context deadline exceeded"}` + "\n"
	for callError, want := range map[string]string{
		`Post "https://hook.test/?timeout=5s": context deadline exceeded`:             "webhook hook.test",
		`Post "https://hook.test/?timeout=5s": dial tcp: connect: connection refused`: storage,
		`context deadline exceeded`: storage,
	} {
		var log string
		for i := range 3 {
			at := time.Duration(5+i) * second
			log += logtest.Line(at, `Failed calling webhook, failing open hook.test: failed calling webhook "hook.test": failed to call webhook: %s`, callError) +
				fmt.Sprintf(etcdLine, 5+i) + postTimeoutLine(at, "PUT", logtest.LeasePath("a", fmt.Sprint("l", i)))
		}
		assert.Equal(t, []string{want}, stallCauses(analyse(log)), callError)
	}
}
