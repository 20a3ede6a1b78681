package kubeapiserverlogreceiver

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/receiver/kubeapiserverlogreceiver/internal/metadata"
)

// harness runs receivers on real files, under synctest's clock, into one sink that outlives them.
type harness struct {
	t      *testing.T
	dir    string
	config *Config
	store  *logtest.Storage

	running   []component.Component
	ownLog    *observer.ObservedLogs
	telemetry *componenttest.Telemetry

	sink logtest.Sink
}

func withHarness(t *testing.T, test func(*testing.T, *harness)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		h := &harness{t: t, dir: t.TempDir(), config: createDefaultConfig().(*Config), store: new(logtest.Storage)}
		h.config.Include, h.config.StartAt, h.config.Storage = []string{h.path("0.log*")}, startAtBeginning, &logtest.StorageID
		defer h.stop()
		test(t, h)
	})
}

func (h *harness) path(name string) string {
	return filepath.Join(h.dir, name)
}

func (h *harness) append(name, text string) {
	logtest.Append(h.t, h.path(name), text)
}

func (h *harness) rotate(to string) {
	require.NoError(h.t, os.Rename(h.path("0.log"), h.path(to)))
}

func (h *harness) read(name string) string {
	text, err := os.ReadFile(h.path(name))
	require.NoError(h.t, err)
	return string(text)
}

func (h *harness) compress(name string) {
	logtest.Compress(h.t, h.path(name))
}

func (h *harness) GetExtensions() map[component.ID]component.Component {
	return h.store.GetExtensions()
}

func (h *harness) start() {
	require.NoError(h.t, h.tryStart())
}

func (h *harness) tryStart() error {
	set := receivertest.NewNopSettings(metadata.Type)
	set.ID = component.NewID(metadata.Type)
	h.telemetry = componenttest.NewTelemetry()
	set.TelemetrySettings = h.telemetry.NewTelemetrySettings()
	core, ownLog := observer.New(zap.InfoLevel)
	set.Logger, h.ownLog = zap.New(core), ownLog

	logs, err := NewFactory().CreateLogs(h.t.Context(), set, h.config, &h.sink)
	require.NoError(h.t, err)
	traces, err := NewFactory().CreateTraces(h.t.Context(), set, h.config, &h.sink)
	require.NoError(h.t, err)
	h.running = []component.Component{logs, traces}
	if err := logs.Start(h.t.Context(), h); err != nil {
		return err
	}
	return traces.Start(h.t.Context(), h)
}

func (h *harness) stop() {
	for _, c := range h.running {
		require.NoError(h.t, c.Shutdown(h.t.Context()))
	}
	h.running = nil
}

// kill leaves the storage as it is now, as kill -9 would.
func (h *harness) kill() {
	frozen := h.store.Snapshot()
	h.stop()
	h.store.Restore(frozen)
}

// wait lets d pass, and returns all that has been delivered.
func (h *harness) wait(d time.Duration) *logtest.Output {
	time.Sleep(d)
	synctest.Wait()
	return h.sink.Output()
}

func (h *harness) refuseWith(err error) {
	h.sink.Refuse(err, err)
}
