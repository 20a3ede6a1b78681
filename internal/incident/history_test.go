package incident_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// takeover has a holder that last renews at Noon, and another client that asks from the given time on until it takes the lease.
func takeover(asks, takes time.Duration) string {
	other := logtest.Event{Address: "10.0.0.2", Start: takes}
	waiting := logtest.Event{Address: "10.0.0.2", Start: asks, Verb: "get"}
	return busy(-30*second, 90*second) + repeated(11, 2*second, logtest.Event{Start: -20 * second}) +
		repeated(int((takes-asks)/(2*second)), 2*second, waiting) + repeated(int((90*second-takes)/(2*second))+1, 2*second, other)
}

func TestTakeovers(t *testing.T) {
	const lost = "critical client client lost"
	scenarios{
		"released":                       {logs(takeover(-20*second, 2*second)), ""},
		"ran out":                        {logs(takeover(-20*second, 17*second)), lost},
		"just past its deadline":         {logs(takeover(-20*second, 10*second+ms)), lost},
		"at its deadline":                {logs(takeover(-20*second, 10*second)), ""},
		"taken at the first try":         {logs(takeover(30*second, 30*second)), ""},
		"watched for 9 s":                {logs(takeover(21*second, 30*second)), lost},
		"watched for less":               {logs(takeover(21*second+ms, 30*second)), ""},
		"waited for four deadlines":      {logs(takeover(-20*second, 40*second)), lost},
		"held elsewhere in the meantime": {logs(takeover(-20*second, 40*second+ms)), ""},
		"the holder is just removed":     {logs(busy(-30*second, 90*second) + repeated(11, 2*second, logtest.Event{Start: -20 * second})), ""},
	}.check(t)
}

func TestAHoleInTheInputProvesNoTakeover(t *testing.T) {
	// In the hole, the holder may have gone on renewing and then released the lease.
	around := func(hole time.Duration) string {
		back := 2*second + hole
		return busy(-30*second, 2*second) + busy(back, 90*second) + repeated(11, 2*second, logtest.Event{Start: -20 * second}) +
			repeated(12, 2*second, logtest.Event{Address: "10.0.0.2", Start: -20 * second, Verb: "get"}) +
			repeated(5, 2*second, logtest.Event{Address: "10.0.0.2", Start: back, Verb: "get"}) +
			repeated(30, 2*second, logtest.Event{Address: "10.0.0.2", Start: back + 10*second})
	}
	var deadHook string
	for at := -30 * second; at <= 30*second; at += 2 * second {
		deadHook += logtest.Line(at, `Failed calling webhook, failing open hook.test: failed calling webhook "hook.test": failed to call webhook: connection refused`)
	}
	scenarios{
		"a hole beside a dead webhook":  {logs(around(8*second), deadHook), "minor webhook webhook"},
		"a pause":                       {logs(around(4 * second)), "critical client client lost"},
		"a hole":                        {logs(around(12 * second)), ""},
		"a hole, and the holder's word": {logs(around(12*second), gaveUpAt(12*second)), "critical unknown lost"},
		"another server's log lasts":    {logs(around(12*second), busy(-30*second, 90*second)), "critical unknown lost"},
	}.check(t)
}

func TestAHoleBeforeTheLastRenewalHidesNoTakeover(t *testing.T) {
	scenarios{
		"long before": {logs(busy(-10*time.Minute, -9*time.Minute) + takeover(-20*second, 17*second)), "critical client client lost"},
	}.check(t)
}

// The holder may talk to a server whose log is missing.
func TestWhoIsKnownToBeAStandby(t *testing.T) {
	// reads has quick ones for about 14 s, up to the given time.
	reads := func(from, to time.Duration) string {
		return logtest.Event{Verb: "get", Start: from}.String() + repeated(7, 2*second, logtest.Event{Verb: "get", Start: to - 12*second})
	}
	renewal := func(address string, at time.Duration) string {
		return logtest.Event{Address: address, Start: at}.String()
	}
	failing := repeated(3, 5*second, logtest.Event{Verb: "get", Took: 5 * second, Status: 504})
	for name, c := range map[string]struct {
		before    string
		isStandby bool
	}{
		"only read it for 14 s":           {reads(-14*second, 0), true},
		"only read it for less":           {reads(-14*second+ms, 0), false},
		"only read it 900 s before":       {reads(-900*second, -886*second), true},
		"only read it sooner":             {reads(-900*second-ms, -886*second-ms), false},
		"only reads it later":             {reads(16*second, 30*second), false},
		"in a log of slow requests alone": {repeated(15, 2*second, logtest.Event{Verb: "get", Start: -30 * second, Took: second}), false},
		"read and renewed it":             {reads(-14*second, 0) + renewal("10.0.0.1", -2*second), false},
		"another renewed it 900 s before": {renewal("10.0.0.2", -900*second), true},
		"another renewed it sooner":       {renewal("10.0.0.2", -900*second-ms), false},
		"another renews it only later":    {renewal("10.0.0.2", time.Minute), false},
	} {
		found := analyse(c.before + failing)
		assert.Equal(t, c.isStandby, len(leases(found)) == 0, name)
		assert.Equal(t, c.isStandby, len(leasesWith(lease.LikelyLost, found)) == 0, name)
	}
}

// regained has a holder that last renews at Noon, then only reads its lease, and renews again from the given time on.
func regained(at time.Duration) string {
	return busy(-30*second, 40*second) + repeated(11, 2*second, logtest.Event{Start: -20 * second}) +
		repeated(10, 2*second, logtest.Event{Verb: "get", Start: second}) + repeated(11, 2*second, logtest.Event{Start: at})
}

// After a longer wait, another may have held the lease through a server whose log is missing.
func TestAHolderThatWaitsForItsOwnLease(t *testing.T) {
	scenarios{
		"for two deadlines": {logs(regained(20 * second)), "critical unknown likely_lost"},
		"for longer":        {logs(regained(21*second + ms)), ""},
	}.check(t)
}
