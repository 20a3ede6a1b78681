package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func healthJSON(t *testing.T, args ...string) gjson.Result {
	t.Helper()
	return gjson.Parse(succeed(t, "", append([]string{"health", "--format", "json"}, args...)...).out)
}

// longestGaps reads the audit logs by itself: the longest time between two successful updates of a lease by one process.
func longestGaps(t *testing.T, audit logs) map[string]float64 {
	t.Helper()
	renewals := map[string][]gjson.Result{}
	for _, text := range audit {
		for _, e := range gjson.Get(text, `..#(objectRef.resource=="leases")#`).Array() {
			if e.Get("stage").Str == "ResponseComplete" && e.Get("responseStatus.code").Int() == 200 {
				name := e.Get("objectRef.namespace").Str + "/" + e.Get("objectRef.name").Str
				renewals[name] = append(renewals[name], e)
			}
		}
	}
	longest := map[string]float64{}
	for name, events := range renewals {
		slices.SortFunc(events, func(a, b gjson.Result) int {
			return strings.Compare(a.Get("stageTimestamp").Str, b.Get("stageTimestamp").Str)
		})
		last := map[string]time.Time{}
		for _, e := range events {
			client, at := e.Get("sourceIPs.0").Str, e.Get("stageTimestamp").Time()
			if e.Get("verb").Str != "update" {
				continue
			}
			if before, renews := last[client]; renews {
				longest[name] = max(longest[name], at.Sub(before).Seconds())
			}
			last = map[string]time.Time{client: at}
		}
	}
	return longest
}

func TestHealthGivesEachLeasesLongestGapAsTheAuditLogHasIt(t *testing.T) {
	got, want := healthJSON(t, logtest.Path(t, "lab/v1.33-upkeep/logs")), longestGaps(t, recorded(t, "v1.33-upkeep", "audit"))
	found := map[string]float64{}
	for _, l := range got.Get("leases").Array() {
		found[l.Get("namespace").Str+"/"+l.Get("name").Str] = l.Get("longest_gap_seconds").Float()
	}
	require.Greater(t, len(want), 6)
	for name, gap := range want {
		if !strings.HasPrefix(name, "kube-system/apiserver-") { // a server's own has no deadline
			assert.InDelta(t, gap, found[name], 0.05, name)
		}
	}
	assert.Empty(t, got.Get("warnings").Array())
}

func TestHealthFitsOneScreenAndOwnsUpToIncidents(t *testing.T) {
	for _, recording := range []string{"v1.33-upkeep", "v1.33-default"} {
		text := succeed(t, "", "health", logtest.Path(t, "lab/"+recording+"/logs")).out
		assert.LessOrEqual(t, strings.Count(text, "\n"), 50)
		assert.Equal(t, recording == "v1.33-default", strings.Contains(text, "incidents, the worst critical"), text)
	}
	assert.NotEmpty(t, healthJSON(t, logtest.WriteFile(t, "notes.txt", "I0407 09:00:00.000000 1 a.go:1] hello\n")).Get("blind_spots").Array())
}

func TestBaselineFindsWhatGotWorseAndNoNoise(t *testing.T) {
	day := func(took, period, renewal time.Duration) string {
		pods := logtest.Event{URI: "/api/v1/namespaces/a/pods/p", Verb: "get", Agent: "shop/v1", Took: took}
		gap := every(2*time.Second, time.Minute-2*time.Second+renewal, 5*time.Minute, logtest.Event{URI: logtest.LeasePath("a", "l") + "?timeout=5s"})
		return logtest.WriteFile(t, "audit.log", elected(time.Minute)+gap+every(period, 0, 5*time.Minute, pods))
	}
	before := day(10*time.Millisecond, time.Second, 2*time.Second)
	for want, now := range map[string]string{
		`^\[\]$`: day(14*time.Millisecond, 800*time.Millisecond, 2300*time.Millisecond),
		`^\["Half of the requests to get pods took over 1\d\d ms, from \d+ ms."\]$`:              day(150*time.Millisecond, time.Second, 2*time.Second),
		`^\["shop.* sent 10.0 requests a second, from 1.0."\]$`:                                  day(10*time.Millisecond, 100*time.Millisecond, 2*time.Second),
		`^\["a/l had a gap of 6.0 s, from 2.0 s at most. Its headroom fell from 80% to 40%."\]$`: day(10*time.Millisecond, time.Second, 6*time.Second),
	} {
		assert.Regexp(t, want, healthJSON(t, "--baseline", before, now).Get("worse|@ugly").Raw)
	}
}

func TestBaselineFindsNothingBetweenTwoHealthyRuns(t *testing.T) {
	one := recorded(t, "v1.33-upkeep", "audit").folder(t)
	other := recorded(t, "v1.33-upgrade", "audit").each(func(_, text string) string {
		beforeItsLoss, _, _ := strings.Cut(text, `"2027-01-02T04:46:0`)
		return beforeItsLoss[:strings.LastIndexByte(beforeItsLoss, '\n')+1]
	}).folder(t)
	assert.JSONEq(t, "[]", healthJSON(t, "--baseline", one, other).Get("worse").Raw)
	assert.JSONEq(t, "[]", healthJSON(t, "--baseline", other, one).Get("worse").Raw)
}
