package incident_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// badPatch is a request that fails whatever the cluster's health.
var badPatch = logtest.Event{Verb: "patch", URI: "/apis/apps/v1/namespaces/a/deployments/d", Status: 500, Message: "failed to create typed patch object"}

// looping repeats the event for just long enough to be a loop.
func looping(e logtest.Event) string {
	return throughout(e, 2*second, 0, 2*time.Minute)
}

// readsGivenUp are the time-out lines of two minutes.
func readsGivenUp(apart time.Duration) string {
	var lines strings.Builder
	for at := time.Duration(0); at <= 2*time.Minute; at += apart {
		lines.WriteString(timeoutLines(at, "GET", configMap, ""))
	}
	return lines.String()
}

func TestALoopJoinsNoFaults(t *testing.T) {
	const (
		disk   = "major etcd_slow_disk etcd_member"
		apart  = "major unknown; " + disk + "; " + disk
		joined = "major unknown"
	)
	served, syncs := busy(-time.Minute, 4*time.Minute), slowSyncAt(20*second)+slowSyncAt(100*second)
	paused := func(pause time.Duration) string {
		return throughout(badPatch, 2*second, 0, 40*second) + throughout(badPatch, 2*second, 40*second+pause, 122*second)
	}
	slowWrite, otherStatus, otherResource := badPatch, badPatch, badPatch
	slowWrite.Took, otherStatus.Status, otherResource.URI = second, 501, configMap
	halves := func(later logtest.Event) string {
		return throughout(badPatch, 2*second, 0, time.Minute) + throughout(later, 2*second, 62*second, 122*second)
	}
	tooNew := logtest.Event{Verb: "list", URI: "/api/v1/pods", Took: 3 * second, Status: 504, Message: "Timeout: Too large resource version: 9, current: 5"}
	var timeouts string
	for at := time.Duration(0); at <= 122*second; at += 2 * second {
		timeouts += abortLine(at, "GET", configMap, fmt.Sprintf("00000000-0000-4000-8000-%012x", int64(at)))
	}
	var blocks string
	for at := time.Duration(0); at <= 122*second; at += 2 * second {
		update := logtest.Print(logtest.Request{Path: configMap, Agent: "a", Start: at, Took: second, TimedOut: true, Step: "About to write a response"})
		blocks += strings.NewReplacer("Update", "Get", "PUT", "GET").Replace(update)
	}
	scenarios{
		"reads that are known to have waited": {logs(logtest.Line(0, "started")+blocks, syncs), disk},
		"two minutes":                         {logs(served+looping(badPatch), syncs), apart},
		"less":                                {logs(served+throughout(badPatch, 2*second, 0, 118*second), syncs), joined},
		"a pause of 30 s":                     {logs(served+paused(30*second), syncs), apart},
		"a longer pause":                      {logs(served+paused(30*second+ms), syncs), joined + "; " + joined},
		"under five a second":                 {logs(served+throughout(badPatch, 201*ms, 0, 121*second), syncs), apart},
		"over five":                           {logs(served+throughout(badPatch, 200*ms, 0, 121*second), syncs), joined},
		"two kinds of status":                 {logs(served+halves(otherStatus), syncs), joined},
		"two resources":                       {logs(served+halves(otherResource), syncs), joined},
		"nothing else is served":              {logs(looping(badPatch), syncs), joined},
		"writes that wait":                    {logs(served+looping(slowWrite), syncs), joined},
		"LISTs that wait, no flood":           {logs(served+looping(tooNew), syncs), apart},
		"too rare to be an incident":          {logs(served+throughout(badPatch, 6*second, 0, 3*time.Minute), syncs), disk + "; " + disk},
		"a lease's failures":                  {logs(served+looping(logtest.Event{Status: 500}), syncs), "critical unknown likely_lost"},
		"five LISTs open at a time":           {logs(served + throughout(tooNew, 500*ms, 0, 2*time.Minute)), "major overload client"},
		"time-outs with no status":            {logs(served+timeouts, syncs), apart},
		"and no audit log":                    {logs(timeouts, syncs), apart},
		"and a server that serves none":       {logs(busy(-time.Minute, -50*second)+timeouts, syncs), joined},
		"time-outs of writes":                 {logs(strings.ReplaceAll(timeouts, "GET", "PUT"), syncs), joined},
		"two lines for each, three a second":  {logs(readsGivenUp(333*ms), syncs), apart},
	}.check(t)

	another := logtest.Event{URI: configMap, Agent: "other", Start: time.Minute, Took: 3 * second}
	assert.Empty(t, stalls(analyse(served+looping(tooNew)+another.String())), "its waits make no stall")
}

func TestALoopIsPartOfAFaultThatLastsForMostOfIt(t *testing.T) {
	served := busy(-time.Minute, 4*time.Minute)
	full := badPatch
	full.Took, full.Message = 100*ms, "etcdserver: mvcc: database space exceeded"
	other := full
	other.URI = configMap
	hook := logtest.Event{URI: configMap, Status: 500, Message: hookIsDown}
	scenarios{
		"a full database":                {logs(served + looping(full) + looping(other)), "major etcd_no_space"},
		"errors for half of it":          {logs(served+looping(badPatch), etcdErrors(59, second, "too many requests")), "major storage"},
		"for less":                       {logs(served+looping(badPatch), etcdErrors(58, second, "too many requests")), "major storage; major unknown"},
		"time-outs beside etcd's errors": {logs(readsGivenUp(2*second) + etcdErrors(100, second, "too many requests")), "major storage"},
		"a webhook is no such":           {logs(served + looping(hook) + looping(badPatch)), "major webhook webhook; major unknown"},
		"a fault at another time":        {logs(served+throughout(badPatch, 20*second, 0, 2*time.Minute)+throughout(badPatch, 100*ms, second, 2*second), slowSyncAt(time.Minute)), "major unknown; major etcd_slow_disk etcd_member"},
		"a webhook's failures lengthen no loop": {
			logs(served+looping(hook)+throughout(logtest.Event{URI: configMap, Status: 500}, second, 10*second, 20*second), slowSyncAt(10*second)),
			"major webhook webhook; major etcd_slow_disk etcd_member",
		},
	}.check(t)

	both := analyse(served+looping(badPatch), etcdErrors(59, second, "too many requests"))
	assert.Equal(t, []string{"server0", "server1"}, both[0].ServerLabels())
}

func TestALoopSaysWhatFailed(t *testing.T) {
	found := analyse(busy(0, 2*time.Minute) + looping(badPatch))
	assert.Equal(t, "61 requests for deployments got 500 Internal Server Error, while the server served others.", found[0].Evidence[0].Says)
	assert.Contains(t, found[0].Advice[0], "responseStatus.message")

	found = analyse(readsGivenUp(2 * second))
	assert.Equal(t, "61 reads of configmaps timed out or were given up, one after another.", found[0].Evidence[0].Says)
	assert.Contains(t, found[0].Advice[0], "hangs up early")
}

func TestALongFailingWebhookExplainsNothingElse(t *testing.T) {
	down := func(uri string, from, to time.Duration) string { return webhookDown(uri, 2*second, from, to) }
	// The holder still reads its lease, so nothing shows why it gave up.
	lost := logs(repeated(11, 2*second, logtest.Event{Start: -20 * second})+repeated(5, 2*second, logtest.Event{Verb: "get", Start: 2 * second}), gaveUpAt(12*second))
	beside := func(log string) []string { return logs(busy(-time.Minute, 2*time.Minute)+lost[0]+log, lost[1]) }
	pauses := repeated(11, 2*second, logtest.Event{Start: -20 * second}) + repeated(5, 2*second, logtest.Event{Start: 30 * second})
	writesWait := logtest.Print(logtest.Crowd(3, 0, 5*second)...)
	writesWait = strings.ReplaceAll(writesWait, "GuaranteedUpdate etcd3", "something")
	scenarios{
		"a loss, under a minute":  {beside(down(configMap, -20*second, 38*second)), "critical webhook webhook lost"},
		"a loss, a minute":        {beside(down(configMap, -20*second, 40*second)), "major webhook webhook; critical unknown lost"},
		"it fails a lease too":    {beside(down(configMap, -20*second, 40*second) + down(logtest.LeasePath("a", "other"), 0, 2*second)), "critical webhook webhook lost"},
		"a holder's pause":        {logs(down(configMap, -20*second, 40*second) + busy(-time.Minute, 2*time.Minute) + pauses), "major webhook webhook; minor client client"},
		"a stall, under a minute": {logs(down(configMap, -20*second, 38*second) + writesWait), "major webhook webhook"},
		"a stall, a minute":       {logs(down(configMap, -20*second, 40*second) + writesWait), "major webhook webhook; minor unknown"},
	}.check(t)
}

func TestLiveKeepsALoopApartFromFaults(t *testing.T) {
	logs := replay{}
	logs.add(logtest.Decode(busy(0, 12*time.Minute)+throughout(badPatch, 2*second, 0, 12*time.Minute)), "cp-1", "audit")
	var want []string
	for at := 10 * second; at < 9*time.Minute; at += 50 * second {
		logs.add(logtest.Decode(slowSyncAt(at)), "cp-1", "etcd")
		want = append(want, logtest.Noon.Add(at).Format("15:04:05")+" major storage/etcd_slow_disk []")
	}
	var faults []*incident.Incident
	for _, i := range logs.run(func(w *watched, now time.Time) { w.Settle(now, liveWait) }).found {
		if i.Cause.Name != incident.Unknown {
			faults = append(faults, i)
		}
	}
	assert.Equal(t, want, outlines(faults))
}

func TestALoopIsTakenBackIfALateAuditLogShowsNothingServed(t *testing.T) {
	w, now := newWatched(), logtest.Noon.Add(2*time.Minute)
	onServer("cp-1", logtest.Decode(readsGivenUp(2*second))).Feed(w.Analyzer, now)
	w.Settle(now, liveWait)
	onServer("cp-1", logtest.Decode(busy(-time.Minute, -50*second))).Feed(w.Analyzer, now)
	w.Flush()
	require.Len(t, w.found, 1)
	assert.Equal(t, "The logs do not show where the time went.", w.found[0].Evidence[0].Says)
}

func TestNoCutChangesTheFaultsBesideALoop(t *testing.T) {
	const end = 40 * time.Minute
	stalled := logtest.Print(slices.Concat(logtest.Crowd(3, time.Minute, 5*second), logtest.Crowd(3, 35*time.Minute, 5*second))...)
	logs := replay{}
	logs.add(logtest.Decode(busy(0, end)+throughout(badPatch, 4*second, 0, end)+stalled), "cp-1", "audit")
	want := []string{"12:00:00 major unknown/ []", "12:01:00 minor storage/ []", "12:35:00 minor storage/ []"}
	assert.Equal(t, want, outlines(logs.withCuts(t, 5*time.Minute)))
}
