package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func reportJSON(t *testing.T, args ...string) gjson.Result {
	t.Helper()
	return gjson.Parse(succeed(t, "", append([]string{"report", "--format", "json"}, args...)...).out)
}

func TestReportFormats(t *testing.T) {
	log := logtest.Read(t, logtest.StallSample)
	assert.Equal(t, logtest.Read(t, "golden/report.txt"), succeed(t, log, "report", "-").out)
	assert.Regexp(t, `(?s)^<!doctype html>.*stalled for 18\.3 s`, succeed(t, log, "report", "--format", "html", "-").out)
}

func TestDeadlineFlag(t *testing.T) {
	const lost = `stalls.#.leases.#(verdict=="likely_lost")#|@flatten|#`
	sample := logtest.Path(t, logtest.StallSample)
	assert.EqualValues(t, 9, reportJSON(t, sample).Get(lost).Int())
	assert.Zero(t, reportJSON(t, "--election-deadline", "30s", sample).Get(lost).Int())
	assert.EqualValues(t, 7, reportJSON(t, "--deadline", "kube-system/kube-scheduler=1m", "--deadline", "openstack/08db1feb.percona.com=1m", sample).Get(lost).Int())
}

func TestNoPublicReportOfTroubleIsClear(t *testing.T) {
	for _, name := range logtest.Glob(t, "reports/*.*") {
		got := klogtrace(t, "", "report", "--format", "json", logtest.Path(t, name))
		assert.Contains(t, []string{"incident", "inconclusive"}, gjson.Get(got.out, "outcome").Str, name)
	}
}

func TestLogThatBreaksOffIsNotClear(t *testing.T) {
	zipped := logtest.Gzip(t, logtest.Print(logtest.Crowd(1, 0, time.Second)...))
	assert.Equal(t, "clear", gjson.Get(succeed(t, string(zipped), "report", "--format", "json", "-").out, "outcome").Str)
	got := gjson.Parse(klogtrace(t, string(zipped[:len(zipped)-4]), "report", "--format", "json", "-").out)
	assert.Equal(t, "inconclusive", got.Get("outcome").Str)
	assert.Contains(t, got.Get("blind_spots.0").Str, "cut short")
}

func TestFilesAreServersUnlessOneIsTheOthersRotation(t *testing.T) {
	crowd, dir := logtest.Crowd(4, 0, time.Second), t.TempDir()
	write := func(name string, requests []logtest.Request) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte(logtest.Print(requests...)), 0o600))
		return path
	}
	first := write("a.log", crowd[:2])
	assert.Zero(t, reportJSON(t, first, write("b.log", crowd[2:])).Get("stalls.#").Int())
	assert.Equal(t, "[4]", reportJSON(t, first, write("a.log.1", crowd[2:]), first).Get("stalls.#.requests").Raw)
}
