package cloudexport

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func decodeClean(logs ...string) *logtest.Output {
	var out logtest.Output
	for _, log := range logs {
		result := logtest.Decode(log)
		out.Spans, out.Records = append(out.Spans, result.Spans...), append(out.Records, result.Records...)
	}
	return &out
}

func requireSameSpans(t *testing.T, want *logtest.Output, got *logtest.Result) {
	t.Helper()
	require.NotEmpty(t, want.Spans)
	lost, extra := logtest.Compare(&logtest.Output{Spans: want.Spans}, &logtest.Output{Spans: got.Spans})
	require.Empty(t, lost)
	require.Zero(t, extra)
	require.Len(t, got.Records, len(want.Records))
}

func TestExportsGiveTheSpansOfTheCleanLogs(t *testing.T) {
	a, b := logtest.Capture(t, "1.34.3-electors"), logtest.Capture(t, "1.17.5-default")
	want := decodeClean(a, b)
	for name, exporter := range exporters {
		for order, arrange := range orders {
			for _, joined := range []bool{false, true} {
				t.Run(fmt.Sprintf("%s/%s/joined=%t", name, order, joined), func(t *testing.T) {
					t.Parallel()
					events := mix(ship("a", a, exporter.precision, joined), ship("b", b, exporter.precision, joined))
					export := exporter.write(arrange(events))
					lines, err := readLines(t, export, maxHeld)
					require.NoError(t, err)
					require.Len(t, lines, len(events))

					got := decodeLines(export, lines)
					requireSameSpans(t, want, got)
					if name != "logcli" && name != "tail" { // these trim each event
						lost, _ := logtest.Compare(want, &got.Output)
						assert.Len(t, lost, 1, "only the line before the first header may differ: it takes the export's time")
					}
					sources := map[string]bool{}
					for _, l := range lines {
						sources[l.Source] = true
					}
					assert.Len(t, sources, 2)
					assert.Contains(t, sources, exporter.source)
				})
			}
		}
	}
}

// Two servers that print the same lines at the same times are the hardest to keep apart.
func TestServersThatWriteAtOnce(t *testing.T) {
	for _, capture := range []string{"1.20.3-default", "1.34.3-v2-json"} {
		log := logtest.Capture(t, capture)
		for order, arrange := range orders {
			t.Run(capture+"/"+order, func(t *testing.T) {
				events := mix(ship("a", log, time.Second, false), ship("b", log, time.Second, false))
				requireSameSpans(t, decodeClean(log, log), decodeExport(t, eachEvent(lokiLine)(arrange(events))))
			})
		}
	}
}

func TestExportsThatNameNoServer(t *testing.T) {
	log := logtest.Capture(t, "1.34.3-v2")
	want := decodeClean(log)
	dated := func(layout string) func([]shipped) string {
		return eachEvent(func(e shipped) string { return e.at.Format(layout) + e.text })
	}
	for _, joined := range []bool{false, true} {
		events := ship("a", log, time.Second, joined)
		for name, export := range map[string]string{
			"tail short":       dated("2006-01-02T15:04:05 ")(events),
			"logcli no labels": dated(time.RFC3339 + " ")(reversed(events)),
			"logcli raw":       dated("")(reversed(events)),
		} {
			t.Run(fmt.Sprintf("%s/joined=%t", name, joined), func(t *testing.T) {
				got := decodeExport(t, export)
				assert.Equal(t, want.SortedSpans(), got.SortedSpans())
				assert.Empty(t, got.Warnings)
			})
		}
	}
}

func TestTiesMayChangeDirection(t *testing.T) {
	log := logtest.Capture(t, "1.34.3-v2")
	var events []shipped
	for rest, turn := ship("a", log, time.Millisecond, false), 0; len(rest) > 0; turn++ {
		n := 1
		for n < len(rest) && rest[n].at.Equal(rest[0].at) {
			n++
		}
		if turn%2 == 0 {
			slices.Reverse(rest[:n])
		}
		events, rest = append(events, rest[:n]...), rest[n:]
	}
	assert.Equal(t, decodeClean(log).SortedSpans(), decodeExport(t, insightsTable(events)).SortedSpans())
}

func TestPagesMayOverlapAndComeInAnyOrder(t *testing.T) {
	log := logtest.Capture(t, "1.34.3-v2")
	events := ship("a", log, time.Millisecond, false)
	gap := len(events) / 2
	for events[gap].at.Equal(events[gap-1].at) {
		gap++
	}
	write := exporters["filter-log-events"].write
	requireSameSpans(t, decodeClean(log), decodeExport(t, write(events[gap:])+write(events)))
}

func TestGoogleLaterLinesArriveAfterManyHeaders(t *testing.T) {
	log := logtest.Capture(t, "1.34.3-v2")
	events := ship("a", log, time.Microsecond, false)
	for i := range events {
		events[i].at = events[i].at.Add(time.Minute) // googleEntry dates a header by its own clock
	}
	assert.Equal(t, decodeClean(log).SortedSpans(), decodeExport(t, eachEvent(googleEntry)(events)).SortedSpans())
}

func TestShuffledBlock(t *testing.T) {
	block := []string{
		`I0407 09:43:12.000000       1 trace.go:236] Trace[7]: "Get" url:/api (07-Apr-2026 09:43:11.000) (total time: 1000ms):`,
		`Trace[7]: ---"one" 400ms (09:43:11.400)`,
		`Trace[7]: ---"two" 600ms (09:43:12.000)`,
		`Trace[7]: [1s] [1s] END`,
	}
	read := func(order ...int) (string, error) {
		var events []shipped
		for _, i := range order {
			events = append(events, shipped{"a", block[i], time.Date(2026, 4, 7, 9, 43, 12, 0, time.UTC), i})
		}
		lines, err := readLines(t, insightsTable(events), maxHeld)
		return strings.Join(decodeLines("", lines).Bodies(), "|"), err
	}
	body, err := read(1, 3, 0)
	require.NoError(t, err)
	assert.Contains(t, body, "(total time: 1000ms):\n"+block[1]+"\n"+block[3])

	body, err = read(1, 3, 0, 2)
	require.ErrorContains(t, err, "the lines of Trace[7] share the timestamp 2026-04-07T09:43:12Z and are shuffled")
	assert.NotContains(t, body, "|")
}

func TestSpillingChangesNothing(t *testing.T) {
	events := ship("a", logtest.Capture(t, "1.34.3-v2"), time.Second, false)
	export := exporters["azure storage"].write(reversed(events))
	want, err := readLines(t, export, maxHeld)
	require.NoError(t, err)

	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	requireNoFiles := func() {
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Empty(t, left)
	}
	const limit = 16 << 10
	require.Greater(t, len(export), 10*limit)
	got, err := readLines(t, export, limit)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	requireNoFiles()

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err = detect(export).read(ctx, strings.NewReader(export), limit, func(frame.Line) { cancel() })
	require.ErrorIs(t, err, context.Canceled)
	requireNoFiles()
}

func TestOnlyAnExportOver16MiBNeedsATemporaryFile(t *testing.T) {
	file := logtest.WriteFile(t, "file", "")
	t.Setenv("TMPDIR", filepath.Join(file, "tmp"))
	row := "1775554993000," + strings.Repeat("x", 256<<10) + "\n"

	lines, err := readLines(t, csvStart+strings.Repeat(row, 63), maxHeld)
	require.NoError(t, err)
	assert.Len(t, lines, 64)

	for _, rows := range []int{65, 200} {
		_, err = readLines(t, csvStart+strings.Repeat(row, rows), maxHeld)
		require.ErrorContains(t, err, "sorting the export needs a temporary file (TMPDIR says where)")
		require.ErrorContains(t, err, file)
		require.ErrorIs(t, err, syscall.ENOTDIR)
	}
}

func TestEventsGoToDiskInSlicesOf1KiB(t *testing.T) {
	s := sorter{input: make(chan event, 4)}
	s.add(t.Context(), event{text: strings.Repeat("x", 2<<10+1)})
	close(s.input)
	var lengths []int
	for slice := range s.input {
		lengths = append(lengths, len(slice.text))
	}
	assert.Equal(t, []int{1 << 10, 1 << 10, 1}, lengths)
}

func TestEventsComeBackFromDiskUnchanged(t *testing.T) {
	var want []event
	for i, length := range []int{0, 1, maxSlice / 2, maxSlice/2 + 1, 5 * maxSlice, 0} {
		want = append(want, event{
			writer: writer{"source", "stream"}, id: "id\xff", position: int64(i),
			time: time.Time{}.Add(time.Duration(i / 2)), text: strings.Repeat("a\xff", length),
		})
	}
	s := sorter{limit: 2 * maxSlice}
	for _, e := range want {
		s.add(t.Context(), e)
	}
	var got []event
	require.NoError(t, s.drain(t.Context(), func(e event) { got = append(got, e) }))
	assert.Equal(t, want, got)
}

func TestAuditEventStaysARecord(t *testing.T) {
	got := decodeExport(t, `@timestamp,@message
2026-04-07 09:43:12.001,I0407 09:43:12.000000       1 a.go:1] free text
2026-04-07 09:43:12.002,"{""kind"":""Event""}"
`)
	assert.ElementsMatch(t, []string{"free text", `{"kind":"Event"}`}, got.Bodies())
}

func TestOrdinaryLogsAreNoExports(t *testing.T) {
	log := logtest.Capture(t, "1.34.3-default")
	for name, form := range logtest.Forms() {
		assert.Nil(t, detect(form(log)), name)
	}
	for _, prefix := range []string{" ", " stderr F ", " node1 k3s[812]: ", " node1 kube-apiserver: "} {
		for _, layout := range []string{"2006-01-02T15:04:05.000000-07:00", "2006-01-02T15:04:05-07:00", time.RFC3339} {
			assert.Nil(t, detect(logtest.Dated(layout, prefix)(log)), layout+prefix)
		}
	}
	for _, name := range logtest.RealLogs(t) {
		assert.Nil(t, detect(logtest.Read(t, name)), name)
	}
	for _, text := range []string{
		"", "{", "[", "[INFO] started\n", "@message\n",
		`{"timestamp":1775554992000,"message":"started"}`,
		`{"timestamp":"2026-04-07T09:43:12Z","line":"started","level":"info"}`,
		`{"kind":"Event","apiVersion":"audit.k8s.io/v1"}`,
		`{"records":[{"name":"a"}]}`,
		`2026-04-07T09:43:12Z {"level":"warn","msg":"a=\"b\""}`,
	} {
		assert.Nil(t, detect(text), text)
	}
}
