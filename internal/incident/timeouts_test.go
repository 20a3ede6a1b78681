package incident_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

// sending gives each of the log's requests for a/l that time-out.
func sending(timeout, log string) string {
	return strings.ReplaceAll(log, `/leases/l"`, `/leases/l?timeout=`+timeout+`"`)
}

func TestOnlyAContenderSaysWhatTheDeadlineIs(t *testing.T) {
	const lost = "critical client client lost"
	ranOut := takeover(-20*second, 17*second)
	by := func(agent, verb string, n int, from time.Duration) string {
		return sending("1m", repeated(n, second, logtest.Event{Agent: agent, Address: "10.0.0.9", Verb: verb, Start: from}))
	}
	scenarios{
		"a monitor reads it all along":      {logs(sending("5s", ranOut) + by("monitor", "get", 100, -20*second)), lost},
		"and the holder sends no time-out":  {logs(ranOut + by("monitor", "get", 100, -20*second)), lost},
		"a tool writes it once":             {logs(sending("5s", ranOut) + by("backup", "patch", 1, -5*second)), lost},
		"kubectl edits it as it runs out":   {logs(ranOut + by("kubectl/v1.33.0", "patch", 2, 8*second)), lost},
		"kubectl on Windows does":           {logs(ranOut + by("kubectl.exe/v1.33.0", "patch", 2, 8*second)), lost},
		"a patient holder, a hasty monitor": {logs(sending("20s", ranOut) + sending("1s", repeated(99, second, logtest.Event{Agent: "monitor", Verb: "get"}))), ""},
	}.check(t)
}

func TestALeaseIsJudgedByTheDeadlineOfItsTime(t *testing.T) {
	ranOut := takeover(-20*second, 17*second)
	renewed := func(from time.Duration) string {
		return repeated(3, 2*second, logtest.Event{Address: "10.0.0.3", Start: from})
	}
	// The holder restarts with another setting, so soon that its renewals leave no gap.
	earlier := repeated(5, 2*second, logtest.Event{Start: -30 * second})
	scenarios{
		"raised after the loss": {logs(sending("5s", ranOut) + sending("1m", renewed(92*second))), "critical client client lost"},
		"lowered before it":     {logs(sending("1m", earlier) + sending("5s", ranOut)), "critical client client lost"},
		"the same, read last":   {logs(sending("5s", ranOut) + sending("1m", earlier)), "critical client client lost"},
		"lowered long before":   {logs(sending("1m", renewed(-time.Hour)) + sending("5s", ranOut)), "critical client client lost"},
		"raised before it":      {logs(sending("5s", earlier) + sending("1m", ranOut)), ""},
		"lowered after it":      {logs(sending("1m", ranOut) + sending("5s", renewed(92*second))), ""},
	}.check(t)
}

func TestWhichLinesOfTheServerShowADeadline(t *testing.T) {
	path := logtest.LeasePath("a", "l")
	aborted := func(method, timeout string, at time.Duration) string {
		return timeoutLines(at, method, path, "?timeout="+timeout)
	}
	read := func(agent, timeout string, at time.Duration) string {
		return logtest.Event{Verb: "get", URI: path + "?timeout=" + timeout, Agent: agent, Start: at, Took: second}.String()
	}
	const before = -30 * time.Minute
	for name, c := range map[string]struct{ lines, want string }{
		"the commonest of the reads": {aborted("GET", "20s", before) + aborted("GET", "20s", before+time.Minute) + aborted("GET", "1s", before+2*time.Minute) + aborted("GET", "1m", before+3*time.Minute), "at_risk 40s request"},
		"the shorter of two":         {aborted("GET", "4s", before) + aborted("GET", "20s", before+time.Minute), "likely_lost 8s request"},
		"a write before any read":    {aborted("PUT", "20s", before) + aborted("GET", "4s", before+time.Minute), "at_risk 40s request"},
		"an election client's read":  {read("c/v1/leader-election", "20s", before) + read("monitor", "4s", before+time.Minute), "at_risk 40s request"},
		"a client's own line":        {aborted("PUT", "4s", before) + electorFails(before+time.Minute, "20s"), "at_risk 40s request"},
		"not one write by a tool":    {aborted("PUT", "20s", before) + sending("1s", logtest.Event{Verb: "patch", Agent: "backup", Start: before + time.Minute}.String()), "at_risk 40s request"},
		"a later line, if no other":  {aborted("PUT", "20s", time.Hour) + aborted("PUT", "4s", 2*time.Hour), "at_risk 40s request"},
		"a standby's quick reads":    {sending("20s", logtest.Event{Verb: "get", Agent: "standby", Start: before}.String()), "at_risk 40s request"},
	} {
		assert.Contains(t, verdictsAtNoon(analyse(failsAtNoon+c.lines)), c.want, name)
	}
}

func TestAHoldersOwnWordHasTheDeadlineOfItsTime(t *testing.T) {
	log := electorFails(-time.Hour, "4s") + electorFails(-time.Minute, "20s") + gaveUpAt(time.Minute) + electorFails(time.Hour, "1s")
	assert.Equal(t, []string{"lost 40s request"}, verdictsAtNoon(analyse(log)))
}

func TestAnAbortLineGivesTheTimeoutThatItsAuditEventLacks(t *testing.T) {
	const id = "00000000-0000-4000-8000-000000000001"
	event := logtest.Event{ID: id, Took: 20 * second, Status: 504}.String()
	line := abortLine(20*second, "PUT", logtest.LeasePath("a", "l")+"?timeout=20s", id)
	for _, order := range [][]string{{event, line}, {line, event}} {
		assert.Equal(t, []string{"at_risk 40s request"}, verdictsAtNoon(analyse(order...)))
	}
}

func TestKubectlLosesNoLease(t *testing.T) {
	waits := gaveUp(0, 20*second)
	assert.Equal(t, []string{"likely_lost 10s default"}, verdictsAtNoon(analyse(logtest.Print(waits))))
	waits.Agent = "kubectl/v1.33.0"
	assert.Empty(t, verdictsAtNoon(analyse(logtest.Print(waits))))
}
