package deliver

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

func readFile(t *testing.T, dir, name string) string {
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(data)
}

func TestFolderHoldsOneRequestALine(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "out")
	folder, err := NewFolder(dir)
	require.NoError(t, err)
	logs, traces := oneOfEach()
	for _, spans := range []ptrace.Traces{traces, ptrace.NewTraces()} {
		p, err := folder.Encode(logs, spans)
		require.NoError(t, err)
		require.NoError(t, folder.Send(t.Context(), p))
	}
	require.NoError(t, folder.Commit())
	require.NoError(t, folder.Close())

	logsJSON, err := new(plog.JSONMarshaler).MarshalLogs(logs)
	require.NoError(t, err)
	tracesJSON, err := new(ptrace.JSONMarshaler).MarshalTraces(traces)
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat(string(logsJSON)+"\n", 2), readFile(t, dir, "logs.jsonl"))
	assert.Equal(t, string(tracesJSON)+"\n", readFile(t, dir, "traces.jsonl"))
}

func names(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func fill(t *testing.T, dir, text string) *Folder {
	folder, err := NewFolder(dir)
	require.NoError(t, err)
	require.NoError(t, folder.Send(t.Context(), Payload{Logs: []byte(text), Traces: []byte(text)}))
	return folder
}

func commit(t *testing.T, dir, text string) {
	folder := fill(t, dir, text)
	require.NoError(t, folder.Commit())
	require.NoError(t, folder.Close())
}

func TestFolderReplacesEarlierOutputOnlyAtCommit(t *testing.T) {
	dir := t.TempDir()
	commit(t, dir, "the first run")
	commit(t, dir, "second")
	require.NoError(t, fill(t, dir, "third").Close())
	assert.Equal(t, "second\n", readFile(t, dir, "logs.jsonl"))
	assert.Equal(t, "second\n", readFile(t, dir, "traces.jsonl"))
	assert.Equal(t, []string{"logs.jsonl", "traces.jsonl"}, names(t, dir))
}

func TestFolderRemovesOnlyTheDirectoriesItMade(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, fill(t, filepath.Join(dir, "new", "out"), "text").Close())
	assert.Empty(t, names(t, dir))
}

func TestFolderKeepsLinksAndPermissions(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	target := filepath.Join(elsewhere, "private")
	require.NoError(t, os.WriteFile(target, []byte("earlier"), 0o600))
	require.NoError(t, os.Symlink(target, filepath.Join(dir, "logs.jsonl")))
	require.NoError(t, os.Symlink(filepath.Join(elsewhere, "absent"), filepath.Join(dir, "traces.jsonl")))
	commit(t, dir, "text")

	assert.Equal(t, "text\n", readFile(t, elsewhere, "private"))
	assert.Equal(t, "text\n", readFile(t, elsewhere, "absent"))
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestFolderNamesTheFileItCannotWrite(t *testing.T) {
	for _, name := range []string{"logs.jsonl", "traces.jsonl"} {
		dir := t.TempDir()
		require.NoError(t, os.Mkdir(filepath.Join(dir, name), 0o750))
		_, err := NewFolder(dir)
		require.ErrorContains(t, err, name)
		assert.Equal(t, []string{name}, names(t, dir))
	}

	folder, err := NewFolder(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, folder.Close())
	require.ErrorContains(t, folder.Send(t.Context(), onlyLogs), "logs.jsonl")
}
