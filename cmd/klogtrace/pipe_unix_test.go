//go:build unix

package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func namedPipe(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	return path
}

func TestTwoNamedPipesMayBeFilledInEitherOrder(t *testing.T) {
	first, second := namedPipe(t), namedPipe(t)
	overBuffer := strings.Repeat(chatterLine, 5000)
	go func() {
		assert.NoError(t, os.WriteFile(second, []byte(slowLog(0)+overBuffer), 0o600))
		assert.NoError(t, os.WriteFile(first, []byte(slowLog(time.Minute)+overBuffer), 0o600))
	}()
	assert.EqualValues(t, 2, reportJSON(t, first, second).Get("summary.blocks").Int())
}

func TestInterruptEndsAnIdlePipeAndLeavesNoCopy(t *testing.T) {
	temporary, out := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for _, args := range [][]string{{"report", "-"}, {"show", "7", "-"}, {"convert", "--out", out, "--shift-to-now", "-"}} {
		for _, before := range []string{chatterLine, strings.Repeat(chatterLine, 5000)} {
			ctx, interrupt := context.WithCancel(t.Context())
			idle, w := io.Pipe()
			go func() {
				_, _ = io.WriteString(w, before)
				interrupt()
			}()
			var stderr strings.Builder
			assert.Equal(t, 1, run(ctx, args, console{idle, io.Discard, &stderr}), args)
			assert.Contains(t, stderr.String(), context.Canceled.Error())
			require.NoError(t, w.Close())
		}
	}
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left)
}
