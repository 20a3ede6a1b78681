package savedlog

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

const (
	record = "I0407 09:43:10.000000       1 a.go:1] started\n"
	block  = `I0407 09:43:12.000000       1 trace.go:236] Trace[7]: "Get" url:/api (07-Apr-2021 09:43:11.000) (total time: 1000ms):` +
		"\nTrace[7]: [1s] [1s] END\n"
)

func openFile(t *testing.T, text string) *Log {
	t.Helper()
	log, err := Open(t.Context(), logtest.WriteFile(t, "apiserver.log", text), nil)
	require.NoError(t, err)
	return log
}

func openPipe(t *testing.T, text string) *Log {
	t.Helper()
	log, err := Open(t.Context(), "-", iotest.HalfReader(strings.NewReader(text)))
	require.NoError(t, err)
	return log
}

var openers = map[string]func(*testing.T, string) *Log{"file": openFile, "pipe": openPipe}

func read(ctx context.Context, log *Log) (*logtest.Output, error) {
	var batch telemetry.Batch
	_, err := log.Decode(ctx, decode.Options{Emit: batch.Add})
	var out logtest.Output
	var steps telemetry.Steps
	resource := telemetry.FileResource("", nil)
	out.AddLogs(batch.Logs(resource, "", logtest.FileTime))
	out.AddTraces(batch.Traces(resource, steps))
	return &out, err
}

func mustRead(t *testing.T, log *Log) *logtest.Output {
	t.Helper()
	out, err := read(t.Context(), log)
	require.NoError(t, err)
	return out
}

func newestFirst(log string) string {
	lines := slices.Collect(strings.Lines(log))
	slices.Reverse(lines)
	return strings.Join(lines, "")
}

var asLokiJSON = logtest.EachLine(func(line string, at time.Time) string {
	return `{"line":` + logtest.JSON(line) + `,"timestamp":` + logtest.JSON(at) + `}`
})

func asInsights(log string) string {
	return "@timestamp,@message\n" + logtest.EachLine(func(line string, at time.Time) string {
		return at.Format("2006-01-02 15:04:05.000") + `,"` + strings.ReplaceAll(line, `"`, `""`) + `"`
	})(log)
}

func TestLogsAndExportsInEveryEncoding(t *testing.T) {
	clean := logtest.Capture(t, "1.20.3-default")
	want := mustRead(t, openFile(t, clean))
	require.NotEmpty(t, want.Spans)

	forms := logtest.Forms()
	gzipped := func(text string) string { return string(logtest.Gzip(t, text)) }
	for shape, text := range map[string]string{
		"log":          clean,
		"logcli":       newestFirst(logtest.Dated(time.RFC3339, " {} ")(clean)),
		"logcli jsonl": newestFirst(asLokiJSON(clean)),
		"logcli raw":   newestFirst(clean),
		"insights":     asInsights(clean),
	} {
		for encoding, encode := range map[string]logtest.Form{
			"gzip":           gzipped,
			"crlf":           forms["crlf"],
			"bom":            forms["byte order mark"],
			"utf-16be":       forms["utf-16be"],
			"gzipped utf-16": func(text string) string { return gzipped(forms["utf-16le"](text)) },
			"leading zeros":  func(text string) string { return strings.Repeat("\x00", 100_000) + text },
		} {
			for input, open := range openers {
				t.Run(shape+"/"+encoding+"/"+input, func(t *testing.T) {
					got := mustRead(t, open(t, encode(text)))
					assert.Equal(t, want.SortedSpans(), got.SortedSpans())
					assert.Len(t, got.Records, len(want.Records))
				})
			}
		}
	}
}

func TestTruncatedGzipGivesWhatCameBefore(t *testing.T) {
	clean := logtest.Capture(t, "1.34.3-v2")
	for _, text := range []string{clean, asLokiJSON(clean), asInsights(clean), logtest.Dated(time.RFC3339, " {} ")(clean)} {
		zipped := logtest.Gzip(t, text)
		log := openFile(t, string(zipped[:len(zipped)/2]))
		got, err := read(t.Context(), log)
		require.ErrorContains(t, err, log.Name+": the file is cut short")
		assert.Greater(t, len(got.Records), 100)
	}
}

func TestOpenRefusesByName(t *testing.T) {
	dir := t.TempDir()
	missing := filepath.Join(dir, "missing.log")
	_, err := Open(t.Context(), missing, nil)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.Equal(t, 1, strings.Count(err.Error(), missing))

	_, err = Open(t.Context(), dir, nil)
	require.EqualError(t, err, dir+": is a directory")

	zeros := logtest.WriteFile(t, "core", "\x00\x00\x00")
	_, err = Open(t.Context(), zeros, nil)
	require.EqualError(t, err, zeros+": "+logfile.ErrNotText.Error())
}

func TestBinaryDataWithNoParsedRecordIsNotText(t *testing.T) {
	binary := strings.Repeat("\x7fELF\x02\x01\x00\x00", 100)
	inParts := strings.Repeat("\x01\xff", decode.MaxBody)
	for input, open := range openers {
		for _, text := range []string{binary, string(logtest.Gzip(t, binary)), inParts} {
			log := open(t, text)
			got, err := read(t.Context(), log)
			require.ErrorContains(t, err, log.String()+": not a text file", input)
			assert.NotEmpty(t, got.Records, input)
		}
		assert.Len(t, mustRead(t, open(t, binary+"\n"+record)).Records, 2, input)
		assert.Len(t, mustRead(t, open(t, "not klog\n")).Records, 1, input)
	}
}

func TestJoinedFilesMayEachHaveAByteOrderMark(t *testing.T) {
	forms := logtest.Forms()
	later := strings.ReplaceAll(block, "[7]", "[8]")
	for shape, write := range map[string]logtest.Form{
		"log":          func(log string) string { return log },
		"cri":          forms["cri"],
		"docker":       forms["docker json"],
		"logcli":       logtest.Dated(time.RFC3339, " {} "),
		"logcli jsonl": func(log string) string { return strings.TrimSpace(asLokiJSON(log)) },
		"insights":     asInsights,
	} {
		want := mustRead(t, openFile(t, write(block)+write(later)))
		require.Len(t, want.Spans, 2, shape)
		for _, encoding := range []string{"byte order mark", "utf-16le", "utf-16be"} {
			encode := forms[encoding]
			got := mustRead(t, openFile(t, encode(write(block))+encode(write(later))))
			assert.Equal(t, want, got, "%s in %s", shape, encoding)
		}
	}
}

func TestAnExportShowsInItsFirst64KiB(t *testing.T) {
	const event = `{"line":"one","timestamp":"2026-04-07T09:43:12Z"}`
	bodies := func(blank int) []string {
		return mustRead(t, openPipe(t, strings.Repeat("\n", blank)+event)).Bodies()
	}
	assert.Equal(t, []string{"one"}, bodies(64<<10-len(event)))
	assert.Equal(t, []string{event}, bodies(64<<10))
}

func TestEmptyLog(t *testing.T) {
	for input, open := range openers {
		assert.Empty(t, mustRead(t, open(t, "")).Records, input)
	}
}

func TestYearComesFromALaterBlock(t *testing.T) {
	const count = 3000 // more than one read
	for input, open := range openers {
		got := mustRead(t, open(t, strings.Repeat(record, count)+block))
		require.Len(t, got.Records, count+1, input)
		assert.Equal(t, 2021, got.Records[0].Time.Year(), input)
	}
}

func TestYearComesFromAnExportThatWasUploadedLate(t *testing.T) {
	got := mustRead(t, openPipe(t, "2019-04-07T09:50:00Z {} "+record))
	require.Len(t, got.Records, 1)
	assert.Equal(t, time.Date(2019, time.April, 7, 9, 43, 10, 0, time.UTC), got.Records[0].Time)
}

func TestSpoolLetsAPipeBeDecodedTwice(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	for _, text := range []string{record + block, newestFirst(asLokiJSON(record + block))} {
		log := openPipe(t, text)
		require.NoError(t, log.Spool())
		assert.Equal(t, int64(len(text)), log.Size)
		assert.Empty(t, log.FileName())

		first := mustRead(t, log)
		assert.Len(t, first.Records, 2)
		assert.Equal(t, first, mustRead(t, log))
		assert.Equal(t, log.Size, log.Progress.Load())

		require.NoError(t, log.Close())
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, left)
	}
}

func TestSpoolLeavesAFileAlone(t *testing.T) {
	log := openFile(t, record)
	require.NoError(t, log.Spool())
	require.NoError(t, log.Close())
	assert.FileExists(t, log.Path())
	assert.Equal(t, "apiserver.log", log.FileName())
}

func TestDecodeStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := read(ctx, openFile(t, record))
	require.ErrorIs(t, err, context.Canceled)
}

func TestSurveyFileStartsAtItsOffset(t *testing.T) {
	path := logtest.WriteFile(t, "apiserver.log", block+strings.ReplaceAll(block, "2021", "2022"))
	assert.Equal(t, 2021, logfile.Survey(t.Context(), path, 0).NotAfter.Year())
	assert.Equal(t, 2022, logfile.Survey(t.Context(), path, int64(len(block))).NotAfter.Year())
}
