package incident_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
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

func TestWhatIsALoop(t *testing.T) {
	served := busy(-time.Minute, 4*time.Minute)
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
	for name, c := range map[string]struct {
		log    string
		isLoop bool
	}{
		"reads that are known to have waited": {logtest.Line(0, "started") + blocks, false},
		"two minutes":                         {served + looping(badPatch), true},
		"less":                                {served + throughout(badPatch, 2*second, 0, 118*second), false},
		"a pause of 30 s":                     {served + paused(30*second), true},
		"a longer pause":                      {served + paused(30*second+ms), false},
		"under five a second":                 {served + throughout(badPatch, 201*ms, 0, 121*second), true},
		"over five":                           {served + throughout(badPatch, 200*ms, 0, 121*second), false},
		"two kinds of status":                 {served + halves(otherStatus), false},
		"two resources":                       {served + halves(otherResource), false},
		"nothing else is served":              {looping(badPatch), false},
		"writes that wait":                    {served + looping(slowWrite), false},
		"LISTs that wait, no flood":           {served + looping(tooNew), true},
		"too rare to be an incident":          {served + throughout(badPatch, 6*second, 0, 3*time.Minute), false},
		"a lease's failures":                  {served + looping(logtest.Event{Status: 500}), false},
		"five LISTs open at a time":           {served + throughout(tooNew, 500*ms, 0, 2*time.Minute), false},
		"time-outs with no status":            {served + timeouts, true},
		"and no audit log":                    {timeouts, true},
		"and a server that serves none":       {busy(-time.Minute, -50*second) + timeouts, false},
		"time-outs of writes":                 {strings.ReplaceAll(timeouts, "GET", "PUT"), false},
		"two lines for each, three a second":  {readsGivenUp(333 * ms), true},
	} {
		said := strings.Join(describe(analyse(c.log)), " ")
		assert.Equal(t, c.isLoop, strings.Contains(said, "while the server served others") || strings.Contains(said, "one after another"), name)
	}

	another := logtest.Event{URI: configMap, Agent: "other", Start: 3 * time.Minute, Took: 3 * second}
	assert.Empty(t, stalls(analyse(served+throughout(tooNew, 2*second, 0, 4*time.Minute)+another.String())), "its waits make no stall")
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
		"a fault at another time":        {logs(served+throughout(badPatch, 20*second, 0, 2*time.Minute)+throughout(badPatch, 100*ms, second, 2*second), slowSyncAt(time.Minute)), "major unknown; minor etcd_slow_disk etcd_member"},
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
		"a loss, under a minute":                 {beside(down(configMap, -20*second, 38*second)), "critical webhook webhook lost"},
		"a loss, a minute":                       {beside(down(configMap, -20*second, 40*second)), "major webhook webhook; critical unknown lost"},
		"it fails a lease too":                   {beside(down(configMap, -20*second, 40*second) + down(logtest.LeasePath("a", "other"), 0, 2*second)), "critical webhook webhook lost"},
		"a holder's pause":                       {logs(down(configMap, -20*second, 40*second) + busy(-time.Minute, 2*time.Minute) + pauses), "major webhook webhook; minor client client"},
		"a stall, which no quick failure brings": {logs(down(configMap, -20*second, 40*second) + writesWait), "major webhook webhook; minor unknown"},
	}.check(t)
}

func TestLiveKeepsALoopApartFromFaults(t *testing.T) {
	logs := logtest.Replay{}
	logs.Add(logtest.Decode(busy(0, 12*time.Minute)+throughout(badPatch, 2*second, 0, 12*time.Minute)), "cp-1", "audit")
	var want []string
	for at := 10 * second; at < 9*time.Minute; at += 130 * second {
		logs.Add(logtest.Decode(slowSyncAt(at)), "cp-1", "etcd")
		want = append(want, logtest.Noon.Add(at).Format("15:04:05")+" minor storage/etcd_slow_disk []")
	}
	var faults []*explain.Incident
	for _, i := range live(logs) {
		if i.Cause.Name != evidence.Unknown {
			faults = append(faults, i)
		}
	}
	assert.Equal(t, want, outlines(faults))
}

func TestALoopOfHoursIsOneIncidentBesideItsFaults(t *testing.T) {
	const end = 3 * time.Hour
	stalled := logtest.Print(slices.Concat(logtest.Crowd(3, time.Minute, 5*second), logtest.Crowd(3, 155*time.Minute, 5*second))...)
	found := analyse(throughout(logtest.Event{URI: configMap}, 2*second, 0, end)+throughout(badPatch, 4*second, 0, end), stalled)
	require.Equal(t, []string{"12:00:00 major unknown/ []", "12:01:00 minor storage/etcd_unreachable []", "14:35:00 minor storage/etcd_unreachable []"}, outlines(found))
	assert.Equal(t, 2701, found[0].Failed)
	assert.Equal(t, []explain.ID{found[1].ID, found[2].ID}, found[0].Overlaps)
	assert.Equal(t, []explain.ID{found[0].ID}, found[1].Overlaps)
}
