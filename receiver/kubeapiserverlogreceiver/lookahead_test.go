package kubeapiserverlogreceiver

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/klogtrace/klogtrace/internal/collector/settings"
	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/receiver/kubeapiserverlogreceiver/internal/metadata"
)

const foreignLine = "a line that some other program wrote, with no time\n"

// startCountingSurveys starts a receiver, and returns the count of the bytes that its surveys cover.
func (h *harness) startCountingSurveys() *int64 {
	r, err := newFileReceiver(receivertest.NewNopSettings(metadata.Type), h.config)
	require.NoError(h.t, err)
	covered := new(int64)
	r.sender.logs = &h.sink
	r.survey = func(ctx context.Context, path string, offset int64) wallclock.Hint {
		info, err := os.Stat(path)
		if assert.NoError(h.t, err) {
			*covered += info.Size() - offset
		}
		return logfile.Survey(ctx, path, offset)
	}
	h.running = []component.Component{r}
	require.NoError(h.t, r.Start(h.t.Context(), h))
	return covered
}

func TestGrowingForeignFileIsSurveyedAboutOnce(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		covered := h.startCountingSurveys()
		for range 20 {
			h.append("0.log", strings.Repeat(foreignLine, 200))
			h.wait(settings.Tick)
		}
		require.Len(t, h.wait(pastFlush).Records, 4000)
		assert.InEpsilon(t, len(h.read("0.log")), *covered, 0.2)
	})
}

func TestForeignBacklogIsSurveyedOnce(t *testing.T) {
	for _, name := range []string{"0.log", "0.log.gz"} {
		withHarness(t, func(t *testing.T, h *harness) {
			h.append("0.log", strings.Repeat(strings.Repeat("x", 8<<10)+"\n", 2*readAhead/(8<<10)))
			if logfile.IsGzip(name) {
				h.compress("0.log")
			}
			covered := h.startCountingSurveys()
			h.wait(pastFlush)
			assert.EqualValues(t, len(h.read(name)), *covered, name)
		})
	}
}

func TestLogThatFollowsForeignLinesGetsItsOwnYear(t *testing.T) {
	for cut := 0; cut < len(plainLine); cut += 9 {
		withHarness(t, func(t *testing.T, h *harness) {
			h.append("0.log", strings.Repeat(foreignLine, 100)+wholeLog[:cut])
			longAgo := logtest.FileTime.AddDate(-15, 0, 0)
			require.NoError(t, os.Chtimes(h.path("0.log"), longAgo, longAgo))
			h.start()
			h.wait(settings.Tick)
			h.append("0.log", wholeLog[cut:])
			records := h.wait(time.Minute).Records
			require.Len(t, records, 103)
			assert.Equal(t, logtest.Decode(wholeLog).Records, records[100:], "cut at %d", cut)
		})
	}
}
