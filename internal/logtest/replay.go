package logtest

import (
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// Replay holds what a cluster's logs printed in each second of Unix time.
type Replay map[int64][]*Result

// ReplayOf takes a recording of the lab, and a pattern for the names of its logs.
func ReplayOf(t *testing.T, recording, witness string) Replay {
	t.Helper()
	r := Replay{}
	for _, name := range Glob(t, "lab/"+recording+"/logs/*/"+witness+".log.gz") {
		log := Run{Clock: wallclock.Settings{Year: yearOf(t, recording)}}.Decode(Read(t, name))
		r.Add(log, path.Base(path.Dir(name)), strings.TrimSuffix(path.Base(name), ".log.gz"))
	}
	return r
}

// Add takes the log of a program, or "audit".
func (r Replay) Add(log *Result, node, program string) {
	if program == "audit" {
		program = "kube-apiserver"
	}
	pieces := map[int64]*Result{}
	pieceAt := func(at pcommon.Timestamp) *Result {
		unix := at.AsTime().Unix()
		if pieces[unix] != nil {
			return pieces[unix]
		}
		piece := &Result{Logs: plog.NewLogs(), Traces: ptrace.NewTraces()}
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

// Pieces returns them all, in order of time.
func (r Replay) Pieces() (all []*Result) {
	for _, unix := range slices.Sorted(maps.Keys(r)) {
		all = append(all, r[unix]...)
	}
	return all
}

// EachSecond yields the pieces of each, from the first to the last.
func (r Replay) EachSecond() iter.Seq[[]*Result] {
	seconds := slices.Sorted(maps.Keys(r))
	return func(yield func([]*Result) bool) {
		for unix := seconds[0]; unix <= seconds[len(seconds)-1]; unix++ {
			if !yield(r[unix]) {
				return
			}
		}
	}
}

// yearOf returns the year in which a recording was made, which klog's headers leave out.
func yearOf(t *testing.T, recording string) int {
	t.Helper()
	start, err := time.Parse(time.RFC3339Nano, Table(t, "lab/"+recording+"/truth/faults.tsv")[0]["start"])
	require.NoError(t, err)
	return start.Year()
}
