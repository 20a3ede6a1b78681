package kubeapiserverlogreceiver

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestBriefKeepsWhatIsWorthReadingAndTheAnalysisGetsEveryRenewal(t *testing.T) {
	const second = time.Second
	node := logtest.LeasePath("kube-node-lease", "n")
	events := []struct {
		logtest.Event
		isKept bool
	}{
		{logtest.Event{}, true},
		{logtest.Event{Start: 2 * second}, false},
		{logtest.Event{Start: 3 * second, Verb: "get", Address: "10.0.0.2"}, false},
		{logtest.Event{Start: 4 * second, URI: node}, false},
		{logtest.Event{Start: 4 * second, Took: second}, true},
		{logtest.Event{Start: 6 * second, Status: 403}, true},
		{logtest.Event{Start: 7 * second, Address: "10.0.0.2"}, true},
		{logtest.Event{Start: 9 * second, Address: "10.0.0.2"}, false},
		{logtest.Event{Start: 30 * second, Address: "10.0.0.2"}, true},
		{logtest.Event{Start: 31 * second, Verb: "delete"}, true},
		{logtest.Event{Start: 32 * second, Verb: "delete", URI: "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/b"}, true},
	}
	withHarness(t, func(t *testing.T, h *harness) {
		var want []string
		for _, e := range events {
			h.append("0.log", e.String())
			if e.isKept {
				want = append(want, logtest.Lines(e.String())...)
			}
		}
		var analysis logtest.Sink
		h.config.AuditEvents, h.config.StartAt = briefEvents, startAtBeginning
		require.NoError(t, h.config.Validate())
		h.startWithFollower(&analysis)
		assert.Equal(t, want, h.wait(time.Minute).Bodies())
		assert.Len(t, analysis.Output().Records, len(events))
		assert.InDelta(t, 55, analysis.Output().Heartbeats, 6)
		assert.Zero(t, h.wait(0).Heartbeats)
	})
}
