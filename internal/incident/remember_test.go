package incident_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// failsAtNoon is 12 s of failed renewals of a/l, in lines that show no time-out. By the default deadline that loses it.
var failsAtNoon = logtest.Print(gaveUp(0, 6*second), gaveUp(6*second, 6*second))

// showsTimeout is a line that has the time-out of a/l's client.
func showsTimeout(at time.Duration, timeout string) string {
	return timeoutLines(at, "PUT", logtest.LeasePath("a", "l"), "?timeout="+timeout)
}

// electorFails is the same in the client's own log.
func electorFails(at time.Duration, timeout string) string {
	return logtest.Line(at, `error retrieving resource lock a/l: Get "https://10.0.0.1%s?timeout=%s": context deadline exceeded`, logtest.LeasePath("a", "l"), timeout)
}

func verdictsAtNoon(incidents []*explain.Incident) (verdicts []string) {
	for _, i := range incidents {
		if i.End.Before(logtest.Noon) || i.Start.After(logtest.Noon.Add(time.Minute)) {
			continue
		}
		for _, l := range i.Leases {
			verdicts = append(verdicts, fmt.Sprint(l.Verdict(), " ", l.Deadline.Length, " ", l.Deadline.Source))
		}
	}
	return verdicts
}

func TestADeadlineOutlastsTheLinesThatShowedIt(t *testing.T) {
	const long = 2 * time.Hour
	for name, c := range map[string]struct{ earlier, want string }{
		"nothing":              {"", "likely_lost 10s default"},
		"an abort line":        {showsTimeout(-long, "53.5s"), "at_risk 1m47s request"},
		"a client's line":      {electorFails(-long, "53.5s"), "at_risk 1m47s request"},
		"audit events":         {sending("53.5s", repeated(2, second, logtest.Event{Start: -long})), "at_risk 1m47s request"},
		"a deadline that rose": {showsTimeout(-long, "4s") + showsTimeout(-long+10*second, "53.5s"), "at_risk 1m47s request"},
		"another lease's line": {timeoutLines(-long, "PUT", logtest.LeasePath("a", "other"), "?timeout=53.5s"), "likely_lost 10s default"},
	} {
		logs := logtest.Replay{}
		logs.Add(logtest.Decode(c.earlier), "cp-1", "kube-apiserver")
		logs.Add(logtest.Decode(failsAtNoon), "cp-2", "kube-apiserver")
		for way, found := range map[string][]*explain.Incident{
			"whole": saved(logs),
			"live":  live(logs),
		} {
			assert.Equal(t, []string{c.want}, verdictsAtNoon(found), "%s, %s", name, way)
		}
	}
}

func TestTheLatestDeadlineCounts(t *testing.T) {
	for _, changed := range []time.Duration{-time.Hour, -10 * second} {
		logs := logtest.Replay{}
		logs.Add(logtest.Decode(showsTimeout(-2*time.Hour, "53.5s")+showsTimeout(changed, "4s")+failsAtNoon), "cp-1", "kube-apiserver")
		live := live(logs)
		assert.Equal(t, []string{"likely_lost 8s request"}, verdictsAtNoon(live), changed)
	}
}

func TestADeadlineIsThatOfOneClusterAndOver100000AreForgotten(t *testing.T) {
	forgotten := 0
	timeouts := lease.Timeouts{Full: func() { forgotten++ }}
	show := func(name string) {
		timeouts.NoteSign("one", &evidence.Sign{Fact: evidence.Fact{Period: evidence.Instant(logtest.Noon)}, Lease: apipath.Lease("a", name), Timeout: time.Minute})
	}
	deadlineIn := func(cluster string) time.Duration {
		rules := lease.Rules{Cluster: cluster, Timeouts: &timeouts}
		return rules.Deadline(apipath.Lease("a", "0"), logtest.Noon).Length
	}
	for n := range 100_000 {
		show(fmt.Sprint(n))
	}
	assert.Equal(t, []time.Duration{2 * time.Minute, 10 * second}, []time.Duration{deadlineIn("one"), deadlineIn("another")})
	assert.Zero(t, forgotten)
	show("one-more")
	assert.Equal(t, 10*second, deadlineIn("one"))
	assert.Equal(t, 1, forgotten)
}

func TestABystandersTimeoutIsNotRemembered(t *testing.T) {
	logs := logtest.Replay{}
	monitor := sending("1m", logtest.Event{Verb: "get", Agent: "monitor", Start: -time.Minute}.String())
	logs.Add(logtest.Decode(monitor+takeover(-20*second, 17*second)), "cp-1", "audit")
	live := live(logs)
	assert.Equal(t, []string{"lost 10s default"}, verdictsAtNoon(live))
}

func TestAPauseBesideAFaultThatWasReportedIsNotTheClients(t *testing.T) {
	const pause = "12:00:00 minor client/ []"
	renewals := repeated(11, 2*second, logtest.Event{Start: -20 * second}) + repeated(5, 2*second, logtest.Event{Start: 4 * time.Minute})
	otherPause := func(start time.Duration) string {
		return repeated(11, 2*second, logtest.Event{URI: logtest.LeasePath("a", "other"), Address: "10.0.0.2", Start: start})
	}
	hookDown := throughout(logtest.Event{URI: configMap, Status: 500, Message: hookIsDown}, 2*second, -20*second, 40*second)
	for name, c := range map[string]struct {
		etcd, audit string
		blames      int
	}{
		"in its time":              {etcd: slowSyncAt(5 * second)},
		"and another after that":   {etcd: slowSyncAt(5*second) + slowSyncAt(2*time.Minute)},
		"2 s before":               {etcd: slowSyncAt(-4 * second)},
		"longer before":            {etcd: slowSyncAt(-4*second - ms), blames: 1},
		"a webhook that is down":   {audit: hookDown, blames: 1},
		"a loop":                   {audit: looping(badPatch), blames: 1},
		"the pause of another one": {audit: otherPause(-20*second) + otherPause(30*second), blames: 2},
	} {
		logs := logtest.Replay{}
		logs.Add(logtest.Decode(busy(-time.Minute, 5*time.Minute)+renewals+c.audit), "cp-1", "audit")
		logs.Add(logtest.Decode(c.etcd), "cp-1", "etcd")
		whole := outlines(saved(logs))
		live := outlines(live(logs))
		assert.ElementsMatch(t, whole, live, name)
		assert.Len(t, slices.DeleteFunc(live, func(line string) bool { return line != pause }), c.blames, name)
	}
}
