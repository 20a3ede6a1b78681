package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

// route is a shipped way from a log file to a back end.
type route struct {
	stallMetrics, ownMetrics string
	hasLogs                  bool
}

// shippedRoutes start each configuration on the log at path.
var shippedRoutes = map[string]func(t *testing.T, path string, backend *logtest.Backend) route{
	"jaeger":                  nodeRoute("jaeger.yaml"),
	"tempo-loki":              nodeRoute("tempo-loki.yaml"),
	"tempo-loki with a queue": nodeRoute("tempo-loki.yaml", withQueue),
	"kafka": func(t *testing.T, path string, backend *logtest.Backend) route {
		t.Helper()
		broker := "KAFKA_BROKER=" + process.StartKafka(t, 1)
		startAgent(t, broker, "LOG_FILES="+path, "STATE_DIR="+t.TempDir())
		g := startGatewayFor(t, backend, broker)
		return route{g.stallMetrics, g.ownMetrics, true}
	},
}

func nodeRoute(config string, env ...string) func(*testing.T, string, *logtest.Backend) route {
	return func(t *testing.T, path string, backend *logtest.Backend) route {
		t.Helper()
		n := process.NewNode(t, config, path, append([]string{"JAEGER_URL=" + backend.URL, "TEMPO_URL=" + backend.URL, "LOKI_URL=" + backend.URL}, env...)...)
		n.Start(t)
		return route{n.StallMetrics, n.OwnMetrics, config != "jaeger.yaml"}
	}
}

func eachRoute(t *testing.T, test func(*testing.T, func(path string, backend *logtest.Backend) route)) {
	t.Helper()
	for name, start := range shippedRoutes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, func(path string, backend *logtest.Backend) route { return start(t, path, backend) })
		})
	}
}

func (r route) requireAll(t *testing.T, log string, backend *logtest.Backend) {
	t.Helper()
	want := essentials(&logtest.Decode(log).Output)
	if !r.hasLogs {
		want.Records = nil
	}
	lost, _ := awaitAll(want, func() *logtest.Output { return essentials(backend.Output()) })
	require.Empty(t, lost)
}

func (r route) dropped(t *testing.T) float64 {
	t.Helper()
	text := process.Get(t, r.ownMetrics)
	return process.Metric(text, "otelcol_kube_apiserver_log_dropped_items") + process.Metric(text, "otelcol_klog_dropped_items")
}

func stallSample(t *testing.T) string {
	t.Helper()
	return logtest.CRI(16 << 10)(logtest.Unflatten(logtest.Read(t, logtest.StallSample)) + "\n")
}

func TestNoRefusalButOfInvalidDataLosesAny(t *testing.T) {
	for _, status := range []int{401, 403, 404, 413, 500} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			eachRoute(t, func(t *testing.T, start func(string, *logtest.Backend) route) {
				began := sync.OnceValue(time.Now)
				backend := logtest.NewBackend(t, func(w http.ResponseWriter, _ *http.Request) bool {
					refuses := time.Since(began()) < 3*time.Second
					if refuses {
						w.WriteHeader(status)
					}
					return refuses
				})
				r := start(logtest.WriteFile(t, "0.log", stallSample(t)), backend)
				r.requireAll(t, stallSample(t), backend)
				assert.Zero(t, r.dropped(t))
			})
		})
	}
}

func TestARequestThatIsTooLargeIsSplit(t *testing.T) {
	eachRoute(t, func(t *testing.T, start func(string, *logtest.Backend) route) {
		var refused atomic.Int64
		backend := logtest.NewBackend(t, func(w http.ResponseWriter, r *http.Request) bool {
			body, _ := io.ReadAll(r.Body) // it is in memory
			if len(body) <= 20_000 {
				return false
			}
			refused.Add(1)
			w.WriteHeader(http.StatusRequestEntityTooLarge)
			return true
		})
		start(logtest.WriteFile(t, "0.log", stallSample(t)), backend).requireAll(t, stallSample(t), backend)
		assert.Positive(t, refused.Load())
	})
}

func TestInvalidDataIsDroppedAndCounted(t *testing.T) {
	eachRoute(t, func(t *testing.T, start func(string, *logtest.Backend) route) {
		backend := logtest.NewBackend(t, func(w http.ResponseWriter, r *http.Request) bool {
			body, _ := io.ReadAll(r.Body) // it is in memory
			isInvalid := strings.Contains(string(body), "invalid-client")
			if isInvalid {
				w.WriteHeader(http.StatusBadRequest)
			}
			return isInvalid
		})
		path := logtest.WriteFile(t, "0.log", logtest.Event{Agent: "invalid-client", Took: time.Second}.String())
		r := start(path, backend)
		want := map[bool]float64{false: 1, true: 2}[r.hasLogs]
		process.Await(t, "the count", func() bool { return r.dropped(t) == want })

		valid := logtest.Event{Took: 2 * time.Second}.String()
		logtest.Append(t, path, valid)
		r.requireAll(t, valid, backend)
	})
}

// The back end neither answers nor refuses, from a healthy backlog before the stall until its verdict.
func TestAStallIsFoundWhileTheBackEndIsDown(t *testing.T) {
	eachRoute(t, func(t *testing.T, start func(string, *logtest.Backend) route) {
		back := make(chan struct{})
		backend := logtest.NewBackend(t, func(_ http.ResponseWriter, r *http.Request) bool {
			select {
			case <-back:
				return false
			case <-r.Context().Done():
				return true
			}
		})
		comeBack := sync.OnceFunc(func() { close(back) })
		defer comeBack()

		var log strings.Builder
		for n := range 3000 {
			log.WriteString(logtest.Print(logtest.Request{Path: "/api/v1/nodes/n", Agent: "lone/v1", Start: time.Duration(n-4000) * time.Second, Took: 600 * time.Millisecond}))
		}
		lost := logtest.Request{Path: logtest.LeasePath("a", "l"), Agent: "holder/v1", Took: 10 * time.Second, TimedOut: true}
		log.WriteString(logtest.Print(append(logtest.Crowd(3, 0, 12*time.Second), lost)...))
		r := start(logtest.WriteFile(t, "0.log", log.String()), backend)

		process.Await(t, "the incident", func() bool { return process.Metric(process.Get(t, r.stallMetrics), "kube_incidents") > 0 })
		assert.Regexp(t, `(?m)^kube_incidents_total\{.*cause="storage".*severity="critical".*\} 1$`, process.Get(t, r.stallMetrics))
		assert.InDelta(t, 1, process.Metric(process.Get(t, r.stallMetrics), "kube_incidents"), 0)
		require.Empty(t, backend.Output().Spans)

		comeBack()
		r.requireAll(t, log.String(), backend)
		process.Await(t, "the stall's span", func() bool { return strings.Contains(fmt.Sprint(backend.Output().Spans), "API server stall") })
	})
}

// smallDisk returns the folder of a file system that has 4 MB.
func smallDisk(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=4m")
	if errors.Is(err, syscall.EPERM) {
		t.Skip("mounting a small disk takes root")
	}
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	return dir
}

func TestAFullStateDiskLosesNothing(t *testing.T) {
	var log strings.Builder
	for n := range 20 {
		log.WriteString(logtest.Print(logtest.Crowd(500, time.Duration(n)*time.Hour/2, time.Second)...))
	}
	for name, queue := range map[string]string{"filled by another": "QUEUE_SIZE=0", "filled by the queue": withQueue} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			backend, down := flakyBackend(t)
			down.Store(true)
			disk, path := smallDisk(t), logtest.WriteFile(t, "0.log", "")
			n := process.NewNode(t, "tempo-loki.yaml", path, "TEMPO_URL="+backend.URL, "LOKI_URL="+backend.URL, queue, "STATE_DIR="+disk)
			collector := n.Start(t)
			if queue != withQueue {
				require.ErrorIs(t, os.WriteFile(filepath.Join(disk, "filler"), make([]byte, 5<<20), 0o600), syscall.ENOSPC)
			}
			logtest.Append(t, path, log.String())
			collector.AwaitLog("no space left on device")
			collector.Kill()

			n.Start(t).AwaitLog("they wait until it takes them")
			down.Store(false)
			route{hasLogs: true}.requireAll(t, log.String(), backend)
		})
	}
}

func TestReportWithAFullTemporaryFolder(t *testing.T) {
	disk, dir := smallDisk(t), t.TempDir()
	for node, late := range map[string]time.Duration{"cp-1": 0, "cp-2": time.Millisecond} {
		var log strings.Builder
		for n := range 30 {
			log.WriteString(logtest.Print(logtest.Crowd(2000, late+time.Duration(n)*20*time.Minute, time.Second)...))
		}
		logtest.Append(t, filepath.Join(dir, node+".log"), log.String())
	}
	report := func(temporary string) string {
		return process.Run(t, dir, []string{"TMPDIR=" + temporary}, process.Built(t, "bin/klogtrace"), "report", "--format=json", ".")
	}
	want := report(t.TempDir())
	require.Contains(t, want, `"slow_requests": 120000`)
	assert.True(t, want == report(disk), "the same report") //nolint:testifylint // Equal would print megabytes
}
