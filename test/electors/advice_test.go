package electors

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var advisedFlags = regexp.MustCompile(`--leader-elect-renew-deadline=(\w+) --leader-elect-lease-duration=(\w+)`)

// advisedFor returns the settings that a user has who sets the flags that are advised, if any are.
func advisedFor(t *testing.T, r run, said answer) (advised settings, ok bool) {
	t.Helper()
	flags := advisedFlags.FindStringSubmatch(strings.Join(said.advice, " "))
	if flags == nil {
		return settings{}, false
	}
	deadline, err := time.ParseDuration(flags[1])
	require.NoError(t, err)
	duration, err := time.ParseDuration(flags[2])
	require.NoError(t, err)
	return settings{duration, deadline, r.retry}, true
}

func TestAnElectorWithTheAdvisedFlagsKeepsItsLease(t *testing.T) {
	checked := map[string]int{}
	for _, r := range withStickyStalls(allRuns()) {
		log, isLost := r.play(t)
		advised, isAdvised := advisedFor(t, r, analyse(log))
		if !isLost || !isAdvised {
			continue
		}
		checked[r.fault]++
		r.advised = advised
		_, isLost = r.play(t)
		assert.False(t, isLost, "%v, with %v", r, advised)
	}
	t.Log(checked)
	for _, fault := range []string{stall, sticky, full} {
		assert.Greater(t, checked[fault], 40, fault)
	}
	assert.Len(t, checked, 3, "no deadline helps a holder that is killed or cut off")
}

func withStickyStalls(runs []run) []run {
	for _, r := range runs {
		if r.fault == stall {
			r.fault = sticky
			runs = append(runs, r)
		}
	}
	return runs
}
