package kubeapiserverlogreceiver

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

const (
	plainLine = "I0407 09:43:10.000000       1 server.go:1] \"Started\"\n"
	blockHead = `I0407 09:43:17.495690       1 trace.go:236] Trace[77]: "Get" url:/api/v1/nodes/n1,user-agent:kubelet,client:10.0.0.1 ` +
		"(07-Apr-2026 09:43:12.493) (total time: 5001ms):\n"
	blockTail = "Trace[77]: ---\"About to write a response\" 4999ms (09:43:17.493)\nTrace[77]: [5.001811647s] [5.001811647s] END\n"
	timedOut  = `E0407 09:43:17.495807       1 timeout.go:142] post-timeout activity - time-elapsed: 1.6ms, GET "/api/v1/nodes/n1" result: <nil>` + "\n"
	wholeLog  = plainLine + blockHead + blockTail + timedOut

	pastFlush = 6 * time.Second
)

func TestGivesWhatTheDecoderGives(t *testing.T) {
	clean := logtest.Capture(t, "1.34.3-v2")
	logs := map[string]string{"json": logtest.Capture(t, "1.34.3-v2-json"), "tokyo": logtest.Capture(t, "1.34.3-v2-tokyo-sigquit")}
	for _, name := range logtest.Glob(t, "samples/*.txt") {
		logs[name] = logtest.Read(t, name)
	}
	for name, form := range logtest.Forms() {
		logs[name] = form(clean)
	}
	for name, text := range logs {
		t.Run(name, func(t *testing.T) {
			withHarness(t, func(t *testing.T, h *harness) {
				h.append("0.log", text)
				require.NoError(t, os.Chtimes(h.path("0.log"), logtest.FileTime, logtest.FileTime))
				h.start()
				require.Equal(t, &logtest.Decode(text).Output, h.wait(pastFlush))
			})
		})
	}
}

func TestReadsGzip(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		sample := logtest.Read(t, logtest.StallSample)
		h.append("0.log", sample)
		h.compress("0.log")
		h.start()
		assert.Equal(t, &logtest.Decode(sample).Output, h.wait(pastFlush))
	})
}

func TestFinishedRecordsGoOutWithoutTheNextLine(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.start()
		h.append("0.log", blockHead+blockTail)
		assert.Len(t, h.wait(250*time.Millisecond).Spans, 2)
		h.append("0.log", timedOut)
		assert.Len(t, h.wait(500*time.Millisecond).Spans, 3)
	})
}

func TestBlockWrittenInPiecesComesOutWhole(t *testing.T) {
	for _, text := range []string{wholeLog, logtest.CRI(50)(wholeLog), logtest.Flatten(wholeLog)} {
		withHarness(t, func(t *testing.T, h *harness) {
			h.config.Year = 2026
			h.start()
			for piece := range slices.Chunk([]byte(text), 37) {
				h.append("0.log", string(piece))
				h.wait(time.Second)
			}
			assert.Equal(t, &logtest.Decode(text).Output, h.wait(pastFlush))
		})
	}
}

func TestBlockThatStaysUnfinishedGoesOutMarked(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.start()
		h.append("0.log", blockHead)
		assert.Empty(t, h.wait(4*time.Second).Spans)
		got := h.wait(2 * time.Second)
		require.Len(t, got.Spans, 1)
		assert.Equal(t, "true", got.Spans[0].Attrs[attr.TraceIncomplete])
	})
}

func TestWithoutStorageShutdownSendsWhatIsHeld(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.config.Storage = nil
		h.append("0.log", blockHead)
		h.start()
		h.wait(time.Second)
		h.stop()
		assert.Len(t, h.wait(0).Spans, 1)
	})
}

func TestStartAtEnd(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.config.StartAt = startAtEnd
		h.append("0.log", plainLine)
		h.start()
		h.wait(time.Second)
		h.append("0.log", blockHead+blockTail)
		assert.Equal(t, &logtest.Decode(blockHead+blockTail).Output, h.wait(time.Second))
	})
}

func TestFirstFileThatAppearsWhileStoppedIsRead(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.config.StartAt = startAtEnd
		h.start()
		h.wait(time.Second)
		h.stop()
		h.append("0.log", wholeLog)
		h.start()
		assert.Len(t, h.wait(time.Second).Records, 3)
	})
}

func TestResource(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		dir := "kube-system_kube-apiserver-n1_0f6c3a/kube-apiserver"
		require.NoError(t, os.MkdirAll(h.path(dir), 0o750))
		h.append(filepath.Join(dir, "0.log"), wholeLog)
		h.config.Include = []string{h.path("*/*/*.log")}
		h.config.Resource = map[string]string{"k8s.cluster.name": "prod", attr.ServiceName: "api"}
		h.start()
		h.wait(time.Second)
		assert.Equal(t, map[string]string{
			attr.ServiceName: "api", "k8s.cluster.name": "prod", attr.K8sNamespaceName: "kube-system",
			attr.K8sPodName: "kube-apiserver-n1", attr.K8sContainerName: "kube-apiserver",
		}, h.sink.Resources()[0])
	})
}

func TestProblemsWithFilesAreLoggedOnce(t *testing.T) {
	same := strings.Repeat(plainLine, 100)
	for message, prepare := range map[string]func(*harness){
		"No file matches":       func(*harness) {},
		"begin with the same":   func(h *harness) { h.append("0.log", same+"a\n"); h.append("0.log.b", same+"b\n") },
		"are not UTF-8 text":    func(h *harness) { h.append("0.log", "\x7fELF"+strings.Repeat("\x00\x01\x02", 100)) },
		"without the verbosity": func(h *harness) { h.append("0.log", logtest.Capture(h.t, "1.34.3-default")) },
	} {
		t.Run(message, func(t *testing.T) {
			withHarness(t, func(t *testing.T, h *harness) {
				prepare(h)
				h.start()
				h.wait(20 * time.Second)
				assert.Equal(t, 1, h.ownLog.FilterMessageSnippet(message).Len(), "%v", h.ownLog.All())
			})
		})
	}
}

func TestUnreadableFileIsNamedWithItsCause(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		require.NoError(t, os.Symlink("gone", h.path("0.log"))) // unlike a file's mode, this stops root too
		h.start()
		warnings := h.ownLog.FilterMessageSnippet("Cannot read").All()
		require.Len(t, warnings, 1, "%v", h.ownLog.All())
		assert.Contains(t, warnings[0].ContextMap()["cause"], "0.log: no such file or directory")
	})
}

func TestFilesThatShareAThousandBytesAreBothRead(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.append("0.log", strings.Repeat(plainLine, 20)+blockHead+blockTail)
		h.append("0.log.b", strings.Repeat(plainLine, 40))
		h.start()
		assert.Len(t, h.wait(time.Second).Records, 61)
	})
}

func (h *harness) metric(name string) int64 {
	m, err := h.telemetry.GetMetric("otelcol_" + name)
	require.NoError(h.t, err)
	return m.Data.(metricdata.Sum[int64]).DataPoints[0].Value
}

func TestSelfMetrics(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.append("0.log", "junk\n"+wholeLog+strings.ReplaceAll(blockHead, "77", "78"))
		h.start()
		h.wait(pastFlush)
		for name, want := range map[string]int64{
			"kube_apiserver_log_records": 5, "kube_apiserver_log_blocks": 2, "kube_apiserver_log_incomplete_blocks": 1,
			"kube_apiserver_log_unparsed_lines": 1, "receiver_accepted_log_records": 5, "receiver_accepted_spans": 4,
		} {
			assert.Equal(t, want, h.metric(name), name)
		}
	})
}

func TestUnknownStorageFailsTheStart(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.config.Storage = new(component.MustNewID("absent"))
		assert.ErrorContains(t, h.tryStart(), `'storage' must name a storage extension that is listed under service::extensions, got "absent"`)
	})
}
