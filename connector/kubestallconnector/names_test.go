package kubestallconnector

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

func (h *harness) feedFrom(attrs map[string]string, text string) {
	h.feedBatch(telemetry.FileResource("", attrs), &logtest.Decode(text).Batch)
}

func TestAServerHasOneNameWhicheverLogComesFirst(t *testing.T) {
	event, line := logtest.Event{URI: "/version"}.String(), logtest.Line(0, "a line")
	for name, resources := range map[string]map[string]map[string]string{
		"cp-1":              {event: {attr.HostName: "cp-1"}, line: {attr.K8sNamespaceName: "kube-system", attr.K8sPodName: "kube-apiserver-cp-1"}},
		"kube-apiserver-4f": {event: {attr.LogSource: "kube-apiserver-audit-4f"}, line: {attr.LogSource: "kube-apiserver-4f"}},
	} {
		for _, texts := range [][]string{{event, line}, {line, event}} {
			withHarness(t, func(t *testing.T, h *harness) {
				for _, text := range texts {
					h.feedFrom(resources[text], text)
					h.wait(20 * time.Second)
				}
				assert.Equal(t, map[string]int64{"[" + name + " audit]": 1, "[" + name + " apiserver]": 1}, h.series("kube.log.records", attr.StallServer, attr.LogKind))
			})
		}
	}
}

func TestASchedulerThatLosesItsLeaseIsNoServer(t *testing.T) {
	withHarness(t, func(t *testing.T, h *harness) {
		h.feedFrom(map[string]string{attr.ServiceName: "kube-scheduler"}, logtest.Line(0, "failed to renew lease kube-system/kube-scheduler: timed out waiting for the condition"))
		h.wait(time.Minute)
		assert.Empty(t, h.series("kube.stall.active", attr.StallServer))
		assert.Equal(t, map[string]int64{"[ likely_lost]": 1}, h.series("kube.lease.verdicts", attr.StallServer, attr.LeaseVerdict))
	})
}

func TestATornAuditEventStartsNoCountOfTheServersOwnLog(t *testing.T) {
	event := logtest.Event{URI: "/version"}.String()
	withHarness(t, func(t *testing.T, h *harness) {
		h.feedFrom(map[string]string{attr.HostName: "cp-1"}, strings.Join([]string{event, event[:40], "\n"}, ""))
		h.wait(2 * time.Second)
		assert.Equal(t, map[string]int64{"[audit]": 1}, h.series("kube.log.records", attr.LogKind))
	})
}
