package incident_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestAGapHasAVerdictOrIsABlindSpot(t *testing.T) {
	const longWait = "taken after a longer wait than its deadline explains"
	firstRead := logtest.Event{Address: "10.0.0.2", Verb: "get", Start: time.Minute}.String()
	held := repeated(11, 2*second, logtest.Event{Start: -20 * second})
	for name, c := range map[string]struct{ log, want string }{
		"a standby, in time":         {takeover(-20*second, 40*second), ""},
		"a standby, later":           {takeover(-20*second, 40*second+ms), longWait},
		"at its first try":           {firstRead + takeover(time.Minute, time.Minute), ""},
		"with no read that says so":  {takeover(time.Minute, time.Minute), "lacks the reads"},
		"the holder, in time":        {regained(20 * second), ""},
		"the holder, later":          {regained(21*second + ms), longWait},
		"and it says that it is out": {regained(21*second+ms) + gaveUpAt(12*second), ""},
		"no one renews it again":     {busy(-30*second, 90*second) + held, "No one renewed it again"},
		"it wrote out of step, last": {busy(-30*second, 90*second) + held + logtest.Event{Start: second}.String(), ""},
		"one renewal had been late":  {busy(-30*second, 90*second) + repeated(8, 2*second, logtest.Event{Start: -20 * second}) + repeated(2, 2*second, logtest.Event{Start: -2 * second}), "No one renewed it again"},
		"the log ends soon after":    {busy(-30*second, 5*second) + held, ""},
	} {
		got := analysis(c.log).Doubts
		if c.want == "" {
			assert.Empty(t, got, name)
			continue
		}
		assert.Len(t, got, 1, name)
		assert.Contains(t, strings.Join(got, ""), "a/l may have been lost: the logs show no renewal from 2026-04-07 12:00:00 to ", name)
		assert.Contains(t, strings.Join(got, ""), c.want, name)
	}
}

func TestAGapIsToldOnceLive(t *testing.T) {
	w := newWatched()
	w.feed(logtest.Decode(takeover(-20*second, 50*second)))
	w.wait(30 * time.Minute)
	assert.Len(t, w.gaps, 1)
	w.Finish()
	assert.Len(t, w.gaps, 1)
}
