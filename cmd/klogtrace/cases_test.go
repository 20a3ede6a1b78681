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

func TestPublicReportsGiveTheirAnswers(t *testing.T) {
	const both = "kube-system/kube-controller-manager kube-system/kube-scheduler"
	for name, want := range map[string]struct{ verdict, near string }{
		"01-client-lost-klog.log":      {"critical unknown/ [] [kube-system/kube-controller-manager]", "2025-03-11T04:17:20"},
		"01-client-lost-zap.log":       {"critical unknown/ [] [bakery-system/7be1c0d4.bakery.example.com]", "2025-06-02T13:05:41"},
		"02-only-etcd-errors.log":      {"major storage/ [] []", "2024-02-14T08:40:12"},
		"03-etcd-no-space.log":         {"major storage/etcd_no_space [] []", "2024-05-30T02:14:09"},
		"03-etcd-slow-disk-json.log":   {"major storage/etcd_slow_disk [{etcd_member FILE}] []", "2025-01-22T17:03:30"},
		"03-etcd-slow-disk-text.log":   {"major storage/etcd_slow_disk [{etcd_member FILE}] []", "2020-07-16T11:26:04"},
		"04-single-node-no-blocks.log": {"critical storage/ [] [kube-node-lease/workbench]", "2025-11-04T09:21:15"},
		"05-too-many-requests.log":     {"critical overload/ [{client inventory-sync}] [bakery-system/oven-leader]", "2024-08-21T10:15:00"},
		"06-zone-from-first-json.log":  {"critical storage/ [] [" + both + "]", "2024-06-18T06:20:05"},
		"07-k3s-slow-sql.log":          {"critical storage/sql_slow [] [kube-system/kube-scheduler]", "2025-02-08T21:36:09"},
		"12-endpoints-locks.log":       {"critical storage/ [] [" + both + "]", "2020-03-05T15:22:31"},
		"13-old-style-failures.log":    {"critical storage/ [] [kube-node-lease/oak-w1]", "2019-08-07T09:14:02"},
		"14-one-slow-client.log":       {"major client/ [{client vip-keeper at 192.0.2.88}] []", "-09-10T11:00:02"},
		"20-json-webhook-failures.log": {"major webhook/webhook_unreachable [{webhook labels.bakery.example.com}] []", "-05-14T13:40:06"},
		"22-audit.log":                 {"critical storage/ [] [bakery-system/oven-leader " + both + "]", "2025-03-18T16:24:37"},
		"22-audit-eks.json":            {"critical storage/ [] [bakery-system/oven-leader " + both + "]", "2025-09-29T20:45:01"},
	} {
		file := logtest.Path(t, path.Join("reports", name))
		got := reportJSON(t, file)
		assert.Equal(t, []string{strings.Replace(want.verdict, "FILE", file, 1)}, verdicts(t, got), name)
		assert.Contains(t, got.Get("incidents.0.start").Str, want.near, name)

		lines := strings.Split(logtest.Read(t, path.Join("reports", name)), "\n")
		for _, cited := range got.Get("incidents.0.evidence.#.lines|@flatten").Array() {
			// An export's event can start some lines above its text.
			from := cited.Get("line").Int() - 1
			require.Contains(t, strings.Join(lines[from:min(int(from)+6, len(lines))], "\n"), cited.Get("text").Str, name)
		}
	}
}

func TestOneSlowClientIsNoStallOfTheServer(t *testing.T) {
	file := logtest.Path(t, "reports/14-one-slow-client.log")
	assert.NotContains(t, succeed(t, "", "report", file).out, "stalled")
	assert.JSONEq(t, `["at_risk","at_risk","at_risk"]`, reportJSON(t, file).Get("incidents.0.leases.#.verdict").Raw)
}

func TestHolderConfirmsItsLoss(t *testing.T) {
	for _, name := range []string{"01-client-lost-klog.log", "01-client-lost-zap.log", "07-k3s-slow-sql.log"} {
		assert.Equal(t, "lost", reportJSON(t, logtest.Path(t, "reports/"+name)).Get("incidents.0.leases.0.verdict").Str, name)
	}
}

// every gives an event at each step from start up to end.
func every(step, start, end time.Duration, e logtest.Event) string {
	var log strings.Builder
	for e.Start = start; e.Start < end; e.Start += step {
		log.WriteString(e.String())
	}
	return log.String()
}

func renewals(start, end time.Duration) string {
	return every(2*time.Second, start, end, logtest.Event{URI: logtest.LeasePath("a", "l") + "?timeout=5s"})
}

// elected is a holder that reads its lease and then renews it: the least that an audit log needs to be clear.
func elected(end time.Duration) string {
	return logtest.Event{URI: logtest.LeasePath("a", "l") + "?timeout=5s", Verb: "get"}.String() + renewals(0, end)
}

func TestOrdinaryTrafficIsClear(t *testing.T) {
	const pod = "/api/v1/namespaces/a/pods"
	several := func(e logtest.Event) (log string) {
		for _, e.Address = range []string{"10.0.1.1", "10.0.1.2", "10.0.1.3"} {
			log += every(time.Second, 10*time.Second, 40*time.Second, e)
		}
		return elected(2*time.Minute) + log
	}
	for name, log := range map[string]string{
		"deletecollection": several(logtest.Event{URI: pod, Verb: "deletecollection", Took: 40 * time.Second}),
		"exec":             several(logtest.Event{URI: pod + "/p/exec", Verb: "create", Took: 40 * time.Second, Status: 101}),
		"watch":            several(logtest.Event{URI: pod + "?watch=true", Verb: "watch", Took: 40 * time.Second}),
		"evictions":        several(logtest.Event{URI: pod + "/p/eviction", Verb: "create", Status: 429}),
		"aggregated API":   several(logtest.Event{URI: "/apis/metrics.k8s.io/v1beta1/nodes", Verb: "list", Status: 503}),
	} {
		assert.Equal(t, "clear", logs{"audit.log": log}.report(t).Get("outcome").Str, name)
	}
}

func TestBrokenAggregatedAPIIsNamedOnce(t *testing.T) {
	failing := func(n time.Duration) logs {
		return logs{"audit.log": every(time.Minute, 0, n*time.Minute, logtest.Event{URI: "/apis/custom.example.com/v1", Verb: "get", Status: 503})}
	}
	assert.Empty(t, failing(4).report(t).Get("standing_problems").Array())
	assert.Equal(t, 1, strings.Count(succeed(t, "", "report", failing(5).save(t)[0]).out, "custom.example.com"))
}

func TestHolderThatWasPausedAndWentOnLostNothing(t *testing.T) {
	others := every(time.Second, 0, 2*time.Minute, logtest.Event{URI: "/api/v1/nodes/n", Agent: "other/v1"})
	got := logs{"audit.log": others + renewals(0, time.Minute) + renewals(80*time.Second, 2*time.Minute)}.report(t)
	assert.JSONEq(t, `[["minor","client",["delayed"]]]`, got.Get("incidents.#.[severity,cause,leases.#.verdict]").Raw)

	successor := logtest.Event{Address: "10.0.0.2", Verb: "get", Start: 80 * time.Second}.String() + every(2*time.Second, 80*time.Second, 2*time.Minute, logtest.Event{Address: "10.0.0.2"})
	got = logs{"audit.log": others + renewals(0, time.Minute) + successor}.report(t)
	assert.Equal(t, "clear", got.Get("outcome").Str, "it released the lease, and a new pod took it at its first try")
}

func TestMissingRotatedFileIsABlindSpot(t *testing.T) {
	got := logs{"audit.log.2": renewals(0, time.Minute), "audit.log": renewals(3*time.Minute, 4*time.Minute)}.report(t)
	assert.Equal(t, "inconclusive", got.Get("outcome").Str)
	assert.Contains(t, got.Get("blind_spots.0").Str, "Is a rotated file missing?")
}

func TestUnreadableAuditEventRulesOutClear(t *testing.T) {
	cut := logtest.Event{Start: 30 * time.Second, Took: 20 * time.Second}.String()[:200] + "\n"
	got := logs{"audit.log": renewals(0, 30*time.Second) + cut + renewals(30*time.Second, time.Minute)}.report(t)
	assert.Equal(t, "inconclusive", got.Get("outcome").Str)
	assert.Contains(t, got.Get("blind_spots.0").Str, "an audit event is cut short")
}

func TestQuietServerWhoseRequestsTimeOutIsNotFrozen(t *testing.T) {
	const second = time.Second
	lease := logtest.LeasePath("a", "l")
	audit, own := renewals(0, 20*second), ""
	for start := 20 * second; start < 35*second; start += 5100 * time.Millisecond {
		audit += logtest.Event{URI: lease + "?timeout=5s", Start: start, Took: 5005 * time.Millisecond, Status: 504, Message: "Timeout: request did not complete"}.String()
		own += logtest.Line(start+5010*time.Millisecond, `"Post-timeout activity" timeElapsed="1ms" method="PUT" path=%q result=null`, lease)
	}
	assert.Equal(t, []string{"critical unknown/ [] [a/l]"}, verdicts(t, logs{"audit.log": audit, "kube-apiserver.log": own}.report(t)))
}

func TestFaultsThatOverlapStayTwo(t *testing.T) {
	denied := logtest.Event{
		URI: "/api/v1/namespaces/shop/pods", Verb: "create", Agent: "deployer/v1", Address: "10.0.2.1", Took: 3 * time.Second, Status: 500,
		Message: `Internal error occurred: failed calling webhook "policy.example.com": failed to call webhook: Post "https://p.svc/": context deadline exceeded`,
	}
	refused := logtest.Event{URI: "/api/v1/configmaps", Verb: "list", User: "greedy", Agent: "greedy/v1", Address: "10.0.2.2", Status: 429}
	log := renewals(0, time.Minute) + every(time.Second, 20*time.Second, 40*time.Second, denied) + every(100*time.Millisecond, 25*time.Second, 45*time.Second, refused)
	assert.Equal(t, []string{"major webhook/webhook_timeout [{webhook policy.example.com}] []", "major overload/ [{client greedy}] []"}, verdicts(t, logs{"audit.log": log}.report(t)))
}

func sum(numbers gjson.Result) (total int64) {
	for _, n := range numbers.Array() {
		total += n.Int()
	}
	return total
}

func TestLogsAreListedWithTheirKindAndNode(t *testing.T) {
	paths := recorded(t, upkeep, "*").save(t)
	got := reportJSON(t, path.Dir(path.Dir(paths[0])))
	assert.JSONEq(t, `["audit","etcd","apiserver","client","client"]`, got.Get(`logs.#(node=="cp-1")#.kind`).Raw)
	assert.Equal(t, got.Get("summary.records").Int(), sum(got.Get("logs.#.records")))
	assert.Len(t, got.Get("summary.servers").Array(), 2, "a server's own log and its audit log are one server's")
}

func TestATornAuditEventIsNoLineOfTheServersOwnLog(t *testing.T) {
	torn := logtest.Event{Start: time.Minute}.String()[:200] + "\n"
	got := logs{"cp-1/audit.log": renewals(0, time.Minute) + torn}.report(t)
	assert.JSONEq(t, `["audit"]`, got.Get("logs.#.kind").Raw)
	assert.Equal(t, got.Get("summary.records").Int(), got.Get("logs.0.records").Int())

	got = logs{"cp-1/apiserver.log": logtest.Line(0, "a line"), "cp-1/audit.log": renewals(0, time.Minute) + torn}.report(t)
	assert.JSONEq(t, `["apiserver","audit"]`, got.Get("logs.#.kind").Raw)
	require.Len(t, got.Get("summary.servers").Array(), 1)
	assert.Equal(t, got.Get("logs.0.file").Str, got.Get("summary.servers.0").Str)
}
