package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/report"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestTwoFaultsAtOnceAreTwoIncidents(t *testing.T) {
	const recording = "v1.33-field"
	faults, pairs := faultsOf(t, recording), 0
	incidents := incidentsIn(t, reportJSON(t, logtest.Path(t, "lab/"+recording+"/logs")))
	for n, second := range faults[1:] {
		first := faults[n]
		if !second.Start.Before(first.End) {
			continue
		}
		pairs++
		both := slices.DeleteFunc(slices.Clone(incidents), func(i report.Incident) bool { return second.overlap(i) < time.Second })
		require.Len(t, both, 2, first.reason)
		assert.Equal(t, []string{first.cause, second.cause}, []string{both[0].Cause, both[1].Cause})
	}
	assert.Equal(t, 3, pairs)
}

func TestScoreOnFaultsFromTheField(t *testing.T) {
	const recording = "v1.33-field"
	incidents, changes := incidentsIn(t, reportJSON(t, logtest.Path(t, "lab/"+recording+"/logs"))), 0
	rows := logtest.Table(t, "lab/"+recording+"/truth/faults.tsv")
	require.Len(t, incidents, len(rows))
	for n, row := range rows {
		i := incidents[n]
		assert.Equal(t, row["cause"], i.Cause, row["reason"])
		if slices.Contains([]string{"storage", "server", "access", "network", "lease"}, i.Cause) {
			assert.Equal(t, row["reason"], i.Reason)
		}
		if strings.HasPrefix(row["detail"], "changed by ") {
			require.NotEmpty(t, i.Changes, row["reason"])
			assert.Regexp(t, "^changed by "+i.Changes[0].User+": .*/"+i.Changes[0].Name+"$", row["detail"])
			assert.Contains(t, i.Chain[0].Says, i.Changes[0].User)
			changes++
		}
	}
	assert.Equal(t, 4, changes)
}

func TestAnUpgradeHasOnlyTheLossThatItReallyCost(t *testing.T) {
	got := reportJSON(t, logtest.Path(t, "lab/v1.33-upgrade/logs"))
	assert.Equal(t, []string{"critical server/server_restart [{server cp-2}] [kube-system/kube-controller-manager]"}, verdicts(t, got))
	assert.Contains(t, got.Get("planned_work.#.says").Raw, "was restarted with no failure, and left kube-system/kube-controller-manager to run out")
}
