package incident_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestUnwatchedTime(t *testing.T) {
	const beyond, hole = "the other logs go beyond", "Is a rotated file missing?"
	election := logtest.Event{Verb: "get"}.String() + logtest.Event{}.String()
	watched := busy(0, time.Minute)
	for name, c := range map[string]struct{ audit, etcd, want string }{
		"a minute sooner":    {watched, etcdLine(-time.Minute, "ready", ""), ""},
		"sooner still":       {watched, etcdLine(-time.Minute-ms, "ready", ""), beyond},
		"a minute later":     {watched, etcdLine(2*time.Minute, "ready", ""), ""},
		"later still":        {watched, etcdLine(2*time.Minute+ms, "ready", ""), beyond},
		"a hole of a minute": {watched + busy(2*time.Minute, 3*time.Minute), "", hole},
		"a shorter hole":     {watched + busy(2*time.Minute-ms, 3*time.Minute), "", ""},
		"busy for 10 s":      {busy(0, 10*second) + busy(2*time.Minute, 3*time.Minute), "", hole},
		"a quiet server":     {busy(0, 9*second) + busy(2*time.Minute, 3*time.Minute), "", ""},
		"only etcd":          {"", etcdLine(0, "ready", ""), "No log of kube-apiserver"},
		"nothing":            {"", "", "No line has a time"},
	} {
		a := incident.NewAnalyzer(incident.Options{})
		if c.audit != "" {
			logtest.Decode(election+c.audit).Feed(a, time.Time{})
		}
		logtest.Decode(c.etcd).Feed(a, time.Time{})
		a.Flush()
		got := strings.Join(a.Unwatched(), " ")
		assert.Equal(t, c.want == "", got == "", "%s: %s", name, got)
		assert.Contains(t, got, c.want, name)
	}
}

func TestWhatCameBeforeIsToldForFiveMinutes(t *testing.T) {
	for ago, want := range map[time.Duration]int{2*second - ms: 0, 2 * second: 1, 5 * time.Minute: 1, 5*time.Minute + ms: 0} {
		found := analyse(etcdErrors(5, second, "too many requests"), etcdLine(-ago, "received signal; shutting down", ""))
		require.Len(t, found, 1)
		assert.Len(t, found[0].Before, want, ago)
	}
}

func TestAClaimCitesFiveLinesFromFirstToLast(t *testing.T) {
	found := analyse(etcdErrors(9, second, "too many requests"))
	require.Len(t, found, 1)
	var cited []time.Duration
	for _, line := range found[0].Evidence[0].Lines {
		cited = append(cited, line.Time.Sub(logtest.Noon))
	}
	assert.Equal(t, []time.Duration{0, 2 * second, 4 * second, 6 * second, 8 * second}, cited)
}

func TestARequestLogHasNoPolicyToBlame(t *testing.T) {
	w := newWatched()
	logtest.Decode(servedLine(0, second, "holder/v1", logtest.LeasePath("a", "l"), 200)).Feed(w.Analyzer, time.Time{})
	w.Flush()
	assert.Empty(t, w.Unseen())
}
