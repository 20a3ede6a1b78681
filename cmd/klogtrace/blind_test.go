package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

const (
	schedulerAgent = "kube-scheduler/v1.33.4 (linux/amd64) kubernetes/74cdb42/leader-election"
	managerAgent   = "kube-controller-manager/v1.33.4 (linux/amd64) kubernetes/74cdb42/leader-election"
)

// otherWrites shows that the server served, and that its log has no hole.
func otherWrites(end time.Duration) string {
	return every(time.Second, 0, end, logtest.Event{URI: "/api/v1/namespaces/a/configmaps/c", Agent: "other/v1"})
}

// takeover is an election in which the holder stops at one minute, and a standby that asks at each period takes the lease after gap.
func takeover(holder logtest.Event, period, gap time.Duration) string {
	taken, end := time.Minute+gap, 3*time.Minute+gap
	standby := holder
	standby.Address = "10.0.0.2"
	asking := standby
	asking.Verb = "get"
	return otherWrites(end) + every(period, time.Minute-3*period, time.Minute+1, holder) +
		every(period, 0, taken, asking) + every(period, taken, end, standby)
}

// answerTo gives the same for a log and for its redacted form, or fails.
func answerTo(t *testing.T, log string) gjson.Result {
	t.Helper()
	const shape = `[outcome,blind_spots.#,incidents.#.[severity,cause,leases.#.verdict]]`
	file := logtest.WriteFile(t, "audit.log", log)
	got := reportJSON(t, file)
	assert.JSONEq(t, got.Get(shape).Raw, reportJSON(t, "--redact", file).Get(shape).Raw)
	return got
}

func leaseVerdicts(report gjson.Result) string {
	return report.Get("incidents.#.leases.#.verdict|@flatten").Raw
}

func TestRefusedRenewalsLoseTheLeaseWhateverTheirStatus(t *testing.T) {
	for _, status := range []int{400, 401, 403, 405, 410, 413, 415, 422} {
		refused := every(2*time.Second, time.Minute, 3*time.Minute, logtest.Event{URI: logtest.LeasePath("a", "l") + "?timeout=5s", Status: status})
		log := otherWrites(3*time.Minute) + elected(time.Minute) + refused
		got := answerTo(t, log)
		assert.JSONEq(t, `["likely_lost"]`, leaseVerdicts(got), status)
		assert.EqualValues(t, 60, got.Get("summary.failed_requests").Int(), status)
		assert.Len(t, logtest.Decode(log).Spans, 60, status)
		assert.Equal(t, 3, klogtrace(t, log, "report", "--fail-on", "lost-lease", "-").code, status)
	}
}

func TestWhatAnElectionExpectsIsNoFailure(t *testing.T) {
	for name, e := range map[string]logtest.Event{
		"the lease is not there yet":   {Verb: "get", Status: 404},
		"another was faster":           {Address: "10.0.0.2", Status: 409},
		"a person may not look at it":  {Verb: "get", Agent: "kubectl/v1.33.0", Status: 403},
		"a stranger asks for a Secret": {Verb: "get", URI: "/api/v1/namespaces/a/secrets/s", Status: 401},
	} {
		log := elected(time.Minute) + every(2*time.Second, 0, time.Minute, e)
		assert.Equal(t, "clear", answerTo(t, log).Get("outcome").Str, name)
		assert.Empty(t, logtest.Decode(log).Spans, name)
	}
}

func TestAClientThatMayNotReadItsLeaseHasLostNone(t *testing.T) {
	denied := every(2*time.Second, 0, time.Minute, logtest.Event{URI: logtest.LeasePath("b", "new"), Agent: "new/v1", Verb: "get", Status: 403})
	assert.JSONEq(t, `["at_risk"]`, leaseVerdicts(answerTo(t, elected(time.Minute)+denied)))
}

func TestAPolicyThatHidesALossRulesOutClear(t *testing.T) {
	kinds := map[string]logtest.Event{
		"scheduler's renewals": {URI: logtest.LeasePath("kube-system", "kube-scheduler"), Agent: schedulerAgent},
		"manager's renewals":   {URI: logtest.LeasePath("kube-system", "kube-controller-manager"), Agent: managerAgent},
		"manager's reads":      {URI: logtest.LeasePath("kube-system", "kube-controller-manager"), Agent: managerAgent, Verb: "get", Address: "10.0.0.2"},
		"node's renewals":      {URI: logtest.LeasePath("kube-node-lease", "n"), Agent: "kubelet/v1.33.4"},
		"scheduler's bindings": {URI: "/api/v1/namespaces/a/pods/p/binding", Verb: "create", Agent: "kube-scheduler/v1.33.4"},
	}
	for omitted, want := range map[string]string{
		"nothing":                            "",
		"reads":                              "has no reads",
		"renewals reads":                     "has no lease requests",
		"scheduler's-renewals":               "lacks the lease requests of the scheduler",
		"scheduler's-renewals manager":       "lacks the lease requests of the scheduler",
		"scheduler manager's-renewals node ": "has no renewal of any election",
	} {
		var log string
		for name, e := range kinds {
			if !containsAny(strings.ReplaceAll(name, " ", "-"), strings.Fields(omitted)) {
				log += every(2*time.Second, 0, time.Minute, e)
			}
		}
		got, code := answerTo(t, log), klogtrace(t, log, "report", "--fail-on", "lost-lease", "-").code
		if want == "" {
			assert.Equal(t, "clear", got.Get("outcome").Str)
			assert.Zero(t, code)
			continue
		}
		assert.Equal(t, "inconclusive", got.Get("outcome").Str, omitted)
		assert.Contains(t, got.Get("blind_spots").Raw, want, omitted)
		assert.Equal(t, 3, code, omitted)
	}
}

func containsAny(text string, parts []string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

func TestATimeoutIsNotAlwaysHalfTheDeadline(t *testing.T) {
	for name, c := range map[string]struct {
		agent, timeout string
		period, gap    time.Duration
		deadline       float64
	}{
		"client-go's lock sends half":             {schedulerAgent, "5s", 2 * time.Second, 17 * time.Second, 10},
		"a scheduler of 1.20 sends all":           {"kube-scheduler/v1.20.3 (linux/amd64) kubernetes/01849e7/leader-election", "10s", 2 * time.Second, 17 * time.Second, 10},
		"library-go sends all":                    {"cluster-etcd-operator/v0.0.0 (linux/amd64) kubernetes/$Format", "1m47s", 20 * time.Second, 160 * time.Second, 107},
		"a takeover shows that a client sent all": {"operator/v1", "10s", 2 * time.Second, 17 * time.Second, 10},
		"one second is only the floor":            {schedulerAgent, "1s", 2 * time.Second, 17 * time.Second, 10},
	} {
		holder := logtest.Event{URI: logtest.LeasePath("a", "l") + "?timeout=" + c.timeout, Agent: c.agent}
		got := answerTo(t, takeover(holder, c.period, c.gap))
		assert.JSONEq(t, fmt.Sprintf(`[["lost",%v]]`, c.deadline), got.Get("incidents.0.leases.#.[verdict,deadline_seconds]").Raw, name)
	}
}

func TestTheServerThatHandsALeaseOnIsNotItsHolder(t *testing.T) {
	holder := logtest.Event{URI: logtest.LeasePath("kube-system", "kube-scheduler") + "?timeout=5s", Agent: schedulerAgent}
	coordinator := logtest.Event{
		URI: logtest.LeasePath("kube-system", "kube-scheduler"), User: "system:apiserver", Agent: "kube-apiserver/v1.33.4", Address: "::1", Start: 76 * time.Second,
	}
	assert.JSONEq(t, `["lost"]`, leaseVerdicts(answerTo(t, takeover(holder, 2*time.Second, 17*time.Second)+coordinator.String())))
}

func TestTenGapsWithNoVerdictAreNamedAndTheRestCounted(t *testing.T) {
	log := otherWrites(3*time.Minute) + elected(3*time.Minute)
	for n := range 12 {
		log += every(2*time.Second, 0, time.Minute, logtest.Event{URI: logtest.LeasePath("b", fmt.Sprint("gone-", n))})
	}
	got := answerTo(t, log)
	assert.Equal(t, "inconclusive", got.Get("outcome").Str)
	assert.Equal(t, 10, strings.Count(got.Get("blind_spots").Raw, "may have been lost"))
	assert.Contains(t, got.Get("blind_spots.10").Str, "2 more")
}
