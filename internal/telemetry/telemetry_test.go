package telemetry_test

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

func TestGoldenOTLP(t *testing.T) {
	for _, name := range logtest.Glob(t, "golden/*.log") {
		got := logtest.Decode(logtest.Read(t, name))
		logtest.GoldenOTLP(t, strings.TrimSuffix(strings.TrimPrefix(name, "golden/"), ".log"), got.Logs, got.Traces)
	}
}

func TestStepsAsEvents(t *testing.T) {
	log := logtest.Read(t, logtest.StallSample)
	asSpans, asEvents := logtest.Decode(log), logtest.Run{Steps: telemetry.StepEvents}.Decode(log)
	assert.Equal(t, asSpans.Items("root", "nested", "timeout"), asEvents.Spans)

	var want, got []string
	for _, step := range asSpans.Items("step") {
		want = append(want, fmt.Sprintln(step.Parent, step.Name, step.End))
	}
	for _, span := range asEvents.Traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans().All() {
		for _, event := range span.Events().All() {
			got = append(got, fmt.Sprintln(span.SpanID(), event.Name(), event.Timestamp().AsTime()))
		}
	}
	require.NotEmpty(t, got)
	assert.ElementsMatch(t, want, got)
}

// The recipe in docs/telemetry.md is a promise.
func TestIDRecipe(t *testing.T) {
	got := logtest.Decode(`I0407 09:43:17.495690       1 trace.go:236] Trace[77]: "Get" url:/api/v1/nodes/n1 (07-Apr-2026 09:43:12.493) (total time: 5001ms):
Trace[77]: ---"About to write a response" 4999ms (09:43:17.493)
Trace[77]: [5.001811647s] [5.001811647s] END
E0407 09:43:17.495807       1 timeout.go:142] post-timeout activity - time-elapsed: 1.6ms, GET "/api/v1/nodes/n1" result: <nil>
`)
	hash := func(what string, bytes int) string {
		sum := sha256.Sum256([]byte("77|Get|2026-04-07 09:43:12.493|" + what))
		return hex.EncodeToString(sum[:bytes])
	}
	require.Len(t, got.Spans, 3)
	for i, what := range []string{"0", "1", "timeout"} {
		assert.Equal(t, hash(what, 8), got.Spans[i].ID)
		assert.Equal(t, hash("trace", 16), got.Spans[i].TraceID)
	}
}

func TestShiftKeepsTreesAndLinksWithNewIDs(t *testing.T) {
	const by = 1000 * time.Hour
	log := logtest.Decode(logtest.Read(t, logtest.StallSample))
	telemetry.Shift(log.Logs, log.Traces, by)
	var shifted logtest.Output
	shifted.AddTraces(log.Traces)
	shifted.AddLogs(log.Logs)

	renamed := map[string]string{"": ""}
	for i, old := range log.Spans {
		now := shifted.Spans[i]
		require.NotEqual(t, old.ID, now.ID)
		require.NotEqual(t, old.TraceID, now.TraceID)
		renamed[old.ID], renamed[old.TraceID] = now.ID, now.TraceID
		require.Equal(t, renamed[old.Parent], now.Parent)
		require.Equal(t, []time.Time{old.Start.Add(by), old.End.Add(by)}, []time.Time{now.Start, now.End})
	}
	for i, old := range log.Records {
		require.Equal(t, old.Time.Add(by), shifted.Records[i].Time)
		require.Equal(t, renamed[old.SpanID], shifted.Records[i].SpanID)
	}
}

// hostileLog is as large in each way as a client, or a bug, can make one.
func hostileLog() string {
	var pairs, fields strings.Builder
	for i := range 400 {
		fmt.Fprintf(&pairs, ` key%d=%q`, i, strings.Repeat("v", 500))
		fmt.Fprintf(&fields, `,field%d:%s`, i, strings.Repeat("v", 500))
	}
	long := strings.Repeat("é", 200_000)
	const info = "I0407 12:00:01.000000       1 a.go:1] "
	return logtest.Print(logtest.Request{Path: logtest.LeasePath(long[:40_000], long[:40_000]), Agent: long[:100_000] + "/" + long[:100_000], Took: time.Second, TimedOut: true}) +
		info + `"Many"` + pairs.String() + "\n" +
		info + `"Long" ` + strings.Repeat("k", 70_000) + `=1 err="` + long + `"` + "\n" +
		info + `"HTTP" verb="GET" URI="/api/v1/namespaces/` + long[:70_000] + `/pods?` + long[:70_000] + `" latency="1ms" userAgent="` + long[:70_000] + `" resp=200` + "\n" +
		info + `Trace[5]: "` + long[:70_000] + `" a:b` + fields.String() + " (07-Apr-2026 12:00:00.000) (total time: 1000ms):\n" +
		strings.Repeat(`Trace[5]: ---"step" err:`+long[:3000]+" 1ms (12:00:00.500)\n", 100) + "Trace[5]: [1s] [1s] END\n" +
		strings.ReplaceAll(info, "a.go", strings.Repeat("a", 200)+".go") + long + long + "\n"
}

// The limits are the documented defaults of Loki and Tempo; see docs/recipes.md.
func TestOutputFitsLokiAndTempo(t *testing.T) {
	logs := map[string]string{"hostile": hostileLog()}
	for _, name := range logtest.RealLogs(t) {
		logs[name] = logtest.Read(t, name)
	}
	for name, log := range logs {
		got := logtest.Decode(log)
		// Resource attributes become Loki's streams, so none may come from a request.
		require.Equal(t, 1, got.Logs.ResourceLogs().Len(), name)
		assert.Equal(t, map[string]string{attr.ServiceName: "kube-apiserver"}, logtest.Attrs(got.Logs.ResourceLogs().At(0).Resource().Attributes()))
		for _, r := range got.Records {
			requireFitsLoki(t, name, r)
		}
		traceBytes := map[string]int{}
		for _, s := range got.Spans {
			require.Regexp(t, "^[0-9a-f]{32} [0-9a-f]{16}$", s.TraceID+" "+s.ID, name)
			traceBytes[s.TraceID] += len(fmt.Sprint(s))
			require.Less(t, traceBytes[s.TraceID], 5_000_000, name)
			for key, value := range s.Attrs {
				require.LessOrEqual(t, max(len(key), len(value)), 2048, "%s: %.40s", name, key)
			}
		}
	}
}

func requireFitsLoki(t *testing.T, name string, r logtest.Record) {
	t.Helper()
	// Loki adds the ids, the severity, the scope and what is not indexed of the resource to a line's metadata.
	const addedEntries, addedBytes = 24, 4000
	size := 0
	for key, value := range r.Attrs {
		size += len(key) + len(value)
		require.NotRegexp(t, `^(k8s[._](cluster|namespace|pod|container)[._]name|service[._]name)$`, key, "it would clash with an index label")
	}
	require.LessOrEqual(t, len(r.Body), 256_000, name)
	require.LessOrEqual(t, len(r.Attrs)+addedEntries, 128, "%s: %.40s", name, r.Body)
	require.LessOrEqual(t, size+addedBytes, 64_000, "%s: %.40s", name, r.Body)
}

func TestFullBatchFitsOneRequest(t *testing.T) {
	entries := logtest.Decode(logtest.Capture(t, "1.34.3-v2-tokyo-sigquit") + hostileLog()).Batch.Entries()
	var batch telemetry.Batch
	for i := range entries {
		if batch.Add(&entries[i]); batch.FullAsLarge() {
			require.Less(t, new(plog.ProtoMarshaler).LogsSize(batch.Logs(telemetry.FileResource("", nil), "", time.Time{})), 4_000_000)
			batch.Reset()
		}
	}
}

func TestBatchesAreFullAtTheirBounds(t *testing.T) {
	fullAfter := func(body string, isFull func(*telemetry.Batch) bool) (n int) {
		for batch := new(telemetry.Batch); !isFull(batch); n++ {
			batch.Add(&decode.Entry{Body: body})
		}
		return n
	}
	assert.Equal(t, 512, fullAfter("short", (*telemetry.Batch).Full))
	assert.Equal(t, 2048, fullAfter("short", (*telemetry.Batch).FullAsLarge))
	assert.Equal(t, 256, fullAfter(strings.Repeat("x", 1<<10), (*telemetry.Batch).Full))
	assert.Equal(t, 256, fullAfter(strings.Repeat("x", 1<<10), (*telemetry.Batch).FullAsLarge))
}
