package incident_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/incident"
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

func verdictsAtNoon(incidents []*incident.Incident) (verdicts []string) {
	for _, i := range incidents {
		if i.End.Before(logtest.Noon) || i.Start.After(logtest.Noon.Add(time.Minute)) {
			continue
		}
		for _, l := range i.Leases {
			verdicts = append(verdicts, fmt.Sprint(l.Verdict, " ", l.Deadline.Length, " ", l.Deadline.Source))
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
		logs := replay{}
		logs.add(logtest.Decode(c.earlier), "cp-1", "kube-apiserver")
		logs.add(logtest.Decode(failsAtNoon), "cp-2", "kube-apiserver")
		for way, found := range map[string][]*incident.Incident{
			"whole": logs.run(func(*watched, time.Time) {}).found,
			"live":  logs.run(func(w *watched, now time.Time) { w.Settle(now, liveWait) }).found,
			"cut":   logs.withCuts(t, time.Minute),
		} {
			assert.Equal(t, []string{c.want}, verdictsAtNoon(found), "%s, %s", name, way)
		}
	}
}

func TestTheLatestDeadlineCounts(t *testing.T) {
	for _, changed := range []time.Duration{-time.Hour, -10 * second} {
		logs := replay{}
		logs.add(logtest.Decode(showsTimeout(-2*time.Hour, "53.5s")+showsTimeout(changed, "4s")+failsAtNoon), "cp-1", "kube-apiserver")
		live := logs.run(func(w *watched, now time.Time) { w.Settle(now, liveWait) })
		assert.Equal(t, []string{"likely_lost 8s request"}, verdictsAtNoon(live.found), changed)
	}
}

// showTimeouts gives two renewals of each lease, two hours before Noon, and lets them go.
func (w *watched) showTimeouts(cluster string, leases ...apipath.Target) {
	at := incident.Instant(logtest.Noon.Add(-2 * time.Hour))
	e := &incident.Evidence{Source: incident.Source{ID: "earlier", Cluster: cluster}, Audited: at}
	for _, lease := range leases {
		first := incident.Pulse{Fact: incident.Fact{Period: at}, Renews: true, Lease: lease, Timeout: time.Minute}
		next := first
		next.Period = incident.Instant(at.End.Add(second))
		e.Pulses = append(e.Pulses, first, next)
	}
	w.Add(e, time.Time{})
	w.Flush()
}

// failOn gives failsAtNoon as the log of a server, and returns its verdicts.
func (w *watched) failOn(server string) []string {
	w.found = nil
	onServer(server, logtest.Decode(failsAtNoon)).Feed(w.Analyzer, time.Time{})
	w.Flush()
	return verdictsAtNoon(w.found)
}

func TestADeadlineIsThatOfOneCluster(t *testing.T) {
	w := newWatched()
	w.showTimeouts("another", apipath.Lease("a", "l"))
	assert.Equal(t, []string{"likely_lost 10s default"}, w.failOn("cp-1"))
}

func TestOver100000DeadlinesAreForgottenAndThatIsSaid(t *testing.T) {
	w := newWatched()
	leases := []apipath.Target{apipath.Lease("a", "l")}
	node := timeoutLines(-3*time.Hour, "PUT", logtest.LeasePath(apipath.NodeLeaseNamespace, "takes-no-room"), "?timeout=10s")
	logtest.Decode(node).Feed(w.Analyzer, time.Time{})
	for n := range 100_000 - 1 {
		leases = append(leases, apipath.Lease("b", fmt.Sprint(n)))
	}
	for some := range slices.Chunk(leases, 50_000) {
		w.showTimeouts("", some...)
	}
	assert.Equal(t, []string{"at_risk 2m0s request"}, w.failOn("cp-1"))
	assert.Empty(t, w.bounds)

	w.showTimeouts("", apipath.Lease("b", "one-more"))
	assert.Equal(t, []string{incident.BoundDeadlines.Sentence()}, w.bounds)
	assert.Contains(t, w.bounds[0], "Over 100000 leases")
	assert.Equal(t, []string{"likely_lost 10s default"}, w.failOn("cp-2"))
}

func TestABystandersTimeoutIsNotRemembered(t *testing.T) {
	logs := replay{}
	monitor := sending("1m", logtest.Event{Verb: "get", Agent: "monitor", Start: -time.Minute}.String())
	logs.add(logtest.Decode(monitor+takeover(-20*second, 17*second)), "cp-1", "audit")
	live := logs.run(func(w *watched, now time.Time) { w.Settle(now, liveWait) })
	assert.Equal(t, []string{"lost 10s default"}, verdictsAtNoon(live.found))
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
		logs := replay{}
		logs.add(logtest.Decode(busy(-time.Minute, 5*time.Minute)+renewals+c.audit), "cp-1", "audit")
		logs.add(logtest.Decode(c.etcd), "cp-1", "etcd")
		whole := outlines(logs.run(func(*watched, time.Time) {}).found)
		live := outlines(logs.run(func(w *watched, now time.Time) { w.Settle(now, liveWait) }).found)
		assert.ElementsMatch(t, whole, live, name)
		assert.Len(t, slices.DeleteFunc(live, func(line string) bool { return line != pause }), c.blames, name)
	}
}
