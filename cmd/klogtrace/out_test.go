package main

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func folderContents(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	contents := map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		require.NoError(t, err)
		contents[entry.Name()] = string(text)
	}
	return contents
}

func earlierOutput(t *testing.T) (dir string, contents map[string]string) {
	dir = t.TempDir()
	succeed(t, oneRecord, "convert", "--out", dir, "-")
	return dir, folderContents(t, dir)
}

func TestOutDashIsStandardOutput(t *testing.T) {
	text, dir := logtest.Capture(t, "1.34.3-v2"), t.TempDir()
	t.Chdir(dir)
	got := succeed(t, text, "convert", "--out", "-", "-")
	assert.Contains(t, got.err, "Output: standard output")
	assert.Empty(t, folderContents(t, dir))

	files := map[string]string{}
	for line := range strings.Lines(got.out) {
		name := "logs.jsonl"
		if strings.HasPrefix(line, `{"resourceSpans":`) {
			name = "traces.jsonl"
		}
		files[name] += line
	}
	for name, lines := range files {
		require.NoError(t, os.WriteFile(name, []byte(lines), 0o600))
	}
	assert.Equal(t, &logtest.Decode(text).Output, logtest.ReadFolder(t, dir).OfLines())
}

func TestRefusedInputLeavesNoTrace(t *testing.T) {
	picture := logtest.WriteFile(t, "picture.png", "\x89PNG\r\n\x1a\n"+strings.Repeat("\x00\x01\x02\xff", 500))
	dir, before := earlierOutput(t)
	for _, paths := range [][]string{{picture}, {logtest.Path(t, logtest.StallSample), picture}} {
		got := klogtrace(t, "", append([]string{"convert", "--out", dir}, paths...)...)
		assert.Equal(t, 1, got.code)
		assert.Equal(t, before, folderContents(t, dir))
	}

	parent := t.TempDir()
	assert.Equal(t, 1, klogtrace(t, "", "convert", "--out", filepath.Join(parent, "new", "out"), picture).code)
	assert.Empty(t, folderContents(t, parent))

	assert.Equal(t, 1, klogtrace(t, "", "convert", "--out", parent, logtest.Path(t, logtest.StallSample), picture).code)
	assert.NotEmpty(t, logtest.ReadFolder(t, parent).Spans, "with nothing to replace, the other log is kept")
}

func refusedRun(t *testing.T, dir string) (stderr string) {
	return failAfterOneBatch(t.Context(), t, dir, func(w http.ResponseWriter) { w.WriteHeader(http.StatusForbidden) })
}

func interruptedRun(t *testing.T, dir string) (stderr string) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	return failAfterOneBatch(ctx, t, dir, func(http.ResponseWriter) { interrupt() })
}

// failAfterOneBatch runs convert with an endpoint that calls fail once the first batch has reached dir.
func failAfterOneBatch(ctx context.Context, t *testing.T, dir string, fail func(http.ResponseWriter)) (stderr string) {
	setOTLP(t, nil)
	var calls atomic.Int32
	backend := logtest.NewBackend(t, func(w http.ResponseWriter, _ *http.Request) bool {
		if calls.Add(1) > 1 {
			fail(w)
		}
		return true
	})
	var messages strings.Builder
	c := console{strings.NewReader(strings.Repeat(oneRecord, 20_000)), io.Discard, &messages}
	assert.NotZero(t, run(ctx, []string{"convert", "--out", dir, "--otlp", backend.URL, "-"}, c))
	return messages.String()
}

func TestRunThatStopsNeverReplacesEarlierOutput(t *testing.T) {
	for name, stop := range map[string]func(*testing.T, string) string{"interrupt": interruptedRun, "refusal": refusedRun} {
		dir, before := earlierOutput(t)
		assert.Contains(t, stop(t, dir), "Left as they were: ", name)
		assert.Equal(t, before, folderContents(t, dir), name)

		fresh := t.TempDir()
		assert.Contains(t, stop(t, fresh), "Incomplete output: ", name)
		assert.NotEmpty(t, logtest.ReadFolder(t, fresh).Records, name)
		assert.Len(t, folderContents(t, fresh), 2, name)
	}
}

func TestLogThatBreaksOffReplacesEarlierOutput(t *testing.T) {
	whole := logtest.Gzip(t, logtest.Capture(t, "1.34.3-v2"))
	dir, before := earlierOutput(t)
	got := klogtrace(t, string(whole[:20]), "convert", "--out", dir, "-")
	assert.Equal(t, 1, got.code)
	assert.Equal(t, before, folderContents(t, dir), "nothing was read")

	got = klogtrace(t, string(whole[:len(whole)*3/4]), "convert", "--out", dir, "-")
	assert.Equal(t, 1, got.code)
	assert.Contains(t, got.err, "Incomplete output: ")
	assert.NotEmpty(t, logtest.ReadFolder(t, dir).Spans)
}
