package incident_test

import (
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// read says that a file of a server has been read over a time, which counts from Noon.
func read(a *incident.Analyzer, server, file string, from, to time.Duration, now time.Time) {
	a.Add(&incident.Evidence{
		Source: incident.Source{ID: server, Program: "kube-apiserver"}, File: file, Records: 1,
		Logged: incident.Period{Start: logtest.Noon.Add(from), End: logtest.Noon.Add(to)},
	}, now)
}

// catchUp feeds the first logs at once, and the others at so many seconds of their time in each second.
func catchUp(first, others replay, speed int64, a *incident.Analyzer) {
	now := logtest.Noon
	for _, unix := range slices.Sorted(maps.Keys(first)) {
		for _, piece := range first[unix] {
			piece.Feed(a, now)
		}
	}
	seconds := slices.Sorted(maps.Keys(others))
	for unix := seconds[0]; unix <= seconds[len(seconds)-1]; unix++ {
		for _, piece := range others[unix] {
			piece.Feed(a, now)
		}
		if unix%speed == 0 {
			now = now.Add(second)
			a.Settle(now, liveWait)
		}
	}
	a.Flush()
}

func TestSmallLogsWaitForTheAuditLogToCatchUp(t *testing.T) {
	for _, recording := range recordings {
		want := outlines(replayOf(t, recording, "*").run(func(*watched, time.Time) {}).found)
		w := newWatched()
		catchUp(replayOf(t, recording, "[^a]*"), replayOf(t, recording, "audit"), 5, w.Analyzer)
		assert.Equal(t, want, outlines(w.found), recording)
		assert.Empty(t, w.bounds, recording)
	}
}

// reportedAfter returns how long an incident that ends 10 s after Noon waits. other is called each second, to feed another file.
func (w *watched) reportedAfter(other func(passed time.Duration, now time.Time)) (passed time.Duration) {
	w.add("a", 0, "l")
	for ; len(w.found) == 0; passed += second {
		now := logtest.Noon.Add(10*second + passed)
		other(passed, now)
		w.Settle(now, liveWait)
	}
	return passed - second
}

func TestHowLongAnIncidentWaitsForAnotherFile(t *testing.T) {
	const day = 24 * time.Hour
	for name, c := range map[string]struct {
		// The file is read from start on, a step in each second, and no more after end.
		start, step, end time.Duration
		want             time.Duration
		bounds           []string
	}{
		"only behind, as in another zone": {start: -time.Hour, step: second, end: day, want: liveWait},
		"until it is 20 s past":           {start: -10 * time.Minute, step: 10 * second, end: day, want: 62 * second},
		"that is past it already":         {start: time.Minute, step: time.Minute, end: day, want: liveWait},
		"20 s after it ends":              {start: -time.Hour, step: time.Minute, end: -49 * time.Minute, want: 30 * second},
		"that gains 10 s in under 20":     {start: -time.Minute, step: 1600 * ms, end: day, want: 56 * second},
		"that gains less":                 {start: -time.Minute, step: 1400 * ms, end: day, want: liveWait},
		"five minutes at most": {start: -day, step: time.Minute, end: day, want: 5 * time.Minute, bounds: []string{
			"A log has been catching up for 5 minutes, or has over 512 files. What other logs show is reported without it, and may be reported again.",
		}},
	} {
		w, reached := newWatched(), c.start
		got := w.reportedAfter(func(_ time.Duration, now time.Time) {
			if reached < c.end {
				read(w.Analyzer, "b", "audit.log", reached, reached+c.step, now)
				reached += c.step
			}
		})
		assert.Equal(t, c.want, got, name)
		assert.Equal(t, c.bounds, w.bounds, name)
	}
}

func TestEachFileCatchesUpByItself(t *testing.T) {
	w := newWatched()
	got := w.reportedAfter(func(passed time.Duration, now time.Time) {
		read(w.Analyzer, "b", "newer.log", 10*passed+time.Hour, 10*passed+time.Hour+10*second, now)
		read(w.Analyzer, "b", "older.log", 10*passed-10*time.Minute, 10*passed-10*time.Minute+10*second, now)
	})
	assert.Equal(t, 62*second, got)
}

func TestAFileThatIsContinuedHasEnded(t *testing.T) {
	for gap, want := range map[time.Duration]time.Duration{115 * second: 20 * second, 116 * second: 30 * second} {
		w := newWatched()
		got := w.reportedAfter(func(passed time.Duration, now time.Time) {
			switch {
			case passed <= 10*second:
				read(w.Analyzer, "b", "rotated.log", 60*passed-11*time.Minute, 60*passed-10*time.Minute, now)
			case passed == 11*second:
				read(w.Analyzer, "b", "audit.log", gap, gap, now)
			}
		})
		assert.Equal(t, want, got, gap)
	}
}

func TestAFileCatchesUpAfterAnOutage(t *testing.T) {
	w := newWatched()
	read(w.Analyzer, "b", "audit.log", -10*time.Minute, -10*time.Minute, logtest.Noon.Add(-10*time.Minute))
	got := w.reportedAfter(func(passed time.Duration, now time.Time) {
		read(w.Analyzer, "b", "audit.log", 10*passed-10*time.Minute, 10*passed-10*time.Minute+10*second, now)
	})
	assert.Equal(t, 62*second, got)
}

func TestAFileWithTwoClocksIsNotCatchingUp(t *testing.T) {
	w := newWatched()
	got := w.reportedAfter(func(passed time.Duration, now time.Time) {
		at := passed - time.Hour - passed/second%2*time.Hour
		read(w.Analyzer, "b", "mixed.log", at, at, now)
	})
	assert.Equal(t, liveWait, got)
}

func TestSpansShowNoFileThatCatchesUp(t *testing.T) {
	w := newWatched()
	got := w.reportedAfter(func(passed time.Duration, now time.Time) {
		w.Add(&incident.Evidence{Source: incident.Source{ID: "b"}, Audited: incident.Instant(logtest.Noon.Add(60*passed - time.Hour))}, now)
	})
	assert.Equal(t, liveWait, got)
}

func TestWhatIsNoIncidentYetWaitsForTheBacklogToo(t *testing.T) {
	// The backlog reaches Noon after 20 minutes. A request is kept for 115 s more of it, and a stretch of traffic for 895.
	w := newWatched()
	logtest.Decode(logtest.Event{URI: configMap, Start: -second, Took: second}.String()).Feed(w.Analyzer, logtest.Noon)
	heldAt := map[time.Duration]int{}
	for passed := time.Duration(0); passed < 25*time.Minute; passed += second {
		now, reached := logtest.Noon.Add(passed), 5*(passed-20*time.Minute)
		read(w.Analyzer, "b", "audit.log", reached-5*second, reached, now)
		w.Settle(now, liveWait)
		_, heldAt[reached] = w.Load()
	}
	assert.Subset(t, heldAt, map[time.Duration]int{110 * second: 2, 115 * second: 1, 890 * second: 1, 895 * second: 0})
}

func TestNoIncidentWaitsForAnotherCluster(t *testing.T) {
	w := newWatched()
	got := w.reportedAfter(func(passed time.Duration, now time.Time) {
		start := logtest.Noon.Add(60*passed - time.Hour)
		written := incident.Period{Start: start, End: start.Add(time.Minute)}
		w.Add(&incident.Evidence{Source: incident.Source{ID: "b", Cluster: "another"}, Records: 1, Logged: written}, now)
	})
	assert.Equal(t, liveWait, got)
}

func TestOver512FilesThatCatchUpAreSaid(t *testing.T) {
	w := newWatched()
	readFiles := func(from, to int, now time.Time) {
		for n := from; n < to; n++ {
			read(w.Analyzer, "a", strconv.Itoa(n), -time.Hour, 0, now)
		}
	}
	readFiles(0, 512, logtest.Noon)
	readFiles(512, 1024, logtest.Noon.Add(20*second))
	require.Empty(t, w.bounds, "the first had ended")
	readFiles(1024, 1025, logtest.Noon.Add(20*second))
	assert.Equal(t, []string{incident.BoundBacklog.Sentence()}, w.bounds)
}

func TestABacklogLosesNothingToTheBoundOnMemory(t *testing.T) {
	const apart = 10 * time.Minute
	etcd, audit := replay{}, replay{}
	for n := range time.Duration(150) {
		etcd.add(logtest.Decode(slowSyncAt(n*apart)), "cp-1", "etcd")
		audit.add(logtest.Decode(failingCrowd(n*apart)), "cp-1", "audit")
	}
	whole, tight := newBounded(0), newBounded(2<<20)
	// All of it comes in less time than an incident waits.
	for _, b := range []*bounded{whole, tight} {
		catchUp(etcd, audit, 6000, b.Analyzer)
	}
	require.Len(t, whole.found, 150)
	assert.Equal(t, allThatIsSaid(whole.found), allThatIsSaid(tight.found))
	assert.Empty(t, tight.bounds)
}

func TestAFileThatHasEndedSoonLetsTheMemoryBeFreed(t *testing.T) {
	for ended, isFull := range map[time.Duration]bool{3*second - ms: true, 3 * second: false} {
		b := newBounded(1 << 20)
		read(b.Analyzer, "crashed", "0.log", -time.Hour, -time.Minute, logtest.Noon.Add(-ended))
		for n := range time.Duration(150) {
			logtest.Decode(failingCrowd(n*10*time.Minute)).Feed(b.Analyzer, logtest.Noon)
		}
		assert.Equal(t, isFull, b.bounds[incident.BoundMemory], ended)
	}
}

func TestAQuietFileLetsTheMemoryBeFreed(t *testing.T) {
	b := newBounded(1 << 20)
	read(b.Analyzer, "quiet", "0.log", 0, 0, logtest.Noon)
	for at := time.Duration(0); at < 25*time.Hour; at += 10 * time.Minute {
		logtest.Decode(failingCrowd(at)).Feed(b.Analyzer, logtest.Noon.Add(at))
	}
	assert.NotEmpty(t, b.found)
	assert.Empty(t, b.bounds)
}

func TestLateEvidenceIsSaidOnlyWhileABacklogLasts(t *testing.T) {
	for after, isSaid := range map[time.Duration]bool{19 * second: true, 20 * second: false} {
		b := newBounded(1 << 20)
		for n := time.Duration(0); len(b.found) == 0; n++ {
			logtest.Decode(failingCrowd(n*10*time.Minute)).Feed(b.Analyzer, logtest.Noon)
		}
		b.Settle(logtest.Noon.Add(after), liveWait)
		logtest.Decode(logtest.Line(time.Minute, "late")).Feed(b.Analyzer, logtest.Noon.Add(after))
		assert.Equal(t, isSaid, b.bounds[incident.BoundMemory], after)
	}
}
