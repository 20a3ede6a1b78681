package electors

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

const second = time.Second

var allSettings = []settings{
	{5 * second, 3 * second, second},
	{15 * second, 10 * second, 2 * second},
	{15 * second, 10 * second, 5 * second},
	{30 * second, 15 * second, 7500 * time.Millisecond},
	{30 * second, 20 * second, 2 * second},
	{35 * second, 30 * second, 5 * second},
	{60 * second, 40 * second, 15 * second},
	{137 * second, 107 * second, 26 * second},
}

// faults returns the runs of one elector.
func faults(r run) (runs []run) {
	for _, r.phase = range []float64{0.1, 0.9} {
		for _, r.fault = range []string{killed, released} {
			r.length = 0
			runs = append(runs, r)
		}
		for _, r.fault = range []string{stall, full, cut} {
			for _, r.length = range []float64{0.3, 0.7, 1.1, 1.6, 3} {
				runs = append(runs, r)
			}
		}
	}
	return runs
}

func allRuns() (runs []run) {
	for _, s := range allSettings {
		for _, successor := range []string{standby, restart, sameName} {
			runs = append(runs, faults(run{settings: s, successor: successor, sendsTimeout: true})...)
			runs = append(runs, faults(run{settings: s, successor: successor})...)
		}
	}
	return runs
}

// answer is what the analysis says of a log.
type answer struct {
	isClear          bool
	verdicts, advice []string
}

func analyse(log string) answer {
	found := logtest.Analyse(lease.Deadlines{}, logtest.Decode(log))
	said := answer{isClear: len(found.Incidents)+len(found.Doubts)+len(found.Unwatched) == 0}
	for _, i := range found.Incidents {
		said.advice = append(said.advice, i.Advice...)
		for _, g := range i.Leases {
			said.verdicts = append(said.verdicts, g.Verdict())
		}
	}
	return said
}

func (a answer) saysLost() bool {
	return slices.Contains(a.verdicts, lease.Lost) || slices.Contains(a.verdicts, lease.LikelyLost)
}

// showsDeadline reports whether its requests give its deadline, or it has the default one.
func (r run) showsDeadline() bool {
	return r.sendsTimeout || r.deadline == lease.DefaultElectionDeadline
}

// passesForAnother reports quick failures under a long deadline that nothing shows. A holder that restarts under its own name leaves the same log.
func (r run) passesForAnother() bool {
	return r.fault == full && !r.showsDeadline() && r.deadline > lease.DefaultElectionDeadline && r.retry <= lease.DefaultElectionDeadline
}

// mayPassUnseen reports the losses that docs/testing.md lists as such.
func (r run) mayPassUnseen() bool {
	const mostJitter = 2.2
	isHasty := !r.sendsTimeout && r.deadline < lease.DefaultElectionDeadline
	isBackSoon := r.successor == sameName || r.successor == restart && r.fault == killed && r.deadline > lease.DefaultElectionDeadline
	asksSeldom := times(r.retry, mostJitter) > r.deadline
	return isHasty || (r.fault == cut || r.fault == killed) && (isBackSoon || asksSeldom)
}

func TestVerdictsOnRealElectors(t *testing.T) {
	runs := allRuns()
	var lost, found, falseAlarms int
	for _, r := range runs {
		log, isLost := r.play(t)
		said := analyse(log)
		if isLost {
			checkLost(t, r, said)
			lost++
		} else {
			checkKept(t, r, said)
		}
		switch {
		case said.saysLost() && isLost:
			found++
		case said.saysLost():
			falseAlarms++
		}
	}
	t.Logf("%d runs, %d losses, %d of them found, %d false alarms", len(runs), lost, found, falseAlarms)
	assert.GreaterOrEqual(t, found, 690)
}

func checkKept(t *testing.T, r run, said answer) {
	t.Helper()
	assert.NotContains(t, said.verdicts, lease.Lost, r)
	assert.False(t, said.saysLost() && !r.passesForAnother(), "a false alarm: %v", r)
	if r.fault == released {
		assert.True(t, said.isClear, "a release is no fault: %v", r)
	}
}

func checkLost(t *testing.T, r run, said answer) {
	t.Helper()
	if r.mayPassUnseen() {
		return
	}
	assert.False(t, said.isClear, "a loss is called healthy: %v", r)
	if r.showsDeadline() && (r.successor == standby || r.fault == stall) {
		assert.True(t, said.saysLost(), "a missed loss: %v", r)
	}
}
