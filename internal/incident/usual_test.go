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

// causeOfLoss is the label of the incident in which a lease was lost.
func causeOfLoss(logs ...string) (labels []string) {
	for _, i := range analyse(logs...) {
		if i.Gravity().Lost > 0 {
			labels = append(labels, labelOf(i))
		}
	}
	return labels
}

// hanging has the webhook's calls run out from one time to another.
func hanging(webhook string, apart, from, to time.Duration) string {
	return throughout(hangs(webhook), apart, from-10*second, to-10*second)
}

func renewing(from, to time.Duration) string {
	return throughout(logtest.Event{}, 2*second, from, to)
}

func TestAWebhookThatHangsAllDayIsNotBlamedForALease(t *testing.T) {
	const blamed, unknown = "webhook hook.test", "unknown"
	another := logtest.Event{URI: configMap, Agent: "another", Took: 15 * second, Status: 504}
	lost := busy(-3*time.Minute, 3*time.Minute) + renewing(-3*time.Minute, -2*second) + renewalsGivenUp(3, 0) + another.String()
	named := hangs("hook.test")
	named.Verb, named.URI, named.Start, named.Took = "update", logtest.LeasePath("a", "other"), -40*second, 2*second
	first := named
	first.Start = -56 * second
	read := logtest.Event{Verb: "get", URI: named.URI, Start: -40 * second, Took: second}
	for name, c := range map[string]struct{ beside, want string }{
		"it has hung for a minute":          {hanging("hook.test", 4*second, -50*second, 10*second), unknown},
		"for less":                          {hanging("hook.test", 2*second, -48*second, 10*second), blamed},
		"it is called once a minute":        {hanging("hook.test", time.Minute, -50*second, 10*second), unknown},
		"less often":                        {hanging("hook.test", 71*second, -61*second, 10*second), blamed},
		"it has held up another lease":      {hanging("hook.test", 4*second, -50*second, 10*second) + named.String(), blamed},
		"that was its first call":           {hanging("hook.test", second, 6*second, 6*second) + first.String(), blamed},
		"a standby's read is slow":          {hanging("hook.test", 4*second, -50*second, 10*second) + read.String(), unknown},
		"another webhook did that":          {hanging("other.test", 4*second, -50*second, 10*second) + named.String(), unknown},
		"another hangs only now":            {hanging("other.test", second, -50*second, 15*second) + hanging("hook.test", 5*second, 10*second, 15*second), blamed},
		"it began with the loss, and lasts": {hanging("hook.test", 4*second, 10*second, 90*second), blamed},
	} {
		assert.Equal(t, []string{c.want}, causeOfLoss(lost+c.beside), name)
	}
}

func TestAWebhookThatHangsAllDayInTheServersLogIsNotBlamedForALease(t *testing.T) {
	lost := timeoutLines(5*second, "PUT", logtest.LeasePath("a", "l"), "?timeout=5s") + timeoutLines(10*second, "PUT", logtest.LeasePath("a", "l"), "?timeout=5s")
	for name, says := range map[string]func(string) string{
		"its own lines": func(line string) string { return line },
		"errors that name it": func(line string) string {
			return strings.Replace(line, "Failed calling webhook, failing closed hook.test: ", "", 1)
		},
	} {
		calls := func(from time.Duration) (lines string) {
			for at := from; at < 10*second; at += 12 * second {
				lines += says(callRanOut(at, "hook.test"))
			}
			return lines
		}
		assert.Equal(t, []string{"webhook hook.test"}, causeOfLoss(calls(-45*second)+lost), name)
		assert.Equal(t, []string{"unknown"}, causeOfLoss(calls(-57*second)+lost), name)
	}
}

func TestAWebhookThatHangsAllDayStillExplainsOtherWrites(t *testing.T) {
	var writes string
	for _, agent := range []string{"a", "b", "c"} {
		writes += logtest.Event{URI: configMap, Agent: agent, Took: 9 * second, Status: 504}.String()
	}
	allDay := hanging("hook.test", second, -time.Minute, 20*second)
	scenarios{
		"they are in its incident": {logs(allDay + writes), "major webhook webhook"},
		"unless another hangs now": {logs(allDay + writes + hanging("other.test", second, 5*second, 5*second)), "major webhook webhook; major webhook webhook"},
	}.check(t)
}

func webhookDown(uri string, apart, from, to time.Duration) string {
	return throughout(logtest.Event{URI: uri, Status: 500, Message: hookIsDown}, apart, from, to)
}

// lossBesideWebhook goes with gaveUpAt(12 s). The holder still reads its lease, so nothing shows why it gave up.
func lossBesideWebhook() string {
	reads := repeated(5, 2*second, logtest.Event{Verb: "get", Start: 2 * second})
	return busy(-2*time.Minute, time.Minute) + renewing(-20*second, 0) + reads + webhookDown(configMap, 2*second, 0, 12*second)
}

func TestAWebhookThatFailsNowAndThenAllDayTakesNoLoss(t *testing.T) {
	before := webhookDown(configMap, 20*second, -time.Minute, -20*second)
	scenarios{
		"only now":        {logs(lossBesideWebhook(), gaveUpAt(12*second)), "critical webhook webhook lost"},
		"and long before": {logs(lossBesideWebhook()+before, gaveUpAt(12*second)), "major webhook webhook; critical unknown lost"},
	}.check(t)
}

func TestLiveRemembersHowLongAWebhookHasFailed(t *testing.T) {
	for uri, want := range map[string]string{configMap: evidence.Unknown, logtest.LeasePath("a", "other"): "webhook"} {
		logs := logtest.Replay{}
		logs.Add(logtest.Decode(lossBesideWebhook()+webhookDown(uri, second, -60*second, -55*second)), "cp-1", "audit")
		logs.Add(logtest.Decode(gaveUpAt(12*second)), "worker-1", "holder")
		found := live(logs)
		lost := slices.DeleteFunc(found, func(i *explain.Incident) bool { return i.Gravity().Lost == 0 })
		require.Len(t, lost, 1, uri)
		assert.Equal(t, want, lost[0].Cause.Name, uri)
	}
}

func TestListsThatAreSlowAllDayDoNotClearAWebhook(t *testing.T) {
	lists := func(from, to time.Duration) string {
		return throughout(logtest.Event{Verb: "list", URI: "/api/v1/secrets", Agent: "lister", Took: second}, 2*second, from, to)
	}
	hung := hanging("hook.test", 3*second, 0, 30*second)
	var writes string
	for i := range 3 {
		writes += logtest.Event{URI: configMap, Agent: fmt.Sprint("writer", i), Took: 12 * second, Status: 504}.String()
	}
	var listers string
	for i := range 3 {
		listers += logtest.Event{Verb: "list", URI: "/api/v1/secrets", Agent: fmt.Sprint("lister", i), Start: 3 * second, Took: 3 * second}.String()
	}
	const one = "major webhook webhook"
	scenarios{
		"writes were hit":  {logs(hung + writes + lists(-2*time.Minute, 11*second)), one},
		"no write was hit": {logs(hung + listers + lists(-2*time.Minute, 11*second)), one + "; minor unknown"},
	}.check(t)
}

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

func TestABlockThatShowsOnlyTheStorageCallCanHaveWaitedForAWebhook(t *testing.T) {
	blocks := logtest.Print(each(logtest.Crowd(3, 0, 5*second), func(r *logtest.Request) { r.TimedOut = true })...)
	anchor := logtest.Line(-second, "started")
	assert.Equal(t, []string{"storage (etcd)"}, stallCauses(analyse(anchor+blocks)))
	found := analyse(anchor + blocks + callRanOut(5*second, "hook.test"))
	assert.Equal(t, []string{"webhook hook.test"}, stallCauses(found))
	assert.NotContains(t, fmt.Sprint(found[0].Chain), "in storage")
}
