package incident_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// withIDs leaves out the start. Where that is a guess, a line that comes later can improve it.
func withIDs(incidents []*explain.Incident) []string {
	lines := outlines(incidents)
	for n, i := range incidents {
		lines[n] = fmt.Sprint(i.ID, lines[n][len(time.TimeOnly):], " ", i.End, " ", i.Requests, " ", i.Culprits)
	}
	return lines
}

func TestLiveFindsWhatSavedFindsIDForID(t *testing.T) {
	for _, recording := range recordings {
		for _, witness := range []string{"*", "audit", "kube-apiserver"} {
			logs := logtest.ReplayOf(t, recording, witness)
			assert.ElementsMatch(t, withIDs(saved(logs)), withIDs(live(logs)), "%s, %s", recording, witness)
		}
	}
}

func TestSmallLogsWaitForTheAuditLogToCatchUp(t *testing.T) {
	for _, recording := range recordings {
		w := newWatched()
		w.feed(logtest.ReplayOf(t, recording, "[^a]*").Pieces()...)
		w.play(logtest.ReplayOf(t, recording, "audit"), 15)
		w.wait(time.Minute)
		w.Finish()
		assert.ElementsMatch(t, withIDs(saved(logtest.ReplayOf(t, recording, "*"))), withIDs(w.found()), recording)
		assert.Empty(t, w.bounds, recording)
	}
}

func TestLiveFindsAFreezeOfSeveralMinutes(t *testing.T) {
	left := logtest.Event{URI: configMap, Start: 7 * time.Minute, Status: 504, Message: "Timeout: request did not complete"}
	logs := logtest.Replay{}
	logs.Add(logtest.Decode(busy(0, time.Minute)+left.String()+busy(7*time.Minute, 8*time.Minute)), "cp-1", "audit")
	assert.Equal(t, []string{"12:01:00 major server/server_frozen []"}, outlines(live(logs)))
}

// toldAfter returns how long an incident that ends at Noon waits. each is called every second, to feed another file.
func (w *watched) toldAfter(each func(passed time.Duration)) (passed time.Duration) {
	w.feed(logtest.Decode(logtest.Print(logtest.Crowd(3, -second, second)...)))
	for ; len(w.told) == 0 && passed < time.Hour; passed += second {
		each(passed)
		w.wait(second)
	}
	return passed
}

// read says that a file has been read over a time, which counts from Noon.
func (w *watched) read(cluster, file string, from, to time.Duration) {
	b := &evidence.Batch{Source: evidence.Source{ID: "b", Cluster: cluster, Program: "kube-apiserver"}, File: file, Records: 1}
	b.Stamped[evidence.InHeader] = evidence.Between(logtest.Noon.Add(from), logtest.Noon.Add(to))
	w.Add(b, w.clock)
}

func TestHowLongAnIncidentWaitsForAnotherFile(t *testing.T) {
	const day = 24 * time.Hour
	for name, c := range map[string]struct {
		cluster string
		// The file is read from start on, a step in each second, and no more after end.
		start, step, end time.Duration
		want             time.Duration
		isSaid           bool
	}{
		"none":                            {want: liveWait},
		"only behind, as in another zone": {start: -time.Hour, step: second, end: day, want: liveWait},
		"until it is past":                {start: -10 * time.Minute, step: 10 * second, end: day, want: time.Minute + liveWait},
		"that is past it already":         {start: time.Minute, step: time.Minute, end: day, want: liveWait},
		"20 s after it ends":              {start: -time.Hour, step: time.Minute, end: -50 * time.Minute, want: 30*second + liveWait},
		"of another cluster":              {cluster: "another", start: -day, step: time.Minute, end: day, want: liveWait},
		"five minutes at most":            {start: -day, step: time.Minute, end: day, want: 5*time.Minute + liveWait, isSaid: true},
	} {
		w := newWatched()
		got := w.toldAfter(func(passed time.Duration) {
			if reached := c.start + passed/second*c.step; reached < c.end {
				w.read(c.cluster, "audit.log", reached, reached+c.step)
			}
		})
		assert.InDelta(t, c.want.Seconds(), got.Seconds(), 4, name)
		assert.Equal(t, c.isSaid, slices.Contains(w.bounds, "backlog"), name)
	}
}

func TestAFileThatIsContinuedHasEnded(t *testing.T) {
	for gap, want := range map[time.Duration]time.Duration{2 * time.Minute: 11 * second, 2*time.Minute + second: 30 * second} {
		w := newWatched()
		got := w.toldAfter(func(passed time.Duration) {
			switch {
			case passed <= 10*second:
				w.read("", "rotated.log", 60*passed-12*time.Minute, 60*passed-11*time.Minute)
			case passed == 11*second:
				w.read("", "audit.log", gap-time.Minute, gap)
			}
		})
		assert.InDelta(t, (want + liveWait).Seconds(), got.Seconds(), 4, gap)
	}
}

func TestEvidenceThatFillsTheMemoryIsJudgedAndThatIsSaidIfItsLogWasAhead(t *testing.T) {
	var stalls []logtest.Request
	for n := range time.Duration(200) {
		stalls = append(stalls, logtest.Crowd(3, n*10*time.Minute, second)...)
	}
	w := holding(100 << 10)
	w.feed(logtest.Decode(logtest.Print(stalls...)))
	assert.Empty(t, w.bounds)
	w.read("", "audit.log", -time.Hour, 0)
	assert.Equal(t, []string{"backlog"}, w.bounds)
	w.Finish()
	assert.Len(t, w.told, 200)
}

func TestAnIncidentThatGoesOnIsToldAfterAMinuteAndStaysOne(t *testing.T) {
	w := newWatched()
	for at := time.Duration(0); at < 2*time.Hour; at += 5 * second {
		w.feed(logtest.Decode(logtest.Print(logtest.Crowd(2, at, 10*second)...)))
		w.wait(5 * second)
		if at == 50*second || at == 90*second {
			assert.Len(t, w.told, int(at/time.Minute), at)
		}
	}
	w.Finish()
	require.Len(t, w.told, 1)
	assert.Equal(t, 2*1440, w.found()[0].Requests)
	assert.Empty(t, w.bounds)
}

func TestWritersAreBounded(t *testing.T) {
	w := newWatched()
	add := func(n int) {
		w.clock = w.clock.Add(ms)
		r := &evidence.Request{Seen: evidence.AsBlock, Target: apipath.Lease("a", "l"), Failure: "timed out"}
		r.Period = evidence.Between(w.clock.Add(-10*second), w.clock)
		w.Add(&evidence.Batch{Source: evidence.Source{ID: strconv.Itoa(n), Cluster: strconv.Itoa(n), Program: "kube-apiserver"}, Requests: []*evidence.Request{r}}, w.clock)
	}
	for n := range incident.MaxWriters {
		add(n)
	}
	require.Empty(t, w.bounds)
	add(incident.MaxWriters)
	writers, _ := w.Load()
	assert.Equal(t, 12_288+1, writers)
	assert.Len(t, w.told, 4096, "a server that is let go has its incidents reported")
	assert.Equal(t, []string{"writers"}, w.bounds)
}

// go test -run '^$' -bench Tick ./internal/incident
func BenchmarkTickWith5000Nodes(b *testing.B) {
	const nodes, period = 5000, 10
	w, seconds := newWatched(), 0
	tick := func() {
		batch := &evidence.Batch{Source: evidence.Source{ID: "a", Program: "kube-apiserver"}}
		batch.Stamped[evidence.InEvent] = evidence.Instant(w.clock)
		for node := seconds % period; node < nodes; node += period {
			name := strconv.Itoa(node)
			batch.Pulses = append(batch.Pulses, evidence.Pulse{
				Fact: evidence.Fact{Period: batch.Audited()}, Served: true, Renews: true,
				Lease: apipath.Lease("kube-node-lease", name), Client: evidence.Client{Program: "kubelet", Address: name},
			})
		}
		w.Add(batch, w.clock)
		w.wait(second)
		seconds++
	}
	for range 2 * period {
		tick()
	}
	for b.Loop() {
		tick()
	}
	assert.Empty(b, w.told)
}
