package incident_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// inAStall judges the requests while two other clients wait too.
func inAStall(t *testing.T, deadlines lease.Deadlines, more string, requests ...logtest.Request) *lease.Gap {
	t.Helper()
	log := more + logtest.Print(slices.Concat(requests, logtest.Crowd(2, 0, 64*second))...)
	found := leases(logtest.Analyse(deadlines, logtest.Decode(log)).Incidents)
	at := slices.IndexFunc(found, func(l *lease.Gap) bool { return l.Lease.Name == "l" })
	require.NotEqual(t, -1, at)
	return found[at]
}

func TestElectionVerdicts(t *testing.T) {
	const ms = time.Millisecond
	for name, tc := range map[string]struct {
		requests []logtest.Request
		want     string
	}{
		"a short wait":             {[]logtest.Request{answered(0, 4999*ms)}, lease.Delayed},
		"half the deadline":        {[]logtest.Request{answered(0, 5*second)}, lease.AtRisk},
		"a long wait":              {[]logtest.Request{answered(0, 30*second)}, lease.AtRisk},
		"one failure":              {[]logtest.Request{gaveUp(0, second)}, lease.AtRisk},
		"a failure, then a wait":   {[]logtest.Request{gaveUp(0, 5*second), answered(7*second, 9*second)}, lease.AtRisk},
		"failures to the deadline": {[]logtest.Request{gaveUp(0, 5*second), gaveUp(8*second, 1500*ms)}, lease.LikelyLost},
		"failures short of it":     {[]logtest.Request{gaveUp(0, 5*second), gaveUp(8*second, 1499*ms)}, lease.AtRisk},
		"a success between":        {[]logtest.Request{gaveUp(0, 5*second), answered(5*second, second), gaveUp(7*second, 5*second)}, lease.AtRisk},
		"room for a success":       {[]logtest.Request{gaveUp(0, 5*second), gaveUp(8001*ms, 5*second)}, lease.AtRisk},
	} {
		assert.Equal(t, tc.want, inAStall(t, unset, "", tc.requests...).Verdict(), name)
	}
	assert.Contains(t, inAStall(t, unset, "", answered(0, 11800*ms)).Why(), "still waiting after 11.8 s")
}

func TestFastSuccessInTheRequestLogEndsAStretch(t *testing.T) {
	log := func(middle int) (log string) {
		for i, status := range []int{429, 429, middle, 429, 429, 429} {
			log += servedLine(time.Duration(2*i)*second, time.Millisecond, "holder/v1", logtest.LeasePath("a", "l"), status)
		}
		return log
	}
	assert.Equal(t, []string{"a/l"}, leasesWith(lease.LikelyLost, analyse(log(429))))
	assert.Empty(t, leasesWith(lease.LikelyLost, analyse(log(200))))
}

func TestEachLeaseHasItsOwnDeadline(t *testing.T) {
	failures := func(timeout time.Duration, ends ...time.Duration) (log string) {
		for _, at := range ends {
			log += timeoutLines(at, "PUT", logtest.LeasePath("a", "l"), "?timeout="+timeout.String())
		}
		return log
	}
	hasty, patient := failures(1500*time.Millisecond, 1500*time.Millisecond, 3*second), failures(20*second, 20*second)
	own := lease.Deadlines{Election: 30 * second, ByLease: map[string]time.Duration{"a/l": 2 * second}}
	for name, tc := range map[string]struct {
		deadlines       lease.Deadlines
		lines           string
		requests        []logtest.Request
		length          time.Duration
		source, verdict string
	}{
		"5/3/1 s":      {unset, hasty, []logtest.Request{gaveUp(0, 1500*time.Millisecond), gaveUp(1500*time.Millisecond, 1500*time.Millisecond)}, 3 * second, "request", lease.LikelyLost},
		"60/40/15 s":   {unset, patient, []logtest.Request{gaveUp(0, 20*second)}, 40 * second, "request", lease.AtRisk},
		"no sign":      {unset, "", []logtest.Request{gaveUp(0, 20*second)}, 10 * second, "default", lease.LikelyLost},
		"set for all":  {lease.Deadlines{Election: 15 * second}, patient, []logtest.Request{gaveUp(0, 20*second)}, 15 * second, "setting", lease.LikelyLost},
		"set for this": {own, patient, []logtest.Request{gaveUp(0, 20*second)}, 2 * second, "setting", lease.LikelyLost},
	} {
		g := inAStall(t, tc.deadlines, tc.lines, tc.requests...)
		assert.Equal(t, []any{tc.length, tc.source, tc.verdict}, []any{g.Deadline.Length, g.Deadline.Source, g.Verdict()}, name)
	}
	assert.Equal(t, []string{"a/l"}, leasesWith(lease.LikelyLost, analyse(hasty)), "without blocks")
	assert.Empty(t, leasesWith(lease.LikelyLost, analyse(patient)), "without blocks")
}

func TestNodeVerdicts(t *testing.T) {
	node := func(version string, failing time.Duration) []logtest.Request {
		return each([]logtest.Request{gaveUp(0, 10*second), gaveUp(10*second, 10*second), gaveUp(20*second, failing-20*second)}, func(r *logtest.Request) {
			r.Path, r.Agent = logtest.LeasePath("kube-node-lease", "l"), "kubelet/"+version
		})
	}
	managerLostAt := func(start time.Duration) logtest.Request {
		r := gaveUp(start, 10*second)
		r.Path = logtest.LeasePath("kube-system", "kube-controller-manager")
		return r
	}
	for name, tc := range map[string]struct {
		deadlines lease.Deadlines
		lines     string
		requests  []logtest.Request
		want      string
	}{
		"39 s from its last renewal":        {unset, "", node("v1.31.0", 29*second), lease.AtRisk},
		"40 s":                              {unset, "", node("v1.31.0", 30*second), lease.LikelyLost},
		"49 s, on 1.32":                     {unset, "", node("v1.32.0", 39*second), lease.AtRisk},
		"50 s, on 1.32":                     {unset, "", node("v1.32.0", 40*second), lease.LikelyLost},
		"49 s, with a server of 1.32":       {unset, logtest.Line(0, "Version: v1.32.1"), node("v1.31.0", 39*second), lease.AtRisk},
		"a deadline that is set":            {lease.Deadlines{Node: 35 * second}, "", node("v1.32.0", 25*second), lease.LikelyLost},
		"the controller manager went first": {unset, "", append(node("v1.31.0", 45*second), managerLostAt(0)), lease.AtRisk},
		"it went after it marked the node":  {unset, "", append(node("v1.31.0", 45*second), managerLostAt(30*second)), lease.LikelyLost},
		"its successor waited a full grace": {unset, "", append(node("v1.31.0", 50*second), managerLostAt(0)), lease.LikelyLost},
	} {
		assert.Equal(t, tc.want, inAStall(t, tc.deadlines, tc.lines, tc.requests...).Verdict(), name)
	}
}

func TestLeaseIsJudgedOnItsOwnHistory(t *testing.T) {
	first, retry := gaveUp(0, 5*second), gaveUp(6*second, 4*second)
	webhookStall := each(logtest.Crowd(3, 7*second, 9*second), func(r *logtest.Request) { r.Webhook = "a.test" })
	for name, logs := range map[string][]string{
		"alone":                     {logtest.Print(first, retry)},
		"across the end of a stall": {logtest.Print(append(logtest.Crowd(3, -3*second, 4*second), first, retry)...)},
		"across the start of one":   {logtest.Print(append(logtest.Crowd(3, 9*second, 4*second), first, retry)...)},
		"beside a webhook's":        {logtest.Print(append(webhookStall, first, retry)...)},
		"once on each of two":       {logtest.Print(first), logtest.Print(retry)},
		"the same, with no blocks":  {postTimeoutLine(5*second, "PUT", first.Path), postTimeoutLine(10*second, "GET", first.Path)},
	} {
		found := analyse(logs...)
		assert.Equal(t, []string{"a/l"}, leasesWith(lease.LikelyLost, found), name)
		assert.Len(t, leases(found), 1, name)
	}
	assert.Empty(t, stalls(analyse(logtest.Print(first, retry))))
}

func TestOneTimeoutLine(t *testing.T) {
	path := logtest.LeasePath("a", "l")
	assert.Empty(t, analyse(timeoutLines(0, "PUT", path, "")), "a client that is stopped causes one")

	var stall string // from 0 s to 20 s
	for at := 5 * second; at <= 20*second; at += 5 * second {
		stall += postTimeoutLine(at, "GET", logtest.LeasePath("b", "one")) + postTimeoutLine(at, "GET", logtest.LeasePath("b", "two"))
	}
	for line, lost := range map[string]bool{
		postTimeoutLine(9*second, "GET", path):              false,
		postTimeoutLine(11*second, "GET", path):             true,
		postTimeoutLine(14*second, "GET", path):             false,
		timeoutLines(14*second, "GET", path, ""):            true,
		timeoutLines(11*second, "GET", path, "?timeout=5s"): false,
	} {
		assert.Equal(t, lost, slices.Contains(leasesWith(lease.LikelyLost, analyse(stall+line)), "a/l"), line)
	}
}
