package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestOnePageOfMoreIsNotClear(t *testing.T) {
	var events []string
	for line := range strings.Lines(elected(time.Minute)) {
		at := gjson.Get(line, "stageTimestamp").Time().UnixMilli()
		events = append(events, fmt.Sprintf(`{"logStreamName":"s","timestamp":%d,"message":%s}`, at, logtest.JSON(line)))
	}
	page := `{"events":[` + strings.Join(events, ",") + `]`
	assert.Equal(t, "clear", reportOf(t, page+`}`).Get("outcome").Str)

	got := succeed(t, page+`,"NextToken":"t"}`, "report", "--format", "json", "-")
	assert.Contains(t, got.err, "warning: standard input: this export is one page of more")
	assert.Equal(t, "inconclusive", gjson.Get(got.out, "outcome").Str)
	assert.Contains(t, gjson.Get(got.out, "blind_spots.0").Str, "one page of more")
}

func TestWrappedLinesAreABlindSpot(t *testing.T) {
	const bare = "E0407 09:43:12.000000       1 timeout.go:142] post-timeout activity - time-elapsed: 1ms, " +
		"PUT \"/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-sched\nuler\" result: <nil>\n"
	for _, log := range []string{logtest.Read(t, "reports/09-wrapped-k9s.log"), bare} {
		got := reportOf(t, log)
		assert.Contains(t, got.Get("blind_spots.0").Str, "save the log whole")
		assert.NotRegexp(t, `kube-sched[^u]`, got.Get("[incidents.#.leases,stalls]").Raw)
	}
}
