package kubeapiserverlogreceiver

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

// Each folder holds a log, and the storage keys that a released version wrote after reading read.log.
// The folders never change: a new format adds one.
func TestReleasedCheckpointsOpen(t *testing.T) {
	folders, err := filepath.Glob("testdata/checkpoint-v*")
	require.NoError(t, err)
	require.Len(t, folders, checkpointVersion)
	for _, folder := range folders {
		fixture := func(name string) []byte {
			data, err := os.ReadFile(filepath.Join(folder, name))
			require.NoError(t, err)
			return data
		}
		withHarness(t, func(t *testing.T, h *harness) {
			h.store.Restore(map[string][]byte{"knownFiles": fixture("knownFiles"), checkpointKey: fixture(checkpointKey)})
			text := string(fixture("read.log")) + string(fixture("rest.log"))
			h.append("0.log", text)
			h.start()
			got, whole := h.wait(pastFlush), logtest.Decode(text)

			// The first two records and their two spans had been delivered.
			assert.Equal(t, whole.Records[2:], got.Records)
			assert.Equal(t, whole.Spans[2:], got.Spans)
		})
	}
}

func TestCheckpointThatCannotBeReadFailsTheStart(t *testing.T) {
	for stored, want := range map[string]string{
		`{"version":99}`: "the checkpoint has format 99, and this release reads up to 1",
		`{"vers`:         "read the checkpoint: unexpected end of JSON input",
	} {
		withHarness(t, func(t *testing.T, h *harness) {
			h.store.Restore(map[string][]byte{checkpointKey: []byte(stored)})
			assert.ErrorContains(t, h.tryStart(), want)
		})
	}
}
