package incident_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// handsOver has the holder of a/l fail from 1 s on, and a standby take over at 22.9 s, in a stall of the same length.
func handsOver() string {
	standby := logtest.Event{Verb: "get", Address: "10.0.0.2"}
	before := busy(-time.Minute, 0) + renewing(-time.Minute, 0) + throughout(standby, 2*second, -time.Minute, 0)
	standby.Start, standby.Took = second, 21*second
	during := renewalsGivenUp(2, second) + standby.String() + logtest.Event{URI: configMap, Agent: "a", Start: second, Took: 21 * second}.String()
	return before + during + busy(22*second, time.Minute) + throughout(logtest.Event{Address: "10.0.0.2"}, 2*second, 22900*ms, time.Minute)
}

func TestAGapIsTheTimeBetweenTwoRenewals(t *testing.T) {
	gaps := leases(analyse(handsOver()))
	require.Len(t, gaps, 1)
	assert.Equal(t, "22.9 s", explain.LengthOf(gaps[0]))
	assert.Equal(t, logtest.Noon, gaps[0].LastRenewed.Time)
	assert.Equal(t, "holder at 10.0.0.2", gaps[0].Successor)
}

func TestAChainRunsFromTheRootToTheRecovery(t *testing.T) {
	found := analyse(handsOver(), etcdLine(21*second, "slow fdatasync", `,"took":"21s"`), logtest.Line(-30*second, "Version: v1.30.0"))
	require.Len(t, found, 1)
	var story []string
	for _, step := range found[0].Chain {
		require.NotEmpty(t, step.Lines, step.Says)
		story = append(story, step.Says)
	}
	assert.Regexp(t, `^1 sync of etcd's log .*\|The server on server0 stalled for 21.0 s.*\|a/l ran out.*\|Requests got their answers again.\|holder at 10.0.0.2 took over a/l, 22.9 s after its last renewal.$`,
		strings.Join(story, "|"))
}

func TestAdviceAsksForNoLogThatWasRead(t *testing.T) {
	const forEtcd, forAudit = "logs etcd-NODE", "--audit-log-path"
	advice := func(texts ...string) string {
		found := analyse(texts...)
		require.Len(t, found, 1)
		return strings.Join(found[0].Advice, " ")
	}
	timeouts := etcdErrors(5, second, "request timed out")
	member := etcdLine(-time.Minute, "starting", "") + etcdLine(time.Minute, "compacted", "")
	assert.Contains(t, advice(timeouts), forEtcd)
	assert.NotContains(t, advice(timeouts, member), forEtcd)
	assert.Contains(t, advice(gaveUpAt(0)), forAudit)
	assert.NotContains(t, advice(handsOver()), forAudit)
}
