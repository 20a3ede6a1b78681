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
	require.NoError(t, folder.Close())

	logsJSON, err := new(plog.JSONMarshaler).MarshalLogs(logs)
	require.NoError(t, err)
	tracesJSON, err := new(ptrace.JSONMarshaler).MarshalTraces(traces)
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat(string(logsJSON)+"\n", 2), readFile(t, dir, "logs.jsonl"))
	assert.Equal(t, string(tracesJSON)+"\n", readFile(t, dir, "traces.jsonl"))
}

func TestFolderReplacesEarlierOutput(t *testing.T) {
	dir := t.TempDir()
	for _, run := range []string{"the first run", "second"} {
		folder, err := NewFolder(dir)
		require.NoError(t, err)
		require.NoError(t, folder.Send(t.Context(), Payload{Logs: []byte(run), Traces: []byte(run)}))
		require.NoError(t, folder.Close())
	}
	assert.Equal(t, "second\n", readFile(t, dir, "logs.jsonl"))
	assert.Equal(t, "second\n", readFile(t, dir, "traces.jsonl"))
}

func TestFolderNamesTheFileItCannotWrite(t *testing.T) {
	for _, name := range []string{"logs.jsonl", "traces.jsonl"} {
		dir := t.TempDir()
		require.NoError(t, os.Mkdir(filepath.Join(dir, name), 0o750))
		_, err := NewFolder(dir)
		require.ErrorContains(t, err, name)
	}

	folder, err := NewFolder(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, folder.Close())
	require.ErrorContains(t, folder.Send(t.Context(), onlyLogs), "logs.jsonl")
}
