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
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// callRanOut is the server's line for a call that got no answer.
func callRanOut(at time.Duration, webhook string) string {
	return logtest.Line(at, `Failed calling webhook, failing closed %[1]s: failed calling webhook %[1]q: failed to call webhook: Post "https://a/b": context deadline exceeded`, webhook)
}

// hangs is the audit event of a create whose webhook got no answer in 10 s.
func hangs(webhook string) logtest.Event {
	message := fmt.Sprintf(`Internal error occurred: failed calling webhook %q: failed to call webhook: Post "https://a/b": context deadline exceeded`, webhook)
	return logtest.Event{Verb: "create", URI: "/api/v1/namespaces/a/pods", Agent: "deployer", Took: 10 * second, Status: 500, Message: message}
}

// renewalsGivenUp follow each other, and wait 5 s each.
func renewalsGivenUp(n int, from time.Duration) string {
	return repeated(n, 5*second, logtest.Event{Start: from, Took: 5 * second, Status: 504, Message: "Timeout: request did not complete"})
}

// inAdmission counts the lease requests whose time is put down to webhooks.
func inAdmission(log string) int {
	found := map[[16]byte]bool{}
	for _, i := range analyse(log) {
		for _, r := range i.Requests {
			if r.Target.IsLease() && r.Phase() == attr.PhaseAdmission {
				found[r.TraceID] = true
			}
		}
	}
	return len(found)
}

func TestAWriteThatIsCutOffWithACallWaitedForIt(t *testing.T) {
	// Four renewals are given up, at 5, 10, 15 and 20 s.
	givenUp := renewalsGivenUp(4, 0)
	calls := func(n int, late time.Duration, webhook string) (lines string) {
		for i := range n {
			lines += callRanOut(time.Duration(i+1)*5*second+late, webhook)
		}
		return lines
	}
	theirOwn := hangs("hook.test")
	theirOwn.Start = -5 * second
	answered := repeated(4, 5*second, logtest.Event{Took: 5 * second})
	reads := strings.ReplaceAll(givenUp, `"verb":"update"`, `"verb":"get"`)
	others := strings.ReplaceAll(renewalsGivenUp(4, second), logtest.LeasePath("a", "l"), configMap)
	var quick string
	for i := range 4 {
		end, id := time.Duration(i+1)*5*second, fmt.Sprintf("00000000-0000-4000-8000-%012d", i+1)
		quick += logtest.Event{ID: id, Start: end - 100*ms, Took: 100 * ms, Status: 504, Message: "Timeout: request did not complete"}.String()
		quick += abortLine(end, "PUT", logtest.LeasePath("a", "l"), id)
	}
	quick += logtest.Event{Start: -12 * second, Took: 12 * second}.String() + logtest.Event{Took: 22 * second, Status: 500}.String()
	for name, c := range map[string]struct {
		log  string
		want int
	}{
		"each has a call":                  {givenUp + calls(4, 0, "hook.test"), 4},
		"50 ms later":                      {givenUp + calls(4, 50*ms, "hook.test"), 4},
		"later than that":                  {givenUp + calls(4, 51*ms, "hook.test"), 0},
		"most have one":                    {givenUp + calls(3, 0, "hook.test"), 3},
		"half have one":                    {givenUp + calls(2, 0, "hook.test"), 0},
		"one has another webhook's":        {givenUp + calls(3, 0, "hook.test") + callRanOut(20*second, "other.test"), 3},
		"another resource's have none":     {givenUp + others + calls(4, 0, "hook.test"), 4},
		"the calls are other requests'":    {givenUp + calls(4, 0, "hook.test") + repeated(4, 5*second, theirOwn), 0},
		"the others wait for another one":  {givenUp + calls(4, 0, "other.test") + repeated(4, 5*second, theirOwn), 4},
		"as many follow with none":         {givenUp + calls(4, 0, "hook.test") + renewalsGivenUp(4, 25*second), 0},
		"they follow a longer pause":       {givenUp + calls(4, 0, "hook.test") + renewalsGivenUp(4, 25*second+ms), 4},
		"their clients left at once":       {quick + calls(4, 0, "hook.test"), 0},
		"the writes were answered":         {answered + calls(4, 0, "hook.test"), 0},
		"reads call no webhook":            {reads + calls(4, 0, "hook.test"), 0},
		"the calls were refused, not hung": {givenUp + strings.ReplaceAll(calls(4, 0, "hook.test"), "context deadline exceeded", "connection refused"), 0},
	} {
		assert.Equal(t, c.want, inAdmission(c.log), name)
	}
}

func TestABlockThatShowsOnlyTheStorageCallCanHaveWaitedForAWebhook(t *testing.T) {
	blocks := logtest.Print(each(logtest.Crowd(3, 0, 5*second), func(r *logtest.Request) { r.TimedOut = true })...)
	anchor := logtest.Line(-second, "started")
	assert.Equal(t, []string{"storage (etcd)"}, stallCauses(analyse(anchor+blocks)))
	assert.Equal(t, []string{"webhook hook.test"}, slices.Compact(stallCauses(analyse(anchor+blocks+callRanOut(5*second, "hook.test")))))
}

func TestWritesThatNameTheWebhookCountForIt(t *testing.T) {
	blocks := logtest.Print(
		logtest.Request{Path: logtest.LeasePath("a", "l"), Agent: "a", Took: 5 * second, TimedOut: true, Webhook: "hook.test"},
		logtest.Request{Path: logtest.LeasePath("a", "m"), Agent: "b", Start: second, Took: 5 * second, TimedOut: true, Webhook: "hook.test"},
		logtest.Request{Path: logtest.LeasePath("a", "n"), Agent: "c", Start: 2 * second, Took: 5 * second, TimedOut: true},
	)
	assert.Equal(t, 3, inAdmission(logtest.Line(-second, "started")+blocks+callRanOut(7*second, "hook.test")))
}

func TestLiveTakesBackWhatOneCallSuggested(t *testing.T) {
	givenUp := renewalsGivenUp(4, 0)
	logs := replay{}
	logs.add(logtest.Decode(givenUp), "cp-1", "audit")
	logs.add(logtest.Decode(callRanOut(5*second, "hook.test")), "cp-1", "kube-apiserver")
	found := logs.run(func(w *watched, now time.Time) { w.Settle(now, liveWait) }).found
	require.Len(t, found, 1)
	assert.Equal(t, incident.Unknown, found[0].Requests[0].Phase())
}
