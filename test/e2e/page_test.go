package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

func openReport(t *testing.T, log string) *page {
	t.Helper()
	dir := t.TempDir()
	logtest.Append(t, dir+"/apiserver.log", log)
	html := process.Run(t, dir, nil, process.Built(t, "bin/klogtrace"), "report", "--format=html", "apiserver.log")
	return openPage(t, "file://"+logtest.WriteFile(t, "report.html", html))
}

// lowestContrast is the WCAG ratio of the least readable text against the page.
const lowestContrast = `(() => {
	const light = (color) => color.match(/[\d.]+/g).slice(0, 3).map((v) => v / 255).map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4))
		.reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
	const paper = light(getComputedStyle(document.body).backgroundColor);
	return Math.min(...[...document.querySelectorAll("body :not(.bar, .key, option)")]
		.map((node) => light(getComputedStyle(node).color)).map((ink) => Math.max(ink / paper, paper / ink)));
})()`

func TestReportPageByKeyboard(t *testing.T) {
	p := openReport(t, logtest.Read(t, logtest.StallSample))
	assert.Contains(t, p.text("h1"), "stalled for 18.3 s")
	assert.Equal(t, 1, p.count("#timeline .shade"), "it opens on the worst stall")
	assert.Equal(t, 9, p.count("#timeline .likely_lost"))
	assert.Equal(t, 23, p.count("#requests .error"))
	assert.Positive(t, p.count("#timeline .bar.failed"))

	axis := p.text("#timeline .tick")
	p.press("#timeline", "+")
	assert.NotEqual(t, axis, p.text("#timeline .tick"))
	p.press("#zoom", kb.ArrowUp)
	assert.Equal(t, 5, p.count("#timeline .shade"))
	p.press("#zoom", kb.ArrowDown)
	assert.Equal(t, axis, p.text("#timeline .tick"))

	p.press("#namespace", "openstack")
	assert.NotContains(t, p.text("#timeline"), "kube-system")
	assert.Contains(t, p.text("#timeline"), "openstack/")
	p.press("#namespace", kb.Home)
	p.press("#lease", "kube-system/kube-sch")
	assert.Equal(t, "kube-system/kube-scheduler", p.text("#timeline .name > span:first-child"))

	p.press("#requests button", kb.ArrowDown+kb.Enter)
	assert.Equal(t, 1, evaluate[int](p, `document.activeElement.closest("tr.selected").sectionRowIndex`))
	assert.Regexp(t, "^[0-9a-f]{32}$", p.text("#detail code"))
	assert.Contains(t, p.text("#detail pre"), "/leases/kube-scheduler")
	assert.Greater(t, p.count("#detail .waterfall .bar"), 1)
	p.press("#lease", kb.Home)

	backgrounds := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		p.setScheme(scheme)
		backgrounds[evaluate[string](p, "getComputedStyle(document.body).backgroundColor")] = true
		assert.GreaterOrEqual(t, evaluate[float64](p, lowestContrast), 4.5, scheme)
		p.screenshot("report-" + scheme)
	}
	assert.Len(t, backgrounds, 2)
}

func TestReportPageKeepsLogTextAsText(t *testing.T) {
	const markup = `<img src=x onerror=console.log(1)></script><!--`
	requests := logtest.Crowd(3, 0, time.Second)
	requests[0].Agent = "<img>/" + markup
	p := openReport(t, logtest.Print(requests...))
	p.do(chromedp.Click(chromedp.CSS("#timeline .bar")))
	assert.Contains(t, p.text("#timeline"), "<img>")
	assert.Contains(t, p.text("#detail pre"), markup)
	assert.Zero(t, p.count("img"))
}

func TestReportPageOfOtherLogs(t *testing.T) {
	for name, tc := range map[string]struct{ log, want string }{
		"blind":     {"I0407 09:43:10.000000       1 server.go:1] \"Started\"\n", "cannot rule one out"},
		"no-blocks": {logtest.Capture(t, "1.34.3-electors-default"), "less to go on"},
		"webhooks":  {logtest.Capture(t, "1.17.5-default"), "hang.example.com"},
	} {
		p := openReport(t, tc.log)
		assert.Contains(t, p.text("header, main"), tc.want)
		p.screenshot("report-" + name)
	}
}

func TestReportPageOfFiftyThousandBlocks(t *testing.T) {
	var requests []logtest.Request
	for stall := range 500 {
		crowd := logtest.Crowd(100, time.Duration(stall)*time.Minute, 3*time.Second)
		for i := range crowd {
			crowd[i].Path, crowd[i].TimedOut = logtest.LeasePath("kube-node-lease", fmt.Sprint("node", i)), i == stall%100
		}
		requests = slices.Concat(requests, crowd)
	}
	p := openReport(t, logtest.Print(requests...))
	assert.Contains(t, p.text("header"), "leave out 40000 of 50000 requests")
	p.press("#zoom", kb.Home)
	assert.Contains(t, p.text("#timeline-note"), "60 more lanes are left out")
	assert.Equal(t, "100 of 10000 shown.", p.text("#requests-note"))
	assert.Less(t, p.count("*"), 20_000, "what keeps it usable is a bound on its nodes")
	t.Logf("drawing the whole log took %.0f ms", evaluate[float64](p, "(() => { const t = performance.now(); draw(); document.body.offsetHeight; return performance.now() - t; })()"))
	p.screenshot("report-large")
}
