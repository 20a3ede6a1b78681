package kubeapiserverlogreceiver

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestAuditEventsSetting(t *testing.T) {
	const pod = "/api/v1/namespaces/a/pods/b"
	twoParts := `"` + strings.Repeat("x", 300<<10) + `"`
	log := logtest.Event{URI: pod}.String() + logtest.Event{URI: pod, Object: twoParts}.String() + plainLine +
		logtest.Event{}.String() + logtest.Event{URI: pod, Status: 500}.String() + logtest.Event{URI: pod, Took: time.Second, Object: twoParts}.String()
	for setting, records := range map[string]int{"": 8, "all": 8, "notable": 5} {
		withHarness(t, func(t *testing.T, h *harness) {
			h.config.KeepObjects = true
			h.config.AuditEvents = setting
			require.NoError(t, h.config.Validate())
			h.append("0.log", log)
			h.start()
			got := h.wait(time.Minute)
			assert.Len(t, got.Records, records, setting)
			assert.Len(t, got.Spans, 2, setting)
		})
	}
	assert.ErrorContains(t, (&Config{AuditEvents: "slow"}).Validate(), `'audit_events' must be "all", "notable" or "brief", got "slow"`)
}

func TestAuditLogIsFollowedThroughItsOwnRotation(t *testing.T) {
	const rotated = "audit-2026-01-02T15-04-05.000.log"
	log := logtest.Read(t, "lab/v1.33-default/logs/cp-2/audit.log.gz")
	withHarness(t, func(t *testing.T, h *harness) {
		h.config.Include, h.config.Exclude = []string{h.path("audit*.log*")}, []string{h.path("*.tmp")}
		h.append("audit.log", log[:len(log)/2])
		h.start()
		h.wait(time.Second)
		require.NoError(t, os.Rename(h.path("audit.log"), h.path(rotated)))
		h.append("audit.log", log[len(log)/2:])
		h.wait(time.Second)
		h.compress(rotated)
		got := h.wait(time.Minute)
		assert.Equal(t, logtest.Lines(log), got.Bodies())
	})
}
