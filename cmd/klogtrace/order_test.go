package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/report"
	"github.com/klogtrace/klogtrace/internal/incident/budget"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// stallsEvery10Minutes is an audit log in which the agents wait together, again and again.
func stallsEvery10Minutes(stalls int, agents ...string) string {
	var log strings.Builder
	for n := range stalls {
		for _, agent := range agents {
			at := time.Duration(n) * 10 * time.Minute
			log.WriteString(logtest.Event{URI: "/api/v1/nodes/" + agent, Agent: agent, Start: at, Took: 3 * time.Second}.String())
		}
	}
	return log.String()
}

// reportWithin returns the JSON and the warnings of a report whose analysis has so many bytes, or any number for zero.
func reportWithin(t *testing.T, bytes int, stdin string, paths ...string) outcome {
	t.Helper()
	var out, warnings strings.Builder
	command := new(cobra.Command)
	command.SetContext(t.Context())
	in := newInput(console{strings.NewReader(stdin), &out, &warnings}, command)
	require.NoError(t, in.check(paths))
	options := report.Options{Memory: budget.Analysis()}
	options.Memory.Bytes = bytes
	found, err := gatherReport(t.Context(), in, options)
	require.NoError(t, err)
	require.NoError(t, found.WriteJSON(&out))
	require.NoError(t, found.Close())
	return outcome{out: out.String(), err: warnings.String()}
}

func TestAuditLogsJoinedIntoOneAreJudgedTogether(t *testing.T) {
	// Half of the bound is taken, and each log is longer than what is read ahead.
	const stalls, bytes = 3000, 48 << 20
	first, second := stallsEvery10Minutes(stalls, "a", "b", "c", "d"), stallsEvery10Minutes(stalls, "e", "f", "g")
	joined := "\xff\n" + first + second
	rotated := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(rotated, "audit.log.1"), []byte(first), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(rotated, "audit.log"), []byte(second), 0o600))

	for _, path := range []string{logtest.WriteFile(t, "audit.log", joined), "-", rotated} {
		want := reportWithin(t, 0, joined, path)
		require.Equal(t, stalls, strings.Count(want.out, `"requests": 7,`)/2, path)
		got := reportWithin(t, bytes, joined, path)
		assert.Equal(t, want.err, got.err, path)
		assert.True(t, want.out == got.out, path) //nolint:testifylint // a failure would print both
	}
}
