package incident_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

// startUpAt is a request that a server makes only as it starts.
func startUpAt(at time.Duration) logtest.Event {
	return logtest.Event{Verb: "get", URI: "/apis/scheduling.k8s.io/v1/priorityclasses/system-node-critical", User: "system:apiserver", Start: at}
}

// ownWatchesClose ends n of the server's own watches, a second before Noon.
func ownWatchesClose(n int) string {
	return repeated(n, ms, logtest.Event{Verb: "watch", URI: "/api/v1/pods?watch=true", User: "system:apiserver", Start: -time.Minute, Took: time.Minute - second})
}

func TestHolesInAnAuditLog(t *testing.T) {
	around := func(hole time.Duration, then logtest.Event) []string {
		then.Start += hole
		return logs(busy(-time.Minute, 0) + then.String() + busy(hole, hole+time.Minute))
	}
	left := logtest.Event{URI: configMap, Status: 504, Message: "Timeout: request did not complete within requested timeout"}
	started := startUpAt(0)
	late := left
	late.Start = 10 * second
	closing := func(n int) []string {
		return logs(ownWatchesClose(n) + around(30*second, started)[0])
	}
	scenarios{
		"ten of its own watches close": {closing(10), ""},
		"it serves on after that":      {logs(ownWatchesClose(10) + busy(-time.Minute, 20*second) + startUpAt(50*second).String() + busy(50*second, 2*time.Minute)), "minor server_restart server"},
		"nine close":                   {closing(9), "minor server_restart server"},
		"a hole alone":                 {around(30*second, logtest.Event{URI: configMap}), ""},
		"a client had left":            {around(10*time.Minute, left), "major server_frozen server"},
		"too long for a freeze":        {around(10*time.Minute+ms, left), ""},
		"a client leaves later":        {around(30*second, late), ""},
		"a start-up":                   {around(10*time.Minute, started), "minor server_restart server"},
		"too long for a restart":       {around(10*time.Minute+ms, started), ""},
		"the log begins with a start":  {logs(started.String() + busy(0, time.Minute)), ""},
	}.check(t)
}

func TestAStartWithNoAuditLog(t *testing.T) {
	startedAfter := func(firstLine time.Duration) []string {
		version := strings.Replace(logtest.Line(firstLine, "Version: v1.30.0"), "some.go", "server.go", 1)
		return logs(logtest.Line(0, "external host was not specified") + version)
	}
	scenarios{
		"the lines of one start": {startedAfter(30 * second), ""},
		"it ran before":          {startedAfter(30*second + ms), "major server_restart server"},
	}.check(t)
}

func TestWhatAServerDeniesAsItStartsAgainBelongsToTheRestart(t *testing.T) {
	denied := repeated(6, 10*ms, logtest.Event{Verb: "get", Status: 403, Start: 30 * second})
	crashes := busy(-time.Minute, 0) + startUpAt(10*second).String() + busy(10*second, 17*second) + startUpAt(30*second).String() + busy(30*second, time.Minute)
	found := analyse(crashes + denied)
	require.Len(t, found, 1)
	assert.Equal(t, "server_restart", found[0].Cause.Reason)
	assert.Equal(t, 6, found[0].Requests)
}
