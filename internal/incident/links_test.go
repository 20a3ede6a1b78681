package incident_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestWhatIsOneFault(t *testing.T) {
	errors := etcdErrors(5, second, "too many requests")
	const disk, lone = "major etcd_slow_disk etcd_member", "minor etcd_slow_disk etcd_member"
	scenarios{
		"errors on two servers":     {logs(errors, errors), "major storage"},
		"errors 10 s after a fault": {logs(slowSyncAt(-12*second), errors), disk},
		"errors later":              {logs(slowSyncAt(-12*second-ms), errors), lone + "; major storage"},
		"a fault 2 s after errors":  {logs(errors, slowSyncAt(6*second)), disk},
		"a fault later":             {logs(errors, slowSyncAt(6*second+ms)), "major storage; " + lone},
	}.check(t)
}

// flood lasts from Noon for 20 s.
func flood() string {
	return repeated(100, 180*ms, logtest.Event{Verb: "list", URI: "/api/v1/pods", User: "greedy", Took: 2 * second})
}

func TestWhatCameFirstIsTheCause(t *testing.T) {
	served, killed := busy(-time.Minute, time.Minute)+flood(), busy(-time.Minute, 20*second)+flood()+startUpAt(40*second).String()+busy(40*second, time.Minute)
	scenarios{
		"a flood slows etcd":         {logs(served, slowSyncAt(8*second)), "minor overload client"},
		"a flood kills its server":   {logs(killed), "minor overload client"},
		"the sync was long before":   {logs(served, slowSyncAt(-30*second)), "minor etcd_slow_disk etcd_member; minor overload client"},
		"no flood of reads fills it": {logs(served, etcdLine(8*second, "alarm raised", `,"alarm":"NOSPACE"`)), "minor overload client; major etcd_no_space"},
	}.check(t)
}

func TestTwoFaultsAtOnceNameEachOther(t *testing.T) {
	found := analyse(busy(-time.Minute, time.Minute) + flood() + webhookDown(configMap, second, 5*second, 15*second))
	require.Len(t, found, 2)
	assert.Equal(t, []explain.ID{found[1].ID}, found[0].Overlaps)
	assert.Equal(t, []explain.ID{found[0].ID}, found[1].Overlaps)
}

func TestBurstsOfOneRootAreOneIncident(t *testing.T) {
	const disk = "minor etcd_slow_disk etcd_member"
	syncs := func(apart time.Duration) (log string) {
		for n := range time.Duration(8) {
			log += slowSyncAt(n * (apart + 2*second))
		}
		return log
	}
	between := webhookDown(configMap, second, 30*second, 40*second)
	scenarios{
		"two minutes apart":       {logs(syncs(2 * time.Minute)), disk},
		"further":                 {logs(syncs(2*time.Minute + second)), strings.Repeat(disk+"; ", 7) + disk},
		"with a fault in between": {logs(slowSyncAt(0)+slowSyncAt(time.Minute), between), disk + "; major webhook webhook; " + disk},
	}.check(t)
}

func TestFiveMinutesWithoutAQuorumOutrankAShortStallThatCostALease(t *testing.T) {
	stall := logtest.Print(append(logtest.Crowd(3, -time.Hour, 11*second), gaveUp(-time.Hour, 11*second))...)
	found := analyse(stall + etcdErrors(61, 5*second, "no leader"))
	require.Len(t, found, 2)
	require.Len(t, found[0].Lost(), 1)
	assert.Positive(t, explain.WorstFirst(found[0].Gravity(), found[1].Gravity()))
}
