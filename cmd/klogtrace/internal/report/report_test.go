package report

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/origin"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func write(t *testing.T, format func(*Report, io.Writer) error, log string) string {
	t.Helper()
	decoded := logtest.Decode(log)
	c := NewCollector(Options{Detail: true})
	c.Add(&decoded.Batch, origin.File{Name: "standard input"})
	var out strings.Builder
	require.NoError(t, format(c.Finish(decoded.Stats, nil), &out))
	return out.String()
}

func TestTextOfTheStallSample(t *testing.T) {
	logtest.Golden(t, "report.txt", write(t, (*Report).WriteText, logtest.Read(t, logtest.StallSample)))
}

func TestTextFitsAScreen(t *testing.T) {
	for _, name := range logtest.RealLogs(t) {
		lines := strings.Split(write(t, (*Report).WriteText, logtest.Read(t, name)), "\n")
		assert.LessOrEqual(t, len(lines), 50, name)
		for _, line := range lines {
			assert.LessOrEqual(t, utf8.RuneCountInString(line), 130, "%s: %s", name, line)
		}
	}
}

func TestTextLeadsWithTheAnswer(t *testing.T) {
	failed := logtest.Request{Path: "/api/v1/nodes/n", Agent: "a", Took: time.Second, TimedOut: true}
	quiet, headless := logtest.Print(logtest.Crowd(1, 0, time.Second)...), "Trace[%d]: [1s] [1s] END\n"
	const inconclusive = "Inconclusive: no incident was found, but this input cannot rule one out.\nBlind spot: "
	for log, want := range map[string]string{
		"hello\n":                  inconclusive + "No line has a time.",
		logtest.Line(0, "started"): inconclusive + "No Trace block",
		"a\nb\n" + quiet:           inconclusive + "Most lines are in no format",
		quiet + fmt.Sprintf(headless+headless+headless, 1, 2, 3): inconclusive + "Damaged: 3 blocks.",
		quiet + fmt.Sprintf(headless+headless, 1, 2):             "Clear: ",
		quiet:                 "Clear: the log would have shown a stall, and shows none. 0 requests failed.\n",
		logtest.Print(failed): "Clear: the log would have shown a stall, and shows none. 1 request failed.",
		logtest.Print(logtest.Crowd(3, 0, time.Second)...): "Incident (minor): the API server stalled for 1.0 s at 2026-04-07 12:00:00.0 UTC.\nLikely cause: storage (etcd).\n",
	} {
		assert.Regexp(t, "^"+regexp.QuoteMeta(want), strings.ReplaceAll(write(t, (*Report).WriteText, log), "\n  ", " "))
	}
}

func TestWithoutBlocksItSaysThatItHasLessToGoOn(t *testing.T) {
	got := gjson.Parse(write(t, (*Report).WriteJSON, logtest.Capture(t, "1.34.3-electors-default")))
	assert.True(t, got.Get("stalls.0.estimated").Bool())
	assert.Contains(t, got.Get("blind_spots").Raw, "less to go on")
	assert.Contains(t, got.Get("blind_spots").Raw, "-v=2 or --vmodule=trace=2")
	assert.Contains(t, got.Get("blind_spots").Raw, "standby")
}

func TestJSONKeepsItsNames(t *testing.T) {
	requests := append(logtest.Crowd(2, 0, 12*time.Second),
		logtest.Request{Path: logtest.LeasePath("kube-system", "kube-scheduler"), Agent: "kube-scheduler/v1", Took: 10 * time.Second, TimedOut: true},
		logtest.Request{Path: "/api/v1/nodes/n", Agent: "a", Start: time.Minute, Took: time.Second, Webhook: "slow.test"})
	logtest.Golden(t, "report.json", write(t, (*Report).WriteJSON, logtest.Print(requests...)))
}

func TestJSONListsAreNeverNull(t *testing.T) {
	assert.NotContains(t, write(t, (*Report).WriteJSON, ""), "null")
	for _, name := range logtest.Glob(t, "captures/*/apiserver.log.gz") {
		assert.NotContains(t, write(t, (*Report).WriteJSON, logtest.Read(t, name)), ": null", name)
	}
}

func TestWebhooksAreSummedUp(t *testing.T) {
	for _, capture := range []string{"1.34.3-v2", "1.34.3-v2-json"} {
		got := gjson.Get(write(t, (*Report).WriteJSON, logtest.Capture(t, capture)), "webhooks.#.[name,slow_calls,failures,rejections]")
		assert.JSONEq(t, `[["hang.example.com",1,1,0],["slow.example.com",1,0,0],["deny.example.com",1,0,1],
		["down-closed.example.com",0,1,0],["down-open.example.com",0,1,0]]`, got.Raw, capture)
	}
}

func TestAWebhooksLastErrorIsTheLatestInTime(t *testing.T) {
	const failed = `Failed calling webhook, failing open hook.test: failed calling webhook "hook.test": failed to call webhook: %s`
	log := logtest.Line(time.Second, failed, "later") + logtest.Line(0, failed, "sooner")
	assert.Equal(t, "later", gjson.Get(write(t, (*Report).WriteJSON, log), "webhooks.0.last_error").Str)
}

func TestLogTextStaysText(t *testing.T) {
	requests := logtest.Crowd(3, 0, time.Second)
	requests[0].Agent, requests[1].Agent = "\x1b[2J\u202eevil", "<img><!--</script>"
	log := logtest.Print(requests...)

	text := write(t, (*Report).WriteText, log)
	assert.Contains(t, text, `\x1b[2J\u202eevil`)
	assert.NotContains(t, text, "\x1b")

	page := write(t, (*Report).WriteHTML, log)
	assert.NotContains(t, page, "<img>")
	assert.Contains(t, string(embeddedData(t, page).Requests[1]), `\u003cimg\u003e`)
}

type rawPageData struct {
	Requests []json.RawMessage `json:"requests"`
}

func embeddedData(t *testing.T, page string) (data rawPageData) {
	t.Helper()
	_, rest, _ := strings.Cut(page, `type="application/json">`)
	text, _, _ := strings.Cut(rest, "</script>")
	require.NoError(t, json.Unmarshal([]byte(text), &data))
	return data
}

func TestPageKeepsFailuresAndSaysWhatItLeftOut(t *testing.T) {
	requests := make([]logtest.Request, 2*maxShown+7)
	for i := range requests {
		requests[i] = logtest.Request{Path: "/api/v1/nodes/n", Agent: "a", Start: time.Duration(i) * 2 * time.Second, Took: time.Second}
	}
	requests[0].Took, requests[0].TimedOut = 600*time.Millisecond, true
	page := write(t, (*Report).WriteHTML, logtest.Print(requests...))
	shown := embeddedData(t, page).Requests
	assert.Len(t, shown, maxShown)
	assert.Contains(t, string(shown[0]), "timed out")
	assert.Contains(t, page, "leave out 10007 of 20007 requests")
}

func TestPageTellsAHandoverFromALoss(t *testing.T) {
	gaveUp := logtest.Line(0, "failed to renew lease a/l: timed out waiting for the condition")
	assert.Contains(t, write(t, (*Report).WriteHTML, gaveUp), `"says":"its holder gave up","grave":true`)
	stopped := gaveUp + logtest.Line(time.Millisecond, "Requested to terminate. Exiting.")
	assert.Contains(t, write(t, (*Report).WriteHTML, stopped), `"says":"its holder was stopped, and handed it over","line"`)
}
