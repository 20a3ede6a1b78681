package incident_test

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/fromotlp"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

const liveWait = 20 * second

var recordings = []string{"v1.29-default", "v1.33-default", "v1.34-verbose", "v1.33-upkeep"}

// replay holds what a cluster's logs printed in each second of Unix time.
type replay map[int64][]*logtest.Result

func replayOf(t *testing.T, recording, witness string) replay {
	t.Helper()
	r := replay{}
	for _, name := range logtest.Glob(t, "lab/"+recording+"/logs/*/"+witness+".log.gz") {
		log := logtest.Run{Clock: wallclock.Settings{Year: 2026}}.Decode(logtest.Read(t, name))
		r.add(log, path.Base(path.Dir(name)), strings.TrimSuffix(path.Base(name), ".log.gz"))
	}
	return r
}

func (r replay) add(log *logtest.Result, node, program string) {
	if program == "audit" {
		program = "kube-apiserver"
	}
	pieces := map[int64]*logtest.Result{}
	pieceAt := func(at pcommon.Timestamp) *logtest.Result {
		unix := at.AsTime().Unix()
		if pieces[unix] != nil {
			return pieces[unix]
		}
		piece := &logtest.Result{Logs: plog.NewLogs(), Traces: ptrace.NewTraces()}
		records, spans := piece.Logs.ResourceLogs().AppendEmpty(), piece.Traces.ResourceSpans().AppendEmpty()
		records.ScopeLogs().AppendEmpty()
		spans.ScopeSpans().AppendEmpty()
		records.Resource().Attributes().PutStr(attr.HostName, node)
		records.Resource().Attributes().PutStr(attr.ServiceName, program)
		records.Resource().CopyTo(spans.Resource())
		pieces[unix], r[unix] = piece, append(r[unix], piece)
		return piece
	}
	for _, group := range log.Logs.ResourceLogs().All() {
		for _, record := range group.ScopeLogs().At(0).LogRecords().All() {
			if record.Timestamp() != 0 {
				record.CopyTo(pieceAt(record.Timestamp()).Logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().AppendEmpty())
			}
		}
	}
	for _, group := range log.Traces.ResourceSpans().All() {
		// A block is printed whole, when its root ends.
		printed := map[pcommon.SpanID]pcommon.Timestamp{}
		for _, span := range group.ScopeSpans().At(0).Spans().All() {
			printed[span.SpanID()] = max(span.EndTimestamp(), printed[span.ParentSpanID()])
			span.CopyTo(pieceAt(printed[span.SpanID()]).Traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans().AppendEmpty())
		}
	}
}

// run feeds the logs second by second, and calls tick after each.
func (r replay) run(tick func(*watched, time.Time)) *watched {
	w, seconds := newWatched(), slices.Sorted(maps.Keys(r))
	for unix := seconds[0]; unix <= seconds[len(seconds)-1]; unix++ {
		now := time.Unix(unix+1, 0)
		for _, piece := range r[unix] {
			piece.Feed(w.Analyzer, now)
		}
		tick(w, now)
	}
	w.Flush()
	return w
}

// outlines has a line for each incident, in order of time.
// It leaves out the end: live, a silent node is reported before it comes back.
func outlines(incidents []*incident.Incident) (lines []string) {
	slices.SortStableFunc(incidents, func(a, b *incident.Incident) int { return a.Start.Compare(b.Start) })
	for _, i := range incidents {
		var lost []string
		for _, l := range i.Leases {
			if l.IsLost() {
				lost = append(lost, l.Name)
			}
		}
		slices.Sort(lost)
		lines = append(lines, fmt.Sprint(i.Start.Format("15:04:05 "), i.Severity, " ", i.Cause.Name, "/", i.Cause.Reason, " ", lost))
	}
	return lines
}

func TestLiveFindsWhatFlushAloneFinds(t *testing.T) {
	for _, recording := range recordings {
		for input, witness := range map[string]string{"every log": "*", "audit": "audit"} {
			t.Run(recording+"/"+input, func(t *testing.T) {
				logs := replayOf(t, recording, witness)
				want := outlines(logs.run(func(*watched, time.Time) {}).found)
				got := outlines(logs.run(func(w *watched, now time.Time) { w.Settle(now, liveWait) }).found)
				assert.Equal(t, want, got)
				isUpkeep, said := recording == "v1.33-upkeep", strings.Join(got, "\n")
				assert.Equal(t, !isUpkeep, strings.Contains(said, incident.Critical))
				if isUpkeep {
					assert.NotContains(t, said, incident.Major)
				}
			})
		}
	}
}

func TestLiveFindsAFreezeOfSeveralMinutes(t *testing.T) {
	const froze, woke = time.Minute, 7 * time.Minute
	w := newWatched()
	for at := time.Duration(0); at < woke+time.Hour; at += second {
		now := logtest.Noon.Add(at)
		fact := incident.Fact{Period: incident.Instant(now)}
		e := &incident.Evidence{Source: incident.Source{ID: "a", Name: "a", Program: "kube-apiserver"}, Audited: fact.Period}
		if at == woke {
			e.Requests = []*incident.Request{{Fact: fact, Seen: incident.AsTimeoutLine, Failure: "timed out", Abandoned: true}}
		}
		if at <= froze || at >= woke {
			e.Pulses = []incident.Pulse{{Fact: fact, Served: true}}
			w.Add(e, now)
		}
		w.Settle(now, liveWait)
	}
	assert.Equal(t, []string{"12:01:00 major server/server_frozen []"}, outlines(w.found))
}

func TestLargeIncidentIsNotAnalysedAtEveryTick(t *testing.T) {
	w := newWatched()
	for i := range 40_000 {
		w.add("a", 0, strconv.Itoa(i%3))
	}
	quiet := logtest.Noon.Add(10*second + liveWait)
	w.Settle(quiet.Add(-second), liveWait)
	w.Settle(quiet, liveWait)
	assert.Empty(t, w.found)
	w.Settle(quiet.Add(second), liveWait)
	assert.Len(t, w.found, 1)
}

// go test -run '^$' -bench Settle ./internal/incident
func BenchmarkSettleWith5000Nodes(b *testing.B) {
	const nodes, period = 5000, 10
	w, seconds := newWatched(), 0
	tick := func() {
		now := logtest.Noon.Add(time.Duration(seconds) * second)
		e := &incident.Evidence{Source: incident.Source{ID: "a", Program: "kube-apiserver"}, Audited: incident.Instant(now)}
		for node := seconds % period; node < nodes; node += period {
			name := strconv.Itoa(node)
			e.Pulses = append(e.Pulses, incident.Pulse{
				Fact: incident.Fact{Period: e.Audited}, Served: true, Renews: true,
				Lease: apipath.Lease("kube-node-lease", name), Client: incident.Client{Program: "kubelet", Address: name},
			})
		}
		w.Add(e, now)
		w.Settle(now, liveWait)
		seconds++
	}
	for range 2 * period {
		tick()
	}
	for b.Loop() {
		tick()
	}
	assert.Empty(b, w.found)
}

// A gateway analyses each cluster again for as long as its stall goes on.
func BenchmarkSettleInAStall(b *testing.B) {
	sample := logtest.Decode(logtest.Unflatten(logtest.Read(b, logtest.StallSample)))
	w := newWatched()
	evidence := fromotlp.Spans(sample.Traces.ResourceSpans().At(0), fromotlp.Keep{})
	w.Add(evidence, logtest.Noon)
	w.Add(fromotlp.Records(sample.Logs.ResourceLogs().At(0), fromotlp.Keep{}), logtest.Noon)
	more := &incident.Evidence{Source: evidence.Source, Pulses: []incident.Pulse{{Fact: incident.Fact{Period: evidence.Logged}}}}
	b.ReportAllocs()
	for b.Loop() {
		w.Add(more, logtest.Noon)
		w.Settle(logtest.Noon, liveWait)
	}
	assert.Empty(b, w.found)
}
