package incident_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestAHoldersOwnWord(t *testing.T) {
	gaveUp := logtest.Line(0, "failed to renew lease a/l: timed out waiting for the condition")
	canceled := func(at time.Duration) string {
		return logtest.Line(at, "error retrieving resource lock a/l: context canceled")
	}
	stopping := func(at time.Duration) string {
		return logtest.Line(at, "Stopping and waiting for non leader election runnables")
	}
	const lost = "critical unknown lost"
	scenarios{
		"alone":                        {logs(gaveUp), lost},
		"canceled 1 s before":          {logs(canceled(-second) + gaveUp), ""},
		"canceled sooner":              {logs(canceled(-second-ms) + gaveUp), lost},
		"canceled by its exit":         {logs(gaveUp + canceled(ms)), lost},
		"another is canceled":          {logs(gaveUp, canceled(-ms)), lost},
		"told to stop":                 {logs(gaveUp + logtest.Line(ms, "Requested to terminate. Exiting.")), ""},
		"beside the audit's gap":       {logs(takeover(-20*second, 17*second), gaveUpAt(12*second)), "critical client client lost"},
		"a manager stops first":        {logs(stopping(-ms) + gaveUp), ""},
		"a manager stops for the loss": {logs(gaveUp + stopping(ms)), lost},
		"its deadline had passed":      {logs(stopping(-ms) + gaveUpAt(0)), lost},
		"paused for five minutes":      {logs(takeover(-20*second, 17*second), gaveUpAt(17*second+5*time.Minute)), "critical client client lost"},
		"too late for that gap":        {logs(takeover(-20*second, 17*second), gaveUpAt(17*second+5*time.Minute+ms)), "critical client client lost; " + lost},
	}.check(t)
}

func TestAWordThatStoodAloneHidesNoLaterGap(t *testing.T) {
	found := analyse(takeover(-20*second, 17*second), gaveUpAt(-time.Hour)+gaveUpAt(12*second))
	require.Len(t, found, 2)
	require.Len(t, found[1].Leases, 1)
	assert.Equal(t, lease.GaveUp, found[1].Leases[0].Ending)
	assert.NotEmpty(t, found[1].Leases[0].Successor)
}
