package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

type outcome struct {
	code     int
	out, err string
}

func klogtrace(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var out, err strings.Builder
	code := run(t.Context(), args, console{strings.NewReader(stdin), &out, &err})
	return outcome{code, out.String(), err.String()}
}

func succeed(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	got := klogtrace(t, stdin, args...)
	require.Zero(t, got.code, got.err)
	return got
}

func TestHelpAndVersion(t *testing.T) {
	for _, args := range [][]string{{"--help"}, {"convert", "--help"}, {"report", "-h"}} {
		assert.Contains(t, succeed(t, "", args...).out, "Examples:")
	}
	assert.Regexp(t, `^klogtrace \S+\n$`, succeed(t, "", "--version").out)
}

func TestMistakesNameTheirCause(t *testing.T) {
	sample, dir := logtest.Path(t, logtest.StallSample), t.TempDir()
	picture := logtest.WriteFile(t, "picture.png", "\x89PNG\r\n\x1a\n"+strings.Repeat("\x00\x01\x02\xff", 500))
	t.Chdir(dir)
	require.NoError(t, os.WriteFile("logs.jsonl", []byte("text\n"), 0o600))
	for _, tc := range []struct {
		args []string
		code int
		want string
	}{
		{nil, 2, "Usage:"},
		{[]string{"explain"}, 2, `unknown command "explain"`},
		{[]string{"convert"}, 2, "name at least one log file"},
		{[]string{"convert", "--fast", sample}, 2, "unknown flag: --fast"},
		{[]string{"convert", "--timezone", "Mars/Olympus", sample}, 2, "--timezone must be an IANA name"},
		{[]string{"convert", "--year", "26", sample}, 2, "--year must be between"},
		{[]string{"convert", "--steps", "none", sample}, 2, `--steps must be "spans" or "events"`},
		{[]string{"convert", "--otlp", "localhost:4318", sample}, 2, "--otlp must be an OTLP/HTTP URL"},
		{[]string{"convert", "--header", "token", sample}, 2, "--header must be 'Name: value' or NAME=VALUE"},
		{[]string{"report", "--format", "pdf", sample}, 2, "--format must be text, markdown, json or html"},
		{[]string{"report", "--deadline", "a/b", sample}, 2, "--deadline must be NAMESPACE/NAME=DURATION"},
		{[]string{"report", "--deadline", "b=5s", sample}, 2, "--deadline must name a lease"},
		{[]string{"report", "--node-deadline", "0s", sample}, 2, "--node-deadline must be between"},
		{[]string{"convert", sample, "absent\x1b[2J.log"}, 1, `absent\x1b[2J.log: no such file`},
		{[]string{"report", t.TempDir()}, 1, "the folder holds no file"},
		{[]string{"convert", "--out", "out", picture}, 1, "picture.png: not a text file"},
		{[]string{"convert", "--out", filepath.Join(sample, "out"), sample}, 1, "not a directory"},
		{[]string{"convert", "--out", ".", "logs.jsonl"}, 1, "would be overwritten"},
	} {
		got := klogtrace(t, "", tc.args...)
		assert.Equal(t, tc.code, got.code, tc.args)
		assert.Contains(t, got.err, tc.want)
		assert.Empty(t, got.out)
	}
	assert.NoDirExists(t, defaultOut)
}
