package incident_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		if c.audit != "" {
			c.audit = election + c.audit
		}
		got := strings.Join(logtest.Analyse(unset, logtest.Decode(c.audit), logtest.Decode(c.etcd)).Unwatched, " ")
		assert.Equal(t, c.want == "", got == "", "%s: %s", name, got)
		assert.Contains(t, got, c.want, name)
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
	assert.Empty(t, analysis(servedLine(0, second, "holder/v1", logtest.LeasePath("a", "l"), 200)).Unseen)
}

func TestWhatIsUnwatched(t *testing.T) {
	blocks, none := logtest.Print(logtest.Crowd(1, 0, second)...), logtest.Line(0, "started")
	assert.Empty(t, analysis(blocks).Unwatched)
	assert.Empty(t, analysis(servedLine(0, time.Millisecond, "a", "/api/v1/nodes/n", 200)).Unwatched)
	assert.Contains(t, analysis(blocks, none).Unwatched[0], " server1, ")
	assert.Contains(t, analysis("hello\n").Unwatched[0], "No line has a time")
}
