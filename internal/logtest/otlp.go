package logtest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// ReadFolder returns what is in a folder's logs.jsonl and traces.jsonl.
func ReadFolder(tb testing.TB, dir string) *Output {
	tb.Helper()
	var out Output
	for _, name := range []string{"logs.jsonl", "traces.jsonl"} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(tb, err)
		for line := range bytes.Lines(text) {
			if name == "logs.jsonl" {
				logs, err := new(plog.JSONUnmarshaler).UnmarshalLogs(line)
				require.NoError(tb, err)
				out.AddLogs(logs)
			} else {
				traces, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces(line)
				require.NoError(tb, err)
				out.AddTraces(traces)
			}
		}
	}
	return &out
}

// Backend takes OTLP over HTTP, on 127.0.0.1, until its test ends.
type Backend struct {
	*httptest.Server
	Sink
}

// NewBackend starts a Backend. intercept, if set, sees each request first, with its body decompressed, and reports whether it has answered it.
func NewBackend(tb testing.TB, intercept func(http.ResponseWriter, *http.Request) bool) *Backend {
	tb.Helper()
	b := new(Backend)
	b.unmarked = true
	b.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := readBody(r)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if err != nil || intercept != nil && intercept(w, r) {
			return // a sender that is killed leaves half a request
		}
		if strings.HasSuffix(r.URL.Path, "/v1/logs") {
			logs, err := new(plog.ProtoUnmarshaler).UnmarshalLogs(body)
			assert.NoError(tb, errors.Join(err, b.ConsumeLogs(r.Context(), logs)))
		} else {
			traces, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(body)
			assert.NoError(tb, errors.Join(err, b.ConsumeTraces(r.Context(), traces)))
		}
	}))
	tb.Cleanup(b.Close)
	return b
}

func readBody(r *http.Request) ([]byte, error) {
	switch r.Header.Get("Content-Encoding") {
	case "gzip":
		plain, err := gzip.NewReader(r.Body)
		if err != nil {
			return nil, err
		}
		return io.ReadAll(plain)
	case "zstd":
		plain, err := zstd.NewReader(r.Body, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		defer plain.Close()
		return io.ReadAll(plain)
	default:
		return io.ReadAll(r.Body)
	}
}
