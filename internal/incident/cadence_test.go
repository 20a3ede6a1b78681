package incident_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// renewsEvery has so many pauses between renewals, the last of which is at Noon.
func renewsEvery(apart time.Duration, pauses int) string {
	return repeated(pauses+1, apart, logtest.Event{Start: -time.Duration(pauses) * apart})
}

func TestAHolderThatRenewsSeldomHasALongerDeadline(t *testing.T) {
	irregular := func(n int) (log string) {
		for i := range time.Duration(n) {
			log += logtest.Event{Start: -time.Minute - i*i*11*second - i*11*second}.String()
		}
		return log
	}
	for name, c := range map[string]struct {
		deadlines      lease.Deadlines
		renewals, want string
	}{
		"every 10 s":          {unset, renewsEvery(10*second, 3), "likely_lost 10s default"},
		"every 11 s":          {unset, renewsEvery(11*second, 3), "at_risk 44s default"},
		"a little late":       {unset, renewsEvery(11*second+40*ms, 3), "at_risk 44s default"},
		"twice":               {unset, renewsEvery(11*second, 2), "likely_lost 10s default"},
		"half of the time":    {unset, irregular(2) + renewsEvery(11*second, 3), "at_risk 44s default"},
		"less often":          {unset, irregular(3) + renewsEvery(11*second, 3), "likely_lost 10s default"},
		"in bursts":           {unset, renewsEvery(12*second, 4) + repeated(5, 12*second, logtest.Event{Start: -49 * second}), "likely_lost 10s default"},
		"with a time-out":     {unset, sending("6s", renewsEvery(13*second, 3)), "likely_lost 12s request"},
		"with a set deadline": {lease.Deadlines{Election: 12 * second}, renewsEvery(13*second, 3), "likely_lost 12s setting"},
	} {
		found := logtest.Analyse(c.deadlines, logtest.Decode(c.renewals+failsAtNoon)).Incidents
		assert.Equal(t, []string{c.want}, verdictsAtNoon(found), name)
	}
}

func TestANodeThatRenewsSeldomKeepsItsDeadline(t *testing.T) {
	log := strings.ReplaceAll(renewsEvery(30*second, 3)+failsAtNoon, "/namespaces/a/", "/namespaces/kube-node-lease/")
	assert.Equal(t, []string{"at_risk 40s default"}, verdictsAtNoon(analyse(log)))
}

func TestHoldersThatRenewSeldom(t *testing.T) {
	served := busy(-3*time.Minute, 10*time.Minute)
	standby := func(from, takes time.Duration) string {
		waits := throughout(logtest.Event{Address: "10.0.0.2", Verb: "get"}, 20*second, from, takes-second)
		return waits + throughout(logtest.Event{Address: "10.0.0.2"}, 15*second, takes, 10*time.Minute)
	}
	acquires := logtest.Event{Start: -3 * ms}.String()
	scenarios{
		"it has just taken the lease": {logs(served + acquires + repeated(2, 15*second, logtest.Event{})), ""},
		"released":                    {logs(served + renewsEvery(15*second, 8) + standby(-50*second, 30*second)), ""},
		"ran out":                     {logs(served + renewsEvery(15*second, 8) + standby(-50*second, 90*second)), "critical client client lost"},
		"held elsewhere":              {logs(served + renewsEvery(15*second, 8) + standby(-50*second, 250*second)), ""},
	}.check(t)
}

func TestAHolderThatWaitsOutOneRequestHasNotGivenUp(t *testing.T) {
	// A stall lasts from Noon for 20 s. Each event waits to its end.
	stalled := func(renewal logtest.Event, events ...logtest.Event) string {
		log := renewsEvery(2*second, 10) + repeated(5, 2*second, renewal) + logtest.Print(logtest.Crowd(3, 0, 20*second)...)
		for _, e := range events {
			e.Took = 20*second - e.Start
			log += e.String()
		}
		return log
	}
	at := func(start time.Duration) logtest.Event { return logtest.Event{Start: start} }
	read, late := logtest.Event{Start: 2 * second, Verb: "get"}, logtest.Event{Start: 10*second + ms, Verb: "get"}
	othersRead, otherLease := read, read
	othersRead.Address, otherLease.URI = "10.0.0.2", logtest.LeasePath("a", "other")
	for name, c := range map[string]struct {
		log    string
		isLost bool
	}{
		"its write is answered":       {stalled(at(22*second), at(2*second)), false},
		"its read, and it writes":     {stalled(at(21*second), read), false},
		"its read, and it waits":      {stalled(at(21*second+ms), read), true},
		"its read, and another does":  {stalled(logtest.Event{Start: 21 * second, Address: "10.0.0.2"}, read), true},
		"it asked after its deadline": {stalled(at(20*second), late), true},
		"another asked in time":       {stalled(at(20*second), late, othersRead), true},
		"it asked for another lease":  {stalled(at(20*second), late, otherLease), true},
	} {
		assert.Equal(t, c.isLost, slices.Contains(leasesWith(lease.LikelyLost, analyse(c.log)), "a/l"), name)
	}

	timedOut := busy(0, 30*second) + logtest.Event{Start: 10 * second, Took: 5 * second, Status: 504}.String()
	assert.Equal(t, []string{"a/l"}, leasesWith(lease.LikelyLost, analyse(renewsEvery(2*second, 10)+timedOut+repeated(5, 2*second, at(15*second)))), "it gave up")

	node := strings.ReplaceAll(renewsEvery(10*second, 3)+logtest.Event{Start: 20 * second, Took: 25 * second}.String(), "/namespaces/a/", "/namespaces/kube-node-lease/")
	assert.Equal(t, []string{"kube-node-lease/l"}, leasesWith(lease.LikelyLost, analyse(node)), "no one waits for a node")
}

func TestAGapJustPastTheDeadlineTakesAStandbyThatWaited(t *testing.T) {
	failing := busy(-30*second, 60*second) + renewsEvery(2*second, 10) + logtest.Event{Start: 2 * second, Took: 6 * second, Status: 504}.String()
	for name, address := range map[string]string{"the holder goes on": "10.0.0.1", "another's first try": "10.0.0.2"} {
		log := failing + repeated(25, 2*second, logtest.Event{Start: 12 * second, Address: address})
		assert.Equal(t, []string{"at_risk 10s default"}, verdictsAtNoon(analyse(log)), name)
	}
}
