package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func errorAt(at time.Duration, text string) string {
	return logtest.Line(at, "%s", text)
}

func fatalAt(at time.Duration, text string) string {
	return strings.Replace(errorAt(at, text), " E0407 ", " F0407 ", 1)
}

// bare takes off the time that a container runtime puts before a line.
func bare(line string) string {
	_, rest, _ := strings.Cut(line, " ")
	return rest
}

// oldServer prints blocks by default, and runs for half an hour from Noon with these lines in it.
func oldServer(lines string) string {
	return logtest.Line(0, "Version: v1.28.3") + lines + logtest.Line(30*time.Minute, "quota admission added evaluator for: jobs.batch")
}

func each(apart, from, to time.Duration, line func(time.Duration) string) string {
	var lines strings.Builder
	for at := from; at <= to; at += apart {
		lines.WriteString(line(at))
	}
	return lines.String()
}

func TestAnErrorThatNoListNamesIsStillShown(t *testing.T) {
	const strange = "flux capacitor 7 is out of phase"
	erring := func(text string, from, to time.Duration) logs {
		return logs{"cp-1/kube-apiserver.log": oldServer(each(time.Minute, from, to, func(at time.Duration) string { return errorAt(at, text) }))}
	}
	got := erring(strange, 20*time.Minute, 29*time.Minute).report(t)
	assert.Equal(t, "clear", got.Get("outcome").Str)
	assert.JSONEq(t, `[["unknown",10,"`+strange+`"]]`, got.Get("standing_problems.#.[cause,count,lines.0.text]").Raw)
	for name, files := range map[string]logs{
		"too seldom":  erring(strange, 21*time.Minute, 29*time.Minute),
		"it has gone": erring(strange, time.Minute, 20*time.Minute),
		"harmless":    erring("watch chan error: etcdserver: mvcc: required revision has been compacted", time.Minute, 29*time.Minute),
	} {
		assert.Empty(t, files.report(t).Get("standing_problems").Array(), name)
	}

	fatal := logs{"cp-1/kube-apiserver.log": logtest.Line(0, "Version: v1.28.3") + fatalAt(time.Minute, strange)}.report(t)
	assert.JSONEq(t, `[["server_crashed","`+strange+`"]]`, fatal.Get("incidents.#.[reason,evidence.0.lines.0.text]").Raw)
}

func TestAnUnknownLossQuotesTheErrorsThatBeganWithIt(t *testing.T) {
	const at, refusal, strange = 10 * time.Minute, "error retrieving resource lock a/l: the gate is shut", "gate keeper has left"
	files := logs{
		"cp-1/kube-apiserver.log": oldServer(errorAt(time.Minute, "old news") + errorAt(at-time.Second, "old news") + errorAt(at, strange)),
		"op.log":                  errorAt(at+2*time.Second, refusal) + logtest.Line(at+10*time.Second, "failed to renew lease a/l: timed out waiting for the condition"),
	}
	quoted := files.report(t).Get("incidents.0.evidence.#.lines.#.text").Raw
	assert.Contains(t, quoted, refusal)
	assert.Contains(t, quoted, strange)
	assert.NotContains(t, quoted, "old news")
	assert.Contains(t, succeed(t, "", append([]string{"report"}, files.save(t)...)...).out, "shut")
}

func TestALeaseThatIsNeverAcquiredIsAnIncident(t *testing.T) {
	failing := func(length time.Duration) []string {
		line := func(at time.Duration) string {
			return errorAt(at, "error retrieving resource lock a/l: the gate is shut")
		}
		return verdicts(t, logs{"op.log": logtest.Line(0, "attempting to acquire leader lease a/l...") + each(4*time.Second, 0, length, line)}.report(t))
	}
	assert.Equal(t, []string{"major unknown/ [] []"}, failing(2*time.Minute))
	assert.Empty(t, failing(time.Minute))
}

func TestAnotherProgramsFatalLineInAJournalIsNoCrashOfTheServer(t *testing.T) {
	journal := func(tag string) []string {
		return verdicts(t, logs{"journal.txt": "2026-04-07T12:00:00+0000 cp-1 " + tag + "[7]: " + bare(fatalAt(0, "no luck"))}.report(t))
	}
	assert.Empty(t, journal("kube-proxy"))
	assert.Len(t, journal("kube-apiserver"), 1)
}

func TestTheKernelsLinesHaveTheirOwnTimeInAShortJournal(t *testing.T) {
	journal := "Apr 07 11:00:00 cp-1 kernel: booted\nApr 07 12:00:00 cp-1 kube-apiserver[7]: " + bare(logtest.Line(0, "Version: v1.28.3")) +
		"Apr 07 12:40:00 cp-1 kernel: Out of memory: Killed process 7 (kube-apiserver) total-vm:1kB\n"
	assert.JSONEq(t, `[["out_of_memory","2026-04-07T12:40:00.000Z"]]`, logs{"journal.txt": journal}.report(t).Get("incidents.#.[reason,start]").Raw)
}

// dumpWith is a dump of one server that has been quiet, after these lists.
func dumpWith(lists ...string) logs {
	const of = " logs for container kube-apiserver of pod kube-system/kube-apiserver-cp-1 ====\n"
	nodes := "{\n    \"kind\": \"NodeList\",\n    \"items\": []\n}\n"
	return logs{"dump.txt": nodes + strings.Join(lists, "\n") + "\n==== START" + of + oldServer("") + "==== END" + of}
}

func podsWith(container, reason string, ended time.Duration) string {
	return fmt.Sprintf(`{"kind":"PodList","items":[{"metadata":{"name":"%[1]s-cp-1","namespace":"kube-system"},"spec":{"nodeName":"cp-1"},"status":{"containerStatuses":[`+
		`{"name":%[1]q,"restartCount":2,"lastState":{"terminated":{"exitCode":1,"reason":%[2]q,"finishedAt":%[3]q}}}]}}]}`,
		container, reason, logtest.Noon.Add(ended).Format(time.RFC3339))
}

func TestARestartWhoseLogIsMissingIsABlindSpot(t *testing.T) {
	const advice = "kubectl -n kube-system logs --previous kube-scheduler-cp-1"
	for ended, outcome := range map[time.Duration]string{10 * time.Minute: "inconclusive", -time.Minute: "clear"} {
		got := dumpWith(podsWith("kube-scheduler", "Error", ended)).report(t)
		assert.Equal(t, outcome, got.Get("outcome").Str)
		assert.Contains(t, got.Get("blind_spots").Raw, advice)
	}
	ofDeployment := strings.Replace(podsWith("coredns", "Error", 10*time.Minute), "coredns-cp-1", "coredns-5c98db65d4-8zb2q", 1)
	assert.Equal(t, "clear", dumpWith(ofDeployment).report(t).Get("outcome").Str)
	assert.NotContains(t, dumpWith(podsWith("kube-apiserver", "Error", 10*time.Minute)).report(t).Get("blind_spots").Raw, "--previous", "its log is there")
}

func TestStatusesAndEventsNameAKill(t *testing.T) {
	assert.Equal(t, []string{"major host/out_of_memory [{node cp-1}] []"}, verdicts(t, dumpWith(podsWith("etcd", "OOMKilled", -time.Minute)).report(t)))
	events := `{"kind":"EventList","items":[{"reason":"Killing","message":"Container kube-apiserver failed liveness probe, will be restarted",` +
		`"source":{"host":"cp-1"},"lastTimestamp":"2026-04-07T11:59:00Z"}]}`
	assert.Equal(t, []string{"major server/server_killed [{server cp-1}] []"}, verdicts(t, dumpWith(events).report(t)))
}

func TestAFullEtcdNamesWhoWroteMost(t *testing.T) {
	write := logtest.Event{Verb: "create", URI: "/api/v1/namespaces/a/secrets", User: "hoarder"}
	full := write
	full.Status, full.Message = 500, "etcdserver: mvcc: database space exceeded"
	got := logs{"audit.log": elected(time.Minute) + every(time.Second, 0, 29*time.Second, write) + every(time.Second, 30*time.Second, 40*time.Second, full)}.report(t)
	require.Equal(t, "etcd_no_space", got.Get("incidents.0.reason").Str)
	assert.Contains(t, got.Get("incidents.0.evidence.#.says").Raw, "hoarder wrote most: 29 of the 29 writes")
}

func TestASchedulerThatIsToldToStopHasNotFailed(t *testing.T) {
	ending := func(err string) []string {
		return verdicts(t, logs{"cp-1/kube-scheduler.log": errorAt(0, `"command failed" err="`+err+`"`)}.report(t))
	}
	assert.Empty(t, ending("finished without leader elect"))
	assert.Len(t, ending("no luck"), 1)
}

func TestANodesProgramsAreNoServerThoughTheyPrintAVersion(t *testing.T) {
	for source, outcome := range map[string]string{"kubelet.go": "inconclusive", "proxier.go": "inconclusive", "controller.go": "clear"} {
		log := logtest.Line(0, "Version: v1.19.6") + strings.Replace(logtest.Line(time.Minute, "at work"), "some.go", source, 1)
		assert.Equal(t, outcome, logs{"saved.txt": log}.report(t).Get("outcome").Str, source)
	}
}

func TestOneTimeOutOfEtcdIsAnIncident(t *testing.T) {
	log := oldServer(errorAt(time.Minute, "unable to sync kubernetes service: etcdserver: request timed out"))
	assert.Equal(t, []string{"major storage/ [] []"}, verdicts(t, logs{"cp-1/kube-apiserver.log": log}.report(t)))
}

// PostgreSQL's table was locked for 15 s, and later PostgreSQL was stopped for 18 s.
func TestARealKineUnderARealServer(t *testing.T) {
	got := reportJSON(t, logtest.Path(t, "kine"))
	assert.JSONEq(t, `[["sql_slow",["cp-1"],["lost"]],["sql_unavailable",["cp-1"],["lost"]]]`, got.Get(`incidents.#.[reason,servers,leases.#(name=="kube-scheduler")#.verdict]`).Raw)
	assert.NotContains(t, succeed(t, "", "report", "--format=html", logtest.Path(t, "kine")).out, "FieldsV1")
}

func TestAFrozenServerBesideAHungMemberIsTheirNodesFault(t *testing.T) {
	read := logtest.Event{Verb: "get", URI: "/api/v1/namespaces/a/configmaps/c"}
	left := read
	left.Start, left.Status, left.Message = 90*time.Second, 504, "Timeout: request did not complete within requested timeout"
	reasonsIfMemberIsOn := func(node string) string {
		return logs{
			"cp-1/audit.log":   every(time.Second, 0, time.Minute, read) + left.String() + every(time.Second, 90*time.Second, 2*time.Minute, read),
			node + "/etcd.log": `{"level":"info","ts":"2026-04-07T12:00:00Z","logger":"raft","caller":"etcdserver/zap_raft.go:77","msg":"raft.node: 91c4e07ab55d3f10 elected leader 5be1a0c4d2f97e33 at term 2"}` + "\n",
			"cp-2/etcd.log":    "2026-04-07 12:01:10.000000 W | rafthttp: health check for peer 91c4e07ab55d3f10 could not connect: read tcp 10.0.0.2:4031->10.0.0.1:2380: i/o timeout\n",
		}.report(t).Get("incidents.#.reason").Raw
	}
	assert.JSONEq(t, `["host_stalled"]`, reasonsIfMemberIsOn("cp-1"))
	assert.JSONEq(t, `["server_frozen"]`, reasonsIfMemberIsOn("cp-3"))
}
