package klogconnector

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// withoutGuessedTimes allows for lines that are not klog: a file gives them a neighbour's time, and a sender its own.
func withoutGuessedTimes(records []logtest.Record) []logtest.Record {
	for i := range records {
		if records[i].Severity == "" {
			records[i].Time = time.Time{}
		}
	}
	return records
}

func TestGivesWhatTheFileGives(t *testing.T) {
	bodies := map[string]func(string) []string{
		"lines":   logtest.Lines,
		"records": logtest.WholeRecords,
		"many lines": func(log string) (bodies []string) {
			for lines := range slices.Chunk(logtest.Lines(log), 7) {
				bodies = append(bodies, strings.Join(lines, "\n"))
			}
			return bodies
		},
	}
	logs := map[string]string{"samples": logtest.Unflatten(logtest.Read(t, logtest.StallSample))}
	for _, name := range []string{"1.17.5-default", "1.20.3-default", "1.34.3-v2", "1.34.3-v2-json", "1.34.3-v3"} {
		logs[name] = logtest.Capture(t, name)
	}
	for name, log := range logs {
		want := &logtest.Decode(log).Output
		for form, cut := range bodies {
			for _, perRequest := range []int{1, 5, 100} {
				t.Run(fmt.Sprintf("%s/%s/%d", name, form, perRequest), func(t *testing.T) {
					withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
						for some := range slices.Chunk(cut(log), perRequest) {
							h.send(h.server.Ship(some...))
						}
						got := h.wait(pastFlush)
						require.Equal(t, want.Spans, got.Spans)
						require.Equal(t, withoutGuessedTimes(want.Records), withoutGuessedTimes(got.Records))
					})
				})
			}
		}
	}
}

func TestWrappedLinesGiveTheSameSpans(t *testing.T) {
	log := logtest.Capture(t, "1.34.3-v2")
	want := logtest.Decode(log).Spans
	for _, form := range []string{"cri with partial lines", "docker json", "journal", "k0s", "crlf", "flattened"} {
		withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
			for some := range slices.Chunk(logtest.Lines(logtest.Forms()[form](log)), 3) {
				h.send(h.server.Ship(some...))
			}
			require.Equal(t, want, h.wait(pastFlush).Spans, form)
		})
	}
}

func TestJSONRecordsThatAnAgentHasParsed(t *testing.T) {
	log := logtest.Capture(t, "1.34.3-v2-json")
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		for _, line := range logtest.Lines(log) {
			logs := h.server.Ship(line)
			if parsed := map[string]any{}; json.Unmarshal([]byte(line), &parsed) == nil {
				require.NoError(t, firstRecord(logs).Body().SetEmptyMap().FromRaw(parsed))
			}
			h.send(logs)
		}
		assert.Equal(t, logtest.Decode(log).Spans, h.wait(pastFlush).Spans)
	})
}

func TestKeepsTheIncomingResourceAndAttributes(t *testing.T) {
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		for i, line := range oneBlock(0) {
			logs := h.server.Ship(line)
			firstRecord(logs).Attributes().PutInt("line", int64(i))
			h.send(logs)
		}
		got := h.wait(0)
		require.Len(t, got.Records, 1)
		assert.Equal(t, "0", got.Records[0].Attrs["line"])
		assert.Equal(t, []map[string]string{{"host.name": "node1"}}, h.sink.Resources())
	})
}

func TestIncomingTimeGivesYearAndZone(t *testing.T) {
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		logs := h.server.Ship(`I0101 08:59:59.500000       1 a.go:1] "In Tokyo"`)
		firstRecord(logs).SetTimestamp(pcommon.NewTimestampFromTime(time.Date(2019, 12, 31, 23, 59, 59, 6e8, time.UTC)))
		h.send(logs)
		assert.Equal(t, time.Date(2019, 12, 31, 23, 59, 59, 5e8, time.UTC), h.wait(pastFlush).Records[0].Time)
	})
}

func TestOneTimeForManyLinesIsNoZone(t *testing.T) {
	log := logtest.Print(slices.Concat(logtest.Crowd(1, 0, time.Second), logtest.Crowd(1, time.Hour, time.Second))...)
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		h.send(h.server.Ship(log))
		assert.Equal(t, &logtest.Decode(log).Output, h.wait(pastFlush))
	})
}

func TestOtherWitnessesGiveWhatTheirFilesGive(t *testing.T) {
	for _, name := range []string{"cp-2/audit", "cp-2/etcd", "cp-2/kube-scheduler"} {
		log := logtest.Read(t, "lab/v1.33-default/logs/"+name+".log.gz")
		withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
			h.send(h.server.Ship(logtest.Lines(log)...))
			want, got := logtest.Decode(log), h.wait(pastFlush)
			assert.Equal(t, want.Spans, got.Spans, name)
			assert.Equal(t, want.Bodies(), got.Bodies(), name)
		})
	}
}

func TestAuditEventAsAMapOrIndented(t *testing.T) {
	event := logtest.Event{Took: time.Second}.String()
	var members map[string]any
	require.NoError(t, json.Unmarshal([]byte(event), &members))
	asMap := new(logtest.Shipper).Ship("")
	require.NoError(t, firstRecord(asMap).Body().SetEmptyMap().FromRaw(members))
	for _, logs := range []plog.Logs{asMap, new(logtest.Shipper).Ship(logtest.Indented(event)), new(logtest.Shipper).Ship(logtest.Lines(logtest.Indented(event))...)} {
		withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
			h.send(logs)
			got := h.wait(pastFlush)
			assert.Equal(t, logtest.Decode(event).Spans, got.Spans)
			assert.Len(t, got.Records, 1)
		})
	}
}

func TestOtherRecordsPassUnchanged(t *testing.T) {
	logs := new(logtest.Shipper).Ship("GET / 200", "", "  padded ", "Exception\n\tat Main.java:1\n", `{"kind":"Event"}`,
		"Dec 25 10:00:00 node1 sshd[1]: session opened", strings.Repeat("x", 1<<20), "map", "number", "bytes", "text as bytes",
		`{"log":"say \"a\"\nand b\n","stream":"stdout","time":"2026-04-07T09:43:10Z"}`, `ts="2026-04-07 09:43:10" level=info msg="a \"b\"" component=etcd`)
	scope := logs.ResourceLogs().At(0).ScopeLogs().At(0)
	scope.Scope().SetName("agent")
	scope.LogRecords().At(7).Body().SetEmptyMap().PutStr("msg", "no time")
	scope.LogRecords().At(8).Body().SetInt(7)
	scope.LogRecords().At(9).Body().SetEmptyBytes().FromRaw([]byte{0xff, 0, 1})
	scope.LogRecords().At(10).Body().SetEmptyBytes().FromRaw([]byte("text"))
	for _, record := range scope.LogRecords().All() {
		record.SetSeverityText("notice")
		record.Attributes().PutBool("kept", true)
	}

	var got consumertest.LogsSink
	r := start(t, defaultConfig(), &got, consumertest.NewNop())
	defer r.stop()
	r.send(logs)
	require.Len(t, got.AllLogs(), 1)
	asJSON := func(logs plog.Logs) string {
		text, err := new(plog.JSONMarshaler).MarshalLogs(logs)
		require.NoError(t, err)
		return strings.ReplaceAll(string(text), strings.Repeat("x", 1<<20), "long")
	}
	assert.Equal(t, asJSON(logs), asJSON(got.AllLogs()[0]))
}

func TestMixedSourcesStayApart(t *testing.T) {
	// The same log twice has the same block numbers, which only the source can tell apart.
	log := logtest.Capture(t, "1.34.3-v2")
	once := logtest.Decode(log)
	want := &logtest.Output{Spans: slices.Concat(once.Spans, once.Spans)}
	for _, by := range []string{"resource", "stream"} {
		config := defaultConfig()
		config.SourceAttributes = []string{"stream"}
		withHarness(t, config, func(t *testing.T, h *harness) {
			random := rand.New(rand.NewPCG(7, 7))
			servers, left := []logtest.Shipper{{Host: "a"}, {Host: "b"}}, [][]string{logtest.Lines(log), logtest.Lines(log)}
			for len(left[0])+len(left[1]) > 0 {
				request := plog.NewLogs()
				for range 1 + random.IntN(5) {
					if i := random.IntN(2); len(left[i]) > 0 {
						logs := servers[i].Ship(left[i][0])
						if left[i] = left[i][1:]; by == "stream" {
							logs.ResourceLogs().At(0).Resource().Attributes().Clear()
							firstRecord(logs).Attributes().PutStr("stream", servers[i].Host)
						}
						logs.ResourceLogs().MoveAndAppendTo(request.ResourceLogs())
					}
				}
				h.send(request)
			}
			assert.Equal(t, want.SortedSpans(), h.wait(pastFlush).SortedSpans(), by)
		})
	}
}

func requireIncomplete(t *testing.T, got *logtest.Output, blocks int) {
	t.Helper()
	require.Len(t, got.Records, blocks)
	require.Len(t, got.Items("root"), blocks)
	for _, s := range got.Spans {
		require.Equal(t, "true", s.Attrs[attr.TraceIncomplete])
	}
}

func TestWhatExpiresOrIsPendingGoesOutMarked(t *testing.T) {
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		h.send(h.server.Ship(oneBlock(0)[:2]...))
		require.Empty(t, h.wait(4*time.Second).Records)
		requireIncomplete(t, h.wait(2*time.Second), 1)

		h.send(h.server.Ship(oneBlock(time.Minute)[:2]...))
		h.stop()
		requireIncomplete(t, h.sink.Output(), 2)
	})
}

func TestSourcesAreBoundedAndLoseNothing(t *testing.T) {
	withHarness(t, defaultConfig(), func(t *testing.T, h *harness) {
		const servers = 20_480 + 10
		for i := range servers {
			h.send((&logtest.Shipper{Host: fmt.Sprint(i)}).Ship(oneBlock(0)[0]))
		}
		c := h.inlets[0].(inlet).Component
		sources := func() int {
			c.mu.Lock()
			defer c.mu.Unlock()
			return len(c.streams.byKey)
		}
		assert.LessOrEqual(t, sources(), maxSources)
		assert.EqualValues(t, 1, h.ownMetrics()["bounds_reached/sources"])
		requireIncomplete(t, h.wait(pastFlush), servers)
		h.wait(forgetAfter)
		assert.Zero(t, sources())
	})
}

func TestBadSettingsNameTheKey(t *testing.T) {
	require.NoError(t, defaultConfig().Validate())
	err := (&Config{Timezone: "Mars/Olympus", Year: 26, Steps: "none"}).Validate()
	for _, key := range []string{"timezone", "year", "steps", "force_flush_period"} {
		assert.ErrorContains(t, err, "'"+key+"' must be")
	}
}
