package incident_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// renewedUntilNoon has the holder's renewals for so long before.
func renewedUntilNoon(length time.Duration) string {
	return logtest.Event{Start: -length}.String() + repeated(5, 2*second, logtest.Event{Start: -8 * second})
}

func TestAHolderMayHaveRenewedAllThroughAHole(t *testing.T) {
	// The holder fails for 8 s, which by itself costs no lease, and then renews.
	failsAt := func(at time.Duration) string {
		return repeated(2, 4*second, logtest.Event{Start: at, Took: 4 * second, Status: 500}) + repeated(5, 2*second, logtest.Event{Start: at + 8*second})
	}
	renewed := renewedUntilNoon(10 * second)
	for name, c := range map[string]struct {
		logs   []string
		isLost bool
	}{
		"a hole of 10 s":             {logs(renewed + failsAt(10*second)), false},
		"another server's log lasts": {logs(renewed+failsAt(10*second), busy(-10*second, time.Minute)), false},
		"a shorter hole":             {logs(renewed + failsAt(10*second-ms)), true},
		"a log that was not busy":    {logs(renewedUntilNoon(10*second-ms) + failsAt(10*second)), true},
	} {
		assert.Equal(t, c.isLost, len(leasesWith(lease.LikelyLost, analyse(c.logs...))) > 0, name)
	}
}

func TestWhenALeaseWasLostBesideAHole(t *testing.T) {
	takenAt := func(at time.Duration) string {
		return repeated(7, 2*second, logtest.Event{Address: "10.0.0.2", Verb: "get", Start: at - 14*second}) +
			repeated(5, 2*second, logtest.Event{Address: "10.0.0.2", Start: at})
	}
	ownLog := func(falls, back time.Duration) string {
		return renewedUntilNoon(10*second) + busy(0, falls) + busy(back, back+time.Minute)
	}
	otherLog := busy(-10*second, 3*time.Minute)
	stall := logtest.Event{URI: configMap, Agent: "a", Took: 20 * second}.String() + logtest.Event{URI: configMap, Agent: "b", Took: 20 * second}.String()
	for name, c := range map[string]struct {
		logs []string
		// since is when the lease counts as last renewed.
		since time.Duration
	}{
		"a hole within the deadline":  {logs(ownLog(13*second, time.Minute), gaveUpAt(72*second)), time.Minute},
		"a hole after it":             {logs(ownLog(14*second, time.Minute), gaveUpAt(72*second)), 0},
		"two holes":                   {logs(renewedUntilNoon(10*second)+busy(20*second, 30*second)+busy(time.Minute, 2*time.Minute), gaveUpAt(72*second)), time.Minute},
		"a stall fills the hole":      {logs(ownLog(0, 20*second)+stall, gaveUpAt(12*second)), 0},
		"taken over on the same soon": {logs(ownLog(0, 20*second)+takenAt(40*second), gaveUpAt(32*second)), 20 * second},
		"taken over on another soon":  {logs(ownLog(0, 20*second), otherLog+takenAt(40*second)), 0},
		"taken over on another later": {logs(ownLog(0, 20*second), otherLog+takenAt(40*second+ms), gaveUpAt(32*second)), 20 * second},
	} {
		var since []time.Duration
		for _, l := range leases(analyse(c.logs...)) {
			since = append(since, l.Start.Sub(logtest.Noon))
		}
		assert.Equal(t, []time.Duration{c.since}, since, name)
	}
}

// In the hole it may have released the lease.
func TestAHolderIsNotMissedAfterAHole(t *testing.T) {
	returns := repeated(5, 2*second, logtest.Event{Start: 80 * second})
	scenarios{
		"no hole": {logs(renewedUntilNoon(10*second) + busy(0, 90*second) + returns), "minor client client"},
		"a hole":  {logs(renewedUntilNoon(10*second) + busy(time.Minute, 90*second) + returns), ""},
	}.check(t)
}
