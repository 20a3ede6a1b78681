package kubeapiserverlogreceiver

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

// oldState is what release 0.1 left after it had read the two logs there, with its back ends down.
const oldState = "testdata/state-0.1"

// upgradeFrom gives the receiver that release's state folder, and returns the files of its queues.
func (h *harness) upgradeFrom(folder string) (queues []string) {
	h.config.MigrateFrom, h.config.StartAt = h.t.TempDir(), startAtEnd
	packed, err := filepath.Glob(filepath.Join(oldState, folder, "*.gz"))
	require.NoError(h.t, err)
	for _, path := range packed {
		data, err := os.ReadFile(path)
		require.NoError(h.t, err)
		unpacking, err := gzip.NewReader(bytes.NewReader(data))
		require.NoError(h.t, err)
		data, err = io.ReadAll(unpacking)
		require.NoError(h.t, err)
		require.NoError(h.t, os.WriteFile(filepath.Join(h.config.MigrateFrom, strings.TrimSuffix(filepath.Base(path), ".gz")), data, 0o600))
	}
	queues, err = filepath.Glob(filepath.Join(h.config.MigrateFrom, "exporter_*"))
	require.NoError(h.t, err)
	return queues
}

func TestTheQueuesOfRelease01AreSentFirstAndWithoutSecrets(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		queues := h.upgradeFrom("node")
		require.Len(t, queues, 2)
		h.refuseWith(errors.New("still down"))
		h.start()
		h.wait(time.Minute)
		h.append("0.log", logtest.Line(time.Hour, "after the upgrade"))
		h.stop()

		h.refuseWith(nil)
		h.start()
		got := h.wait(time.Minute)
		require.Len(t, got.Items("audit"), 1)
		assert.Contains(t, got.Bodies(), "before the upgrade")
		assert.Contains(t, fmt.Sprint(got.Bodies()), `"responseStatus":{"code":200},"requestReceivedTimestamp"`)
		assert.Equal(t, "after the upgrade", got.Records[len(got.Records)-1].Body)
		assert.NotContains(t, fmt.Sprint(got), logtest.Planted)
		for _, queue := range queues {
			assert.NoFileExists(t, queue)
		}
	})
}

func TestTheAgentGoesOnWhereThatOfRelease01Stopped(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.upgradeFrom("agent")
		h.config.Include, h.config.Output = []string{h.path("*.log")}, linesOutput
		for _, name := range []string{"0.log", "audit.log"} {
			read, err := os.ReadFile(filepath.Join(oldState, name))
			require.NoError(t, err)
			h.append(name, string(read)+logtest.Line(time.Hour, "while no agent ran"))
		}
		h.start()
		all := fmt.Sprint(h.wait(time.Minute).Bodies())
		for text, count := range map[string]int{"before the upgrade": 1, "5dcc3b61": 1, "while no agent ran": 2, logtest.Planted: 0} {
			assert.Equal(t, count, strings.Count(all, text), text)
		}
	})
}
