package incident_test

import (
	"strings"
	"testing"
	"time"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

// hookIsDown is the error of a write whose webhook fails closed, and has no pod to answer.
const hookIsDown = `Internal error occurred: failed calling webhook "hook.test": failed to call webhook: Post "https://hook.a.svc:443/?timeout=10s": connect: connection refused`

func TestAWebhookThatIsDown(t *testing.T) {
	served := busy(-time.Minute, 2*time.Minute)
	refused := func(uri string) string {
		return repeated(10, 2*second, logtest.Event{URI: uri, Status: 500, Message: hookIsDown})
	}
	renewed := repeated(10, 2*second, logtest.Event{Start: -20 * second})
	slowRead := logtest.Event{Verb: "get", URI: configMap, Status: 500, Took: second}.String()
	latencies := map[string]string{"apiserver.latency.k8s.io/etcd": "12s", "apiserver.latency.k8s.io/total": "12s"}
	inStorage := logtest.Event{Took: 12 * second, Status: 500, Message: hookIsDown, Annotations: latencies}
	left := logtest.Event{Status: 500, Message: strings.Replace(hookIsDown, "connect: connection refused", "context canceled", 1)}
	waited := logtest.Event{Start: second, Took: 12 * second, Status: 504}
	scenarios{
		"writes fail at once":       {logs(served + refused(configMap)), "major webhook webhook"},
		"a lease is lost by that":   {logs(served + renewed + refused(logtest.LeasePath("a", "l"))), "critical webhook webhook likely_lost"},
		"a read fails beside it":    {logs(served + refused(configMap) + slowRead), "major webhook webhook"},
		"their time was up before":  {logs(served + strings.ReplaceAll(refused(configMap), `"code":500`, `"code":504`)), "major unknown"},
		"a lease waited in storage": {logs(served + inStorage.String()), "critical storage likely_lost"},
		"its client had left":       {logs(served + left.String() + waited.String()), "critical unknown likely_lost"},
	}.check(t)
}

func TestWhatAHungWebhookExplains(t *testing.T) {
	hung := throughout(logtest.Event{URI: configMap, Took: 5 * second, Status: 500, Message: hookIsDown}, 3*second, -10*second, 30*second)
	var writes string
	for _, agent := range []string{"a", "b", "c"} {
		writes += logtest.Event{URI: configMap, Agent: agent, Took: 9 * second, Status: 504}.String()
	}
	reads := func(n int, e logtest.Event) string {
		e.Start, e.Took = second, second
		return repeated(n, second, e)
	}
	const pods, one, two = "/api/v1/pods", "major webhook webhook", "major webhook webhook; major unknown"
	scenarios{
		"writes that wait":       {logs(hung + writes), one},
		"slow LISTs beside them": {logs(hung + writes + reads(4, logtest.Event{Verb: "list", URI: pods})), one},
		"a LIST that failed":     {logs(hung + writes + reads(1, logtest.Event{Verb: "list", URI: pods, Status: 504})), two},
		"a slow GET":             {logs(hung + writes + reads(1, logtest.Event{Verb: "get", URI: configMap})), two},
		"not a server's restart": {logs(hung, busy(-time.Minute, 0)+startUpAt(15*second).String()+busy(15*second, time.Minute)), one + "; minor server_restart server"},
	}.check(t)
}

func TestAQuickFailureDidNotWaitForAHungWebhook(t *testing.T) {
	// Each renewal is refused just as a call runs out.
	hung := throughout(logtest.Event{URI: configMap, Took: 4 * second, Status: 500, Message: hookIsDown}, 2*second, -4*second, 10*second)
	full := throughout(logtest.Event{Took: ms, Status: 500, Message: "etcdserver: mvcc: database space exceeded"}, 2*second, 0, 14*second)
	scenarios{"etcd is full": {logs(hung + full), "major webhook webhook; critical etcd_no_space likely_lost"}}.check(t)
}
