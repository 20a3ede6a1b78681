package incident_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestAnImpersonatedUserIsNamed(t *testing.T) {
	impersonated := strings.ReplaceAll(flood(), `"sourceIPs"`, `"impersonatedUser":{"username":"tenant-admin"},"sourceIPs"`)
	found := analyse(busy(-time.Minute, time.Minute) + impersonated)
	require.Len(t, found, 1)
	assert.Equal(t, "overload (tenant-admin)", found[0].Label())
}

func TestReplicasWithOneAddressAreToldApart(t *testing.T) {
	holder := func(address string) string {
		return busy(-time.Minute, time.Minute) + throughout(logtest.Event{Address: address}, 2*second, -time.Minute, 0)
	}
	standby := func(address string) string {
		return throughout(logtest.Event{Verb: "get", Address: address}, 2*second, -59*second, 17*second) + throughout(logtest.Event{Address: address}, 2*second, 17*second, time.Minute)
	}
	const lost, balancer = "critical client client lost", "10.0.0.100"
	scenarios{
		"each beside its server":            {logs(holder("127.0.0.1"), busy(-time.Minute, time.Minute)+standby("127.0.0.1")), lost},
		"behind a balancer, on two servers": {logs(holder(balancer), busy(-time.Minute, time.Minute)+standby(balancer)), lost},
		"behind a balancer, on one":         {logs(inOrder(holder(balancer) + standby(balancer))), lost},
	}.check(t)
}

// inOrder sorts audit events as their server would have written them.
func inOrder(log string) string {
	ended := func(line string) string { return gjson.Get(line, "stageTimestamp").Str }
	return strings.Join(slices.SortedStableFunc(strings.Lines(log), func(a, b string) int { return strings.Compare(ended(a), ended(b)) }), "")
}

func TestAStandbyIsNotLostBesideTheLogOfAHolderThatKeptItsLease(t *testing.T) {
	var reads string
	for _, at := range []time.Duration{5 * second, 10 * second, 15 * second} {
		reads += timeoutLines(at, "GET", logtest.LeasePath("a", "l"), "?timeout=5s")
	}
	leads := logtest.Line(-time.Minute, "successfully acquired lease a/l") + logtest.Line(time.Minute, "still at work")
	assert.NotEmpty(t, causeOfLoss(reads))
	assert.Empty(t, causeOfLoss(reads, leads))
}

func TestAWatchCacheThatFillsIsNoOverload(t *testing.T) {
	cold := func(length time.Duration) []string {
		list := logtest.Event{Verb: "list", URI: "/api/v1/pods", Status: 429, Message: "storage is (re)initializing"}
		return logs(busy(-time.Minute, time.Minute) + throughout(list, second, 0, length))
	}
	scenarios{"for 30 s": {cold(30 * second), ""}, "for longer": {cold(31 * second), "major unknown"}}.check(t)
}
