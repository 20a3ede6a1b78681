package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestOneLeasesLossesInOrderWithOneAdvice(t *testing.T) {
	folder := logtest.Path(t, "lab/v1.33-default/logs")
	got := reportJSON(t, "--lease", "kube-scheduler", folder)
	assert.JSONEq(t, `["etcd_unavailable","webhook_timeout","server_frozen","etcd_no_space"]`, got.Get("lease.losses.#.reason").Raw)
	assert.Equal(t, "Each time, other leases were lost too.", got.Get("lease.in_common").Str)
	assert.Regexp(t, `^A renew deadline of 50s would have kept kube-system/kube-scheduler: .* That covers all 4 losses\.$`, got.Get("lease.advice").Str)

	redacted := reportJSON(t, "--redact", "--lease", "widget-system/a1b2c3d4.example.com", folder)
	assert.NotEmpty(t, redacted.Get("lease.losses").Array())
	assert.NotRegexp(t, "widget|a1b2c3d4", redacted.Raw)
}

func TestALeaseThatNoLogShowsIsNotClear(t *testing.T) {
	log := logtest.WriteFile(t, "audit.log", elected(2*time.Minute))
	assert.Equal(t, "clear", reportJSON(t, "--lease", "l", log).Get("outcome").Str)
	got := reportJSON(t, "--lease", "m", log)
	assert.Equal(t, "inconclusive", got.Get("outcome").Str)
	assert.Equal(t, "No log shows a lease called m. They show: a/l.", got.Get("blind_spots.0").Str)
}

func TestAProblemThatRecursIsSaidOnceWithItsPattern(t *testing.T) {
	nights := func(starts ...time.Duration) string {
		var log string
		for _, start := range starts {
			refused := logtest.Event{URI: logtest.LeasePath("a", "l") + "?timeout=5s", Status: 500, Message: "etcdserver: mvcc: database space exceeded"}
			log += renewals(start-time.Minute, start) + every(2*time.Second, start, start+20*time.Second, refused) + renewals(start+20*time.Second, start+time.Minute)
		}
		return logtest.WriteFile(t, "audit.log", elected(time.Minute)+log)
	}
	const two = 14 * time.Hour // after noon
	got := reportJSON(t, "--lease", "l", nights(two, two+24*time.Hour+3*time.Minute))
	assert.JSONEq(t, `[[2,"on 2 days at about 02:00 UTC"]]`, got.Get("recurrences.#.[count,pattern]").Raw)
	assert.Contains(t, got.Get("lease.in_common").Str, "All have one cause: etcd is out of space.")
	assert.Empty(t, reportJSON(t, nights(two, two+31*time.Hour)).Get("recurrences").Array())
}
