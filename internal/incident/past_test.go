package incident_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// withCuts feeds the logs, and cuts at each step until nothing is left.
func (r replay) withCuts(t *testing.T, step time.Duration) []*incident.Incident {
	t.Helper()
	w, seconds := newWatched(), slices.Sorted(maps.Keys(r))
	end := time.Unix(seconds[len(seconds)-1], 0).Add(32*time.Minute + step)
	for now := time.Unix(seconds[0], 0); now.Before(end); now = now.Add(second) {
		if now.Unix()%int64(step/second) == 0 {
			w.HasAllBefore(now)
			w.SettlePast(now)
		}
		for _, piece := range r[now.Unix()] {
			piece.Feed(w.Analyzer, now)
		}
	}
	_, held := w.Load()
	assert.Zero(t, held)
	return w.found
}

// allThatIsSaid has a line for each incident, in order of time.
func allThatIsSaid(incidents []*incident.Incident) (lines []string) {
	for _, i := range incidents {
		lines = append(lines, fmt.Sprintln(describe([]*incident.Incident{i}), i.Severity, i.Claims(), i.Advice))
	}
	slices.Sort(lines)
	return lines
}

func TestNoCutChangesWhatIsSaidOfARecording(t *testing.T) {
	for _, recording := range recordings {
		for _, witness := range []string{"*", "audit"} {
			logs := replayOf(t, recording, witness)
			want := allThatIsSaid(logs.run(func(*watched, time.Time) {}).found)
			assert.Equal(t, want, allThatIsSaid(logs.withCuts(t, 23*second)), "%s, %s", recording, witness)
		}
	}
}

func TestNoCutChangesWhatLongSpansOfTimeShow(t *testing.T) {
	const minute = time.Minute
	nodeRenews := func(from time.Duration, n int) string {
		return repeated(n, 2*second, logtest.Event{URI: logtest.LeasePath("kube-node-lease", "n"), Start: from})
	}
	refused := func(from time.Duration, n int) string {
		return repeated(n, 2*second, logtest.Event{URI: configMap, Start: from, Status: 500, Message: "etcdserver: request timed out"})
	}
	hung := logtest.Event{Took: 5 * second, Status: 500, Message: `Internal error occurred: failed calling webhook "hook.test": context deadline exceeded`}
	// The lease's second request is in the webhook's incident, and in the stall of the reads.
	sharing := hung.String() + logtest.Event{Start: 5 * second, Took: 7 * second, Status: 504}.String()
	for _, agent := range []string{"a", "b", "c"} {
		sharing += logtest.Event{Verb: "get", URI: configMap, Agent: agent, Start: 5 * second, Took: 7 * second}.String()
	}
	hung.URI = configMap
	for name, c := range map[string]struct {
		log       string
		incidents int
	}{
		"a slow restart in order":           {busy(-minute, 0) + ownWatchesClose(10) + startUpAt(10*minute).String() + busy(10*minute, 11*minute), 0},
		"a node that comes back":            {busy(-minute, 25*minute) + nodeRenews(-minute, 31) + nodeRenews(24*minute, 30), 1},
		"a long incident after a short one": {refused(-3*minute, 10) + refused(0, 600), 2},
		"two incidents with one request":    {sharing + repeated(60, 3*second, hung), 2},
	} {
		logs := replay{}
		logs.add(logtest.Decode(c.log), "cp-1", "audit")
		want := allThatIsSaid(logs.run(func(*watched, time.Time) {}).found)
		require.Len(t, want, c.incidents, name)
		for _, step := range []time.Duration{23 * second, 20 * minute} {
			assert.Equal(t, want, allThatIsSaid(logs.withCuts(t, step)), "%s, every %v", name, step)
		}
	}
}

func TestACutInAnotherLogHidesNoGap(t *testing.T) {
	// The holder's last renewal lies far enough back in this log to be judged, but the takeover does not.
	own := takeover(-20*second, 17*second) + repeated(406, 2*second, logtest.Event{Address: "10.0.0.2", Start: 90 * second})
	other := logtest.Event{URI: configMap, Start: 20 * time.Minute, Took: second}.String() + busy(40*time.Minute, 41*time.Minute)
	for _, comesLate := range []bool{false, true} {
		w := newWatched()
		feedOwn := func() { onServer("a", logtest.Decode(own)).Feed(w.Analyzer, time.Time{}) }
		if !comesLate {
			feedOwn()
		}
		onServer("b", logtest.Decode(other)).Feed(w.Analyzer, time.Time{})
		w.SettlePast(logtest.Noon.Add(41 * time.Minute))
		require.Empty(t, w.found)
		if comesLate {
			feedOwn()
		}
		w.Flush()
		require.Len(t, w.found, 1, "late: %v", comesLate)
		assert.Equal(t, incident.Critical, w.found[0].Severity)
	}
}
