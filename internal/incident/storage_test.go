package incident_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestStorageReasons(t *testing.T) {
	applies := func(n int, took string) string {
		var log strings.Builder
		for i := range n {
			log.WriteString(etcdLine(time.Duration(i)*second, "apply request took too long", `,"took":"`+took+`"`))
		}
		return log.String()
	}
	syncs := func(n int) string {
		return strings.ReplaceAll(applies(n, "2s"), "apply request took too long", "slow fdatasync")
	}
	var sparse strings.Builder
	for i := range 12 {
		sparse.WriteString(etcdLine(time.Duration(i)*11*second, "slow fdatasync", `,"took":"1s"`))
	}
	raft := func(at time.Duration, verb string) string {
		return etcdLine(at, "raft.node: aa "+verb+" leader bb at term 3", "")
	}
	troubled := etcdErrors(5, 5*second, "too many requests")
	scenarios{
		"four errors":                {logs(etcdErrors(4, second, "too many requests")), ""},
		"five errors, 10 s apart":    {logs(etcdErrors(5, 10*second, "too many requests")), "major storage"},
		"five errors, wider":         {logs(etcdErrors(5, 10*second+ms, "too many requests")), ""},
		"an answer in good order":    {logs(etcdErrors(5, second, "mvcc: required revision has been compacted")), ""},
		"full, said once":            {logs(etcdErrors(1, second, "mvcc: database space exceeded")), "major etcd_no_space"},
		"no leader":                  {logs(etcdErrors(5, second, "no leader")), "major etcd_unavailable"},
		"leader changed":             {logs(etcdErrors(5, second, "leader changed")), "major etcd_leader_change"},
		"one slow sync":              {logs(etcdLine(0, "slow fdatasync", `,"took":"2s"`)), "minor etcd_slow_disk etcd_member"},
		"five applies of 1 s":        {logs(applies(5, "1s")), "minor storage"},
		"five shorter applies":       {logs(applies(5, "999ms")), ""},
		"four applies":               {logs(applies(4, "1s")), ""},
		"a harmless election":        {logs(raft(0, "lost") + raft(second, "elected")), ""},
		"elected after 10 s":         {logs(troubled, raft(0, "lost")+raft(10*second, "elected")), "major etcd_leader_change etcd_member"},
		"elected later":              {logs(troubled, raft(0, "lost")+raft(10*second+ms, "elected")), "major etcd_unavailable"},
		"a member comes back":        {logs(troubled, raft(15*second, "elected")), "major storage"},
		"syncs far apart":            {logs(sparse.String()), "minor etcd_slow_disk etcd_member"},
		"a member with half as many": {logs(syncs(4), syncs(2)), "minor etcd_slow_disk etcd_member"},
		"a member with more":         {logs(syncs(5), syncs(3)), "minor etcd_slow_disk etcd_member etcd_member"},
	}.check(t)
}

func TestWhatPointsToStorage(t *testing.T) {
	failed := func(n int) string {
		return busy(-30*second, 30*second) + repeated(n, 100*ms, logtest.Event{URI: configMap, Status: 500})
	}
	probe := func(took time.Duration) string {
		return logtest.Event{Verb: "get", URI: "/readyz", Status: 500, Took: took}.String()
	}
	waited := logtest.Event{URI: configMap, Status: 500, Took: second, Annotations: map[string]string{
		"apiserver.latency.k8s.io/total": "1s", "apiserver.latency.k8s.io/etcd": "900ms",
	}}
	scenarios{
		"a probe that waited 1.9 s": {logs(failed(5) + probe(1900*ms)), "major storage"},
		"a quicker probe":           {logs(failed(5) + probe(1899*ms)), "major unknown"},
		"a quarter waited for it":   {logs(failed(6) + repeated(2, ms, waited)), "major storage"},
		"fewer did":                 {logs(failed(7) + repeated(2, ms, waited)), "major unknown"},
	}.check(t)
}

func TestOnlyAWaitForEtcdShowsThatAnotherServerWasHitToo(t *testing.T) {
	inStorage := map[string]string{"apiserver.latency.k8s.io/etcd": "1s"}
	inWebhook := map[string]string{"apiserver.latency.k8s.io/mutating-webhook": "1s"}
	cut := logtest.Print(logtest.Crowd(3, 0, 10*second)...)
	beside := func(e logtest.Event) []string {
		e.Start, e.Took = 3*second, cmp.Or(e.Took, second)
		return logs(cut, busy(-10*second, 20*second)+e.String())
	}
	const unreachable, storage = "minor etcd_unreachable server", "minor storage"
	scenarios{
		"a quick write":           {beside(logtest.Event{URI: configMap, Took: ms, Annotations: inStorage}), unreachable},
		"a write in storage":      {beside(logtest.Event{URI: configMap, Annotations: inStorage}), storage},
		"a write in a webhook":    {beside(logtest.Event{URI: configMap, Annotations: inWebhook}), unreachable},
		"a write, no one knows":   {beside(logtest.Event{URI: configMap}), unreachable},
		"one that is given up":    {beside(logtest.Event{URI: configMap, Status: 504, Message: "Timeout: request did not complete"}), "major storage"},
		"a lease":                 {beside(logtest.Event{}), storage},
		"a lease in a webhook":    {beside(logtest.Event{Annotations: inWebhook}), unreachable},
		"a LIST":                  {beside(logtest.Event{Verb: "list", URI: "/api/v1/pods", Annotations: inStorage}), unreachable},
		"a collection is deleted": {beside(logtest.Event{Verb: "deletecollection", URI: "/api/v1/namespaces/a/pods", Annotations: inStorage}), unreachable},
	}.check(t)
}
