package kubeapiserverlogreceiver

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestLinesDecodeAsTheirFileDoes(t *testing.T) {
	for _, log := range []string{logtest.Capture(t, "1.34.3-v2"), logtest.Capture(t, "1.34.3-v2-json"), logtest.Capture(t, "1.17.5-default"), logtest.PlantedLog(1, 20)} {
		withHarness(t, func(t *testing.T, h *harness) {
			wrapped := logtest.CRI(200)(log)
			h.config.Output = linesOutput
			h.append("0.log", wrapped)
			h.start()
			lines := h.wait(time.Minute).Records
			assert.NotContains(t, fmt.Sprint(lines), logtest.Planted)

			got := logtest.Run{Feed: func(d *decode.Decoder, _ []byte) {
				for _, record := range lines {
					line := frame.Line{Alone: true}
					line.Text, line.Time = record.Body, record.Time
					d.WriteLine(line)
				}
			}}.Decode(wrapped)
			lost, repeated := logtest.Compare(&logtest.Decode(wrapped).Output, &got.Output)
			assert.Empty(t, lost)
			assert.Zero(t, repeated)
		})
	}
}

func TestEachLogOfANodeHasItsOwnInstance(t *testing.T) {
	const pod = "kube-system_etcd-cp-1_00000000000000000000000000000001/etcd"
	withHarness(t, func(t *testing.T, h *harness) {
		h.config.Include, h.config.OwnStreams = []string{h.path("**/*.log")}, true
		h.config.Resource = map[string]string{"host.name": "cp-1"}
		require.NoError(t, os.MkdirAll(h.path(pod), 0o750))
		for _, name := range []string{"audit.log", "audit-2026-01-02T15-04-05.000.log", "k3s.log", pod + "/0.log"} {
			h.append(name, logtest.Line(0, "%s", name))
		}
		h.start()
		h.wait(time.Minute)
		instances := map[string]bool{}
		for _, resource := range h.sink.Resources() {
			instances[resource["service.instance.id"]] = true
		}
		assert.Equal(t, map[string]bool{"cp-1/audit.log": true, "cp-1/k3s.log": true, "": true}, instances)
	})
}

func TestNotableKeepsOneRoutineReadAMinute(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.config.AuditEvents = notableEvents
		for at := time.Duration(0); at < 3*time.Minute; at += time.Second {
			h.append("0.log", logtest.Event{Verb: "list", URI: "/api/v1/pods", Start: at}.String())
		}
		h.start()
		assert.Len(t, h.wait(time.Minute).Records, 2)
	})
}

func TestAQueueOutlastsAFileThatIsRemovedInAnOutage(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		log := strings.Repeat(logtest.PlainCorpus(t), 3)
		h.config.Queue = QueueConfig{Size: 100, Consumers: 3}
		h.refuseWith(errors.New("down"))
		h.append("0.log", log)
		h.start()
		h.wait(time.Minute)
		h.kill()
		require.NoError(t, os.Remove(h.path("0.log")))

		h.refuseWith(nil)
		h.start()
		got, want := h.wait(time.Minute), logtest.Decode(log)
		assert.Equal(t, want.Bodies(), got.Bodies())
		assert.Len(t, got.Spans, len(want.Spans))
	})
}

func TestACheckpointIsWrittenOnceTheDiskHasRoom(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.store.SetFull(true)
		h.append("0.log", logtest.Line(0, "once"))
		h.start()
		assert.Len(t, h.wait(time.Minute).Records, 1)
		assert.Equal(t, 1, h.ownLog.FilterMessageSnippet("Cannot write the checkpoint").Len())
		h.store.SetFull(false)
		h.wait(saveEvery)
		h.kill()
		h.start()
		assert.Len(t, h.wait(time.Minute).Records, 1)
	})
}
