package incident_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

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
		want, pieces := describe(logtest.Analyse(unset, log).Incidents), oneByOne(log)
		pieces = slices.Concat(pieces, pieces)
		for seed := range uint64(3) {
			rand.New(rand.NewPCG(seed, 6)).Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
			require.Equal(t, want, describe(logtest.Analyse(unset, pieces...).Incidents), "%s, seed %d", name, seed)
		}
	}
}

// failedIn returns the length of each request that failed.
func failedIn(log string) (lengths []time.Duration) {
	for _, r := range analysis(log).Requests {
		if r.Failure != "" {
			lengths = append(lengths, r.Duration())
		}
	}
	return lengths
}

func TestATimeOutLineGoesToItsRequest(t *testing.T) {
	const id, path = "00000000-0000-4000-8000-000000000001", "/api/v1/namespaces/a/configmaps"
	answered, own := logtest.Event{URI: configMap, Took: 2500 * ms}.String(), logtest.Event{ID: id, URI: configMap, Took: 3 * second}.String()
	timedOut := logtest.Event{URI: configMap, Took: 3 * second, Status: 504, Message: "Timeout: request did not complete"}.String()
	abort, line := abortLine(3*second, "PUT", configMap, id), postTimeoutLine(3*second+ms, "PUT", configMap)
	for name, log := range map[string]string{
		"by its id": abort + own, "by its path": line + own, "the one that was aborted": answered + own + abort + line, "the one that timed out": answered + timedOut + line,
	} {
		assert.Equal(t, []time.Duration{3 * second}, failedIn(log), name)
	}
	assert.Empty(t, failedIn(logtest.Event{URI: path, Verb: "list", Took: 3 * second}.String()+postTimeoutLine(3*second+ms, "GET", path)), "a collection's path is shared")
}

func TestAFailureCitesTheLineThatShowsIt(t *testing.T) {
	var log string
	for n, agent := range []string{"a", "b", "c"} {
		id := fmt.Sprintf("00000000-0000-4000-8000-%012d", n+1)
		log += logtest.Event{ID: id, URI: configMap, Agent: agent, Took: 5 * second}.String() + abortLine(5*second, "PUT", configMap, id)
	}
	harm := analyse(log)[0].Harm[0]
	assert.Equal(t, `3 requests failed, 3 of them with "timed out".`, harm.Says)
	require.Len(t, harm.Lines, 3)
	for _, line := range harm.Lines {
		assert.Contains(t, line.Text, "Timeout or abort")
	}
}

func TestBefore126ABlockRightAfterACanceledContextWasGivenUp(t *testing.T) {
	block := func(start, took time.Duration) string {
		began, end := logtest.Noon.Add(start), logtest.Noon.Add(start+took)
		return logtest.Line(start+took, `Trace[7]: "Update" url:%s,user-agent:holder/v1,client:10.0.0.1 (%s) (total time: %dms):`,
			logtest.LeasePath("a", "l"), began.Format("02-Jan-2006 15:04:05.000"), took.Milliseconds()) +
			fmt.Sprintf("Trace[7]: ---\"About to store object in database\" 0ms (%s)\nTrace[7]: [%[2]v] [%[2]v] END\n", end.Add(-took).Format("15:04:05.000"), took)
	}
	for before, want := range map[time.Duration]string{ms: "likely_lost", 50 * ms: "likely_lost", 51 * ms: "at_risk", -5 * ms: "at_risk"} {
		canceled := logtest.Line(10*second-before, `apiserver received an error that is not an metav1.Status: &errors.errorString{s:"context canceled"}`)
		assert.Equal(t, []string{want + " 10s default"}, verdictsAtNoon(analyse(canceled+block(0, 10*second))), before)
	}
}

func TestStepsAsEventsChangeNothing(t *testing.T) {
	text := logtest.Read(t, logtest.StallSample)
	assert.Equal(t, describe(logtest.Analyse(unset, logtest.Decode(text)).Incidents),
		describe(logtest.Analyse(unset, logtest.Run{Steps: telemetry.StepEvents}.Decode(text)).Incidents))
}
