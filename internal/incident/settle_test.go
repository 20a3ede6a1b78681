package incident_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// watched is an Analyzer, with what it has reported.
type watched struct {
	*incident.Analyzer
	found  []*incident.Incident
	bounds []string
	gaps   []string
	added  uint64
}

func newWatched() *watched {
	w := new(watched)
	w.Analyzer = incident.NewAnalyzer(incident.Options{
		Found:    func(i *incident.Incident) { w.found = append(w.found, i) },
		Bound:    func(bound incident.Bound) { w.bounds = append(w.bounds, bound.Sentence()) },
		Unjudged: func(gap *incident.Gap) { w.gaps = append(w.gaps, gap.Sentence()) },
	})
	return w
}

// add gives one block as a batch of its own. With a lease, it is a renewal that fails for 10 s.
func (w *watched) add(server string, start time.Duration, lease string) {
	w.added++
	r := &incident.Request{Fact: incident.Fact{ID: w.added}, Seen: incident.AsBlock, UserAgent: lease}
	r.Start, r.End = logtest.Noon.Add(start), logtest.Noon.Add(start+second)
	if lease != "" {
		r.Target, r.Failure, r.End = apipath.Lease("a", lease), "timed out", r.Start.Add(10*second)
	}
	w.Add(&incident.Evidence{Source: incident.Source{ID: server, Program: "kube-apiserver"}, Logged: incident.Instant(r.End), Requests: []*incident.Request{r}}, r.End)
}

// oneByOne returns each span and record as a log of its own.
func oneByOne(log *logtest.Result) (pieces []*logtest.Result) {
	piece := func() *logtest.Result {
		pieces = append(pieces, &logtest.Result{Logs: plog.NewLogs(), Traces: ptrace.NewTraces()})
		return pieces[len(pieces)-1]
	}
	for _, group := range log.Traces.ResourceSpans().All() {
		for _, span := range group.ScopeSpans().At(0).Spans().All() {
			span.CopyTo(piece().Traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans().AppendEmpty())
		}
	}
	for _, record := range log.Logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().All() {
		record.CopyTo(piece().Logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords().AppendEmpty())
	}
	return pieces
}

func TestOrderAndRepeatsChangeNothing(t *testing.T) {
	for _, name := range append(logtest.Glob(t, "captures/*/apiserver.log.gz"), logtest.StallSample) {
		log := logtest.Decode(logtest.Read(t, name))
		want, pieces := describe(logtest.Analyse(unset, log)), oneByOne(log)
		pieces = slices.Concat(pieces, pieces)
		for seed := range uint64(3) {
			rand.New(rand.NewPCG(seed, 6)).Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
			require.Equal(t, want, describe(logtest.Analyse(unset, pieces...)), "%s, seed %d", name, seed)
		}
	}
}

func TestATimeOutLineWaitsForItsAuditEvent(t *testing.T) {
	const id = "00000000-0000-4000-8000-000000000001"
	lines := map[string]string{
		"with an id": abortLine(3*second, "PUT", configMap, id),
		"without":    postTimeoutLine(3*second, "PUT", configMap),
	}
	for name, line := range lines {
		for _, isAnalysedBetween := range []bool{false, true} {
			failed := 0
			a := incident.NewAnalyzer(incident.Options{Failed: func(*incident.Request) { failed++ }})
			logtest.Decode(logtest.Event{Took: second}.String()+line).Feed(a, logtest.Noon)
			if isAnalysedBetween {
				a.Settle(logtest.Noon, liveWait)
			}
			assert.Zero(t, failed, name)
			logtest.Decode(logtest.Event{ID: id, URI: configMap, Took: 3 * second}.String()).Feed(a, logtest.Noon)
			a.Flush()
			assert.Equal(t, 1, failed, "%s, analysed between: %v", name, isAnalysedBetween)
		}
	}
}

func TestAPostTimeoutLineGoesToTheRequestThatWasGivenUp(t *testing.T) {
	const id = "00000000-0000-4000-8000-000000000001"
	answered := logtest.Event{URI: configMap, Took: 2500 * ms}.String()
	givenUp := map[string]string{
		"aborted": logtest.Event{ID: id, URI: configMap, Took: 3 * second}.String() +
			abortLine(3*second, "PUT", configMap, id),
		"timed out": logtest.Event{URI: configMap, Took: 3 * second, Status: 504, Message: "Timeout: request did not complete"}.String(),
	}
	for name, log := range givenUp {
		var failed []time.Duration
		a := incident.NewAnalyzer(incident.Options{Failed: func(r *incident.Request) { failed = append(failed, r.Duration()) }})
		logtest.Decode(answered+log+postTimeoutLine(3*second+ms, "PUT", configMap)).Feed(a, logtest.Noon)
		a.Flush()
		assert.Equal(t, []time.Duration{3 * second}, failed, name)
	}
}

func TestAPostTimeoutLineForACollectionFailsNoRequestThatWasAnswered(t *testing.T) {
	const path = "/api/v1/namespaces/a/configmaps"
	a := incident.NewAnalyzer(incident.Options{Failed: func(r *incident.Request) { assert.Fail(t, "it failed", r.Failure) }})
	logtest.Decode(logtest.Event{URI: path, Verb: "list", Took: 3 * second}.String()+postTimeoutLine(3*second+ms, "GET", path)).Feed(a, logtest.Noon)
	_, held := a.Load()
	require.GreaterOrEqual(t, held, 2)
	a.Flush()
}

func TestStepsAsEventsChangeNothing(t *testing.T) {
	text := logtest.Read(t, logtest.StallSample)
	assert.Equal(t, describe(logtest.Analyse(unset, logtest.Decode(text))),
		describe(logtest.Analyse(unset, logtest.Run{Steps: telemetry.StepEvents}.Decode(text))))
}

func TestIncidentIsReportedOnceItIsQuiet(t *testing.T) {
	const wait = 20 * second
	w, crowd := newWatched(), logtest.Crowd(4, 0, second)
	feed := func(after time.Duration, requests ...logtest.Request) {
		logtest.Decode(logtest.Print(requests...)).Feed(w.Analyzer, logtest.Noon.Add(after))
	}
	feed(0, crowd[:3]...)
	feed(15*second, crowd[3])
	w.Settle(logtest.Noon.Add(34*second), wait)
	require.Empty(t, w.found)

	w.Settle(logtest.Noon.Add(35*second), wait)
	require.Len(t, w.found, 1)
	assert.Len(t, w.found[0].Requests, 4)

	feed(time.Minute, crowd...)
	w.Flush()
	assert.Len(t, w.found, 1, "a repeat is no new incident")
}

func TestAnOpenIncidentKeepsALineFromLongAfterIt(t *testing.T) {
	w := newWatched()
	say := func(client string, kind incident.SignKind, at time.Duration) {
		sign := &incident.Sign{Fact: incident.Fact{Period: incident.Instant(logtest.Noon.Add(at))}, Kind: kind, Lease: apipath.Lease("a", "l")}
		w.Add(&incident.Evidence{Source: incident.Source{ID: client}, Signs: []*incident.Sign{sign}}, logtest.Noon.Add(-2*time.Minute))
	}
	say("successor", incident.ElectorAcquired, 10*second)
	say("paused", incident.ElectorGaveUp, 100*second)
	w.add("a", 0, "l")
	w.Settle(logtest.Noon.Add(11*second), 20*second)
	require.Empty(t, w.found)

	w.add("a", second, "l")
	w.Flush()
	require.Len(t, w.found, 1)
	assert.Equal(t, incident.Lost, w.found[0].Leases[0].Verdict, "the holder's own word")
}

func TestIncidentThatGoesOnIsReportedAfterFiveMinutes(t *testing.T) {
	w := newWatched()
	for at := time.Duration(0); len(w.found) == 0; at += 5 * second {
		require.LessOrEqual(t, at, 5*time.Minute)
		w.add("a", at, "l")
		w.Settle(logtest.Noon.Add(at+10*second), 20*second)
	}
	assert.Equal(t, 5*time.Minute+10*second, w.found[0].Duration())
	assert.Equal(t, []string{"An incident has gone on for 5 minutes. It is reported now, and its rest as another."}, w.bounds)
}

func TestBoundOnWhatIsHeldChangesNoVerdictOfAnOpenStall(t *testing.T) {
	const lost = 3000
	w := newWatched()
	for i := range 250_000 - 100 {
		w.add("a", time.Duration(i-300_000)*2*second, "")
	}
	for i := range lost {
		assert.Equal(t, i > 100, len(w.bounds) > 0, i)
		w.add("a", 0, strconv.Itoa(i))
	}
	w.Flush()
	require.Len(t, w.found, 1)
	assert.Len(t, leasesWith(incident.LikelyLost, w.found), lost)
	assert.Equal(t, []string{"Over 250000 requests and lines were waiting. The older ones were judged without the logs read after them."}, w.bounds)
}

func TestIncidentThatPassesTheBoundAloneIsCutAndSaysSo(t *testing.T) {
	w := newWatched()
	for range 250_001 {
		w.add("a", 0, "l")
	}
	assert.Len(t, w.found, 1)
	assert.Contains(t, w.bounds[1], "cut in two")
}

func TestServersAreBounded(t *testing.T) {
	w := newWatched()
	for i := range 16_384 {
		w.add(strconv.Itoa(i), time.Duration(i)*time.Minute, "l")
	}
	require.Empty(t, w.bounds)
	w.add("one more", 0, "")
	assert.Len(t, w.Writers(), 12_288+1)
	assert.Len(t, w.found, 4096, "a server that is let go has its incidents reported")
	assert.Contains(t, w.bounds[0], "over 16384 servers")
}

func TestWhatIsUnwatched(t *testing.T) {
	blocks, none := logtest.Print(logtest.Crowd(1, 0, second)...), logtest.Line(0, "started")
	unwatched := func(logs ...string) []string {
		w := newWatched()
		for i, log := range logs {
			onServer("s"+strconv.Itoa(i), logtest.Decode(log)).Feed(w.Analyzer, logtest.Noon)
		}
		return w.Unwatched()
	}
	assert.Empty(t, unwatched(blocks))
	assert.Empty(t, unwatched(servedLine(0, time.Millisecond, "a", "/api/v1/nodes/n", 200)))
	assert.Contains(t, unwatched(blocks, none)[0], " s1, ")
	assert.Contains(t, unwatched("hello\n")[0], "No line has a time")
}

func TestAFleetInTroubleRestsOnlyTheClustersThatAreKnownToBe(t *testing.T) {
	counted := map[string]int{}
	analyzer := incident.NewAnalyzer(incident.Options{Failed: func(r *incident.Request) { counted[r.Writer.Cluster]++ }})
	var id uint64
	fail := func(cluster string, n int) {
		e := &incident.Evidence{Source: incident.Source{ID: cluster, Cluster: cluster, Program: "kube-apiserver"}}
		for range n {
			id++
			period := incident.Period{Start: logtest.Noon, End: logtest.Noon.Add(10 * second)}
			e.Requests = append(e.Requests, &incident.Request{
				Fact: incident.Fact{ID: id, Period: period}, Seen: incident.AsBlock, Target: apipath.Lease("a", "l"), Failure: "timed out",
			})
		}
		analyzer.Add(e, logtest.Noon)
	}
	for cluster := range 14 {
		fail(strconv.Itoa(cluster), 10_000)
	}
	analyzer.Settle(logtest.Noon, time.Minute)

	fail("0", 1)
	fail("new", 1)
	analyzer.Settle(logtest.Noon.Add(5*second-ms), time.Minute)
	assert.Subset(t, counted, map[string]int{"0": 10_000, "new": 1})
	analyzer.Settle(logtest.Noon.Add(5*second), time.Minute)
	assert.Equal(t, 10_001, counted["0"])
}
