package main

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/savedlog"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func convertToFolder(t *testing.T, stdin string, args ...string) (got *logtest.Output, summary string) {
	t.Helper()
	dir := t.TempDir()
	summary = succeed(t, stdin, append([]string{"convert", "--out", dir}, args...)...).err
	return logtest.ReadFolder(t, dir), summary
}

func TestSamples(t *testing.T) {
	files, err := filepath.Glob(logtest.Path(t, "samples/*.txt"))
	require.NoError(t, err)
	got, summary := convertToFolder(t, "", files...)
	assert.Contains(t, summary, "Read 5 files: 1,787 records and 236 Trace blocks, which gave 601 spans.")
	assert.Len(t, got.Records, 1787)
	assert.Len(t, got.Spans, 601)
}

func TestOutputAndItsOrderAreTheSameOnAnyNumberOfCores(t *testing.T) {
	log := strings.Repeat(logtest.PlainCorpus(t), 5)
	want := &logtest.Decode(log).Output
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 8} {
		runtime.GOMAXPROCS(cores)
		got, _ := convertToFolder(t, log, "-")
		require.Equal(t, want, got.OfLines())
	}
}

func TestEveryFormInAFileWithAnAwkwardName(t *testing.T) {
	log := logtest.Capture(t, "1.34.3-vmodule")
	want := logtest.Decode(log).Spans
	forms := logtest.Forms()
	forms["gzip"] = func(log string) string { return string(logtest.Gzip(t, log)) }
	for name, form := range forms {
		got, _ := convertToFolder(t, "", logtest.WriteFile(t, "journal d'été [1].log", form(log)))
		require.Equal(t, want, got.Spans, name)
	}
}

func TestSummarySaysWhatIsAmiss(t *testing.T) {
	block := logtest.Print(logtest.Crowd(1, 0, time.Second)...)
	for log, want := range map[string]string{
		logtest.Capture(t, "1.34.3-default"): decode.VerbosityAdvice,
		"hello\n":                            "the input has no klog records",
		"hello\n" + block:                    "Not klog: 1 line, kept as plain records.",
		logtest.Lines(block)[0]:              "Damaged: 1 block",
	} {
		got, summary := convertToFolder(t, log, "-")
		assert.Contains(t, summary, want)
		assert.NotEmpty(t, got.Records)
	}
}

func TestLogThatBreaksOffIsDeliveredAndFails(t *testing.T) {
	whole, dir := logtest.Gzip(t, logtest.Capture(t, "1.34.3-v2")), t.TempDir()
	got := klogtrace(t, "", "convert", "--out", dir, logtest.WriteFile(t, "cut.gz", string(whole[:len(whole)*3/4])))
	assert.Equal(t, 1, got.code)
	assert.Contains(t, got.err, "cut.gz")
	assert.NotEmpty(t, logtest.ReadFolder(t, dir).Spans)
}

func TestFlagsReachTheOutput(t *testing.T) {
	dir := t.TempDir()
	succeed(t, "I0102 09:00:00.000000       1 a.go:1] hi\n", "convert", "--out", dir, "--year", "2020", "--timezone", "Asia/Tokyo", "--resource", "host.name=n1", "-")
	assert.Equal(t, time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC), logtest.ReadFolder(t, dir).Records[0].Time)
	text, err := os.ReadFile(filepath.Join(dir, "logs.jsonl"))
	require.NoError(t, err)
	assert.Contains(t, string(text), `{"key":"host.name","value":{"stringValue":"n1"}}`)
}

func TestShiftToNow(t *testing.T) {
	file := func(start time.Duration) string {
		return logtest.WriteFile(t, "a.log", logtest.Print(logtest.Crowd(1, start, time.Second)...))
	}
	before := time.Now().Truncate(time.Millisecond).Add(-time.Millisecond)
	got, _ := convertToFolder(t, logtest.Print(logtest.Crowd(1, 0, time.Second)...), "--shift-to-now", "-", file(-time.Minute), file(-100*time.Hour))
	require.Len(t, got.Records, 3)
	assert.WithinRange(t, got.Records[0].Time, before, time.Now())
	assert.Equal(t, time.Minute, got.Records[0].Time.Sub(got.Records[1].Time), "logs of one incident move together")
	assert.WithinRange(t, got.Records[2].Time, before, time.Now(), "an older one moves by itself")
}

func TestSendsToEndpointsThroughABusySpell(t *testing.T) {
	var calls atomic.Int32
	both := logtest.NewBackend(t, func(w http.ResponseWriter, r *http.Request) bool {
		assert.Equal(t, "team", r.Header.Get("X-Scope-OrgID"))
		if calls.Add(1) == 2 {
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		}
		return false
	})
	spansOnly := logtest.NewBackend(t, nil)
	log := logtest.Capture(t, "1.34.3-v2")
	want := &logtest.Decode(log).Output
	t.Chdir(t.TempDir())
	succeed(t, log, "convert", "--header", "X-Scope-OrgID=team", "--otlp", both.URL, "--otlp", spansOnly.URL+"/v1/traces", "-")
	assert.Equal(t, want, both.Output().OfLines())
	assert.Equal(t, &logtest.Output{Spans: want.Spans}, spansOnly.Output().OfLines())
	assert.NoDirExists(t, defaultOut)
}

func TestEndpointThatDoesNotTakeTheDataFails(t *testing.T) {
	answer := func(status int, contentType, body string) string {
		return logtest.NewBackend(t, func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("Content-Type", contentType)
			w.Header().Set("Location", "/login")
			w.WriteHeader(status)
			_, err := w.Write([]byte(body))
			return assert.NoError(t, err)
		}).URL
	}
	rejectsTwo := "\x0a\x07\x08\x02\x12\x03old"
	addresses := map[string]string{
		`400 Bad Request: "entry too far behind"`: answer(http.StatusBadRequest, "text/plain", "entry too far behind"),
		"end the URL in /v1/traces or /v1/logs":   answer(http.StatusNotFound, "text/plain", ""),
		"the answer is a web page":                answer(http.StatusOK, "text/html", "<html>"),
		"302 Found":                               answer(http.StatusFound, "text/plain", ""),
		` items: "old"`:                           answer(http.StatusOK, "application/x-protobuf", rejectsTwo),
	}
	closed := logtest.NewBackend(t, nil)
	closed.Close()
	addresses["connection refused"] = closed.URL
	for want, address := range addresses {
		got := klogtrace(t, "", "convert", "--otlp", strings.Replace(address, "//", "//user:secret@", 1), logtest.Path(t, logtest.StallSample))
		assert.Equal(t, 1, got.code, want)
		assert.Contains(t, got.err, want)
		assert.NotContains(t, got.err, "secret")
	}
}

func TestProgressLine(t *testing.T) {
	log := &savedlog.Log{Size: 400e6}
	log.Progress.Store(100e6)
	assert.Equal(t, "read 100 of 400 MB (25%)", progressLine([]*savedlog.Log{log}))
	log.Size = 0
	assert.Equal(t, "read 100 MB", progressLine([]*savedlog.Log{log}))
}
