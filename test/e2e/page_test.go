package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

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

func onLab(t *testing.T, recording string, args ...string) string {
	t.Helper()
	return process.Run(t, logtest.Path(t, "lab/"+recording), nil, process.Built(t, "bin/klogtrace"), append(args, "logs")...)
}

// openLab returns a recording's page, and its JSON.
func openLab(t *testing.T, recording string, flags ...string) (*page, gjson.Result) {
	t.Helper()
	report := func(format string) string {
		return onLab(t, recording, append([]string{"report", "--format", format}, flags...)...)
	}
	return openPage(t, "file://"+logtest.WriteFile(t, "report.html", report("html"))), gjson.Parse(report("json"))
}

// openCause goes to the incident with these words in its cause.
func (p *page) openCause(words string) {
	p.t.Helper()
	p.choose("#zoom", evaluate[string](p, fmt.Sprintf(`[...document.querySelectorAll("#zoom option")].find((o) => o.text.includes(%q)).value`, words)))
}

// lowestContrast is the WCAG ratio of the least readable text against the page.
const lowestContrast = `(() => {
	const light = (color) => color.match(/[\d.]+/g).slice(0, 3).map((v) => v / 255).map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4))
		.reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
	const paper = light(getComputedStyle(document.body).backgroundColor);
	return Math.min(...[...document.querySelectorAll("body :not(.bar, .key, option, input)")]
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
	assert.Equal(t, 3, p.count("#timeline .shade"), "those of that morning")
	p.press("#zoom", kb.ArrowDown)
	assert.Equal(t, axis, p.text("#timeline .tick"))

	p.press("#namespace", "openstack")
	assert.NotContains(t, p.text("#timeline"), "kube-system")
	assert.Contains(t, p.text("#timeline"), "openstack/")
	p.press("#namespace", kb.Home)
	p.press("#lease", "kube-system/kube-sch")
	assert.Equal(t, "kube-system/kube-scheduler", p.text("#timeline .lease .name > span:first-child"))

	p.press("#requests button", kb.ArrowDown+kb.Enter)
	assert.Equal(t, 1, evaluate[int](p, `document.activeElement.closest("tr.selected").sectionRowIndex`))
	p.press("#detail .trace", kb.Shift)
	assert.Regexp(t, "^[0-9a-f]{32}$", evaluate[string](p, "getSelection().toString()"), "it is ready to be copied")
	assert.Regexp(t, `apiserver.log:1, 2026-04-07 09:43:\d\d.\d UTC INFO`, p.text("#detail .line p"))
	assert.Contains(t, p.text("#detail pre"), "/leases/kube-scheduler")
	assert.Greater(t, p.count("#detail .waterfall .bar"), 1)
	p.press("#reset", kb.Enter)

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
	log := logtest.Print(requests...)
	for n := range time.Duration(5) {
		log += strings.Replace(logtest.Event{URI: "/api/v1/pods", Verb: "list", User: "ESC[2J\u202e", Status: 429, Start: time.Minute + n*time.Second}.String(), "ESC", `\u001b`, 1)
	}
	p := openReport(t, log)
	p.choose("#zoom", "1")
	p.choose("#client", "<img>")
	p.click("#timeline .bar")
	assert.Contains(t, p.text("#detail pre"), markup)
	p.click("#reset")
	assert.Zero(t, p.count("img"))
	assert.Contains(t, p.text("h1"), `\x1b[2J\u202e`)
	assert.NotRegexp(t, "[\x1b\u202e]", p.text("header, main"))
}

func TestReportPageExplainsAClustersIncident(t *testing.T) {
	p, _ := openLab(t, "v1.33-default")
	assert.Equal(t, "2026-12-25 17:22 UTC, critical: time-outs of webhook validate.policy.example.com", evaluate[string](p, "document.title"))
	assert.Contains(t, p.text("h1"), "3 leases lost")
	assert.Less(t, evaluate[float64](p, `document.querySelector("#incident").getBoundingClientRect().bottom`), 900.0, "the answer is on the first screen")

	p.openCause("disk was slow")
	assert.Contains(t, p.text("#incident"), "etcd member cp-3")
	assert.Contains(t, p.text("#incident"), "iostat")
	assert.Equal(t, "kube-apiserver on cp-1\nkube-apiserver on cp-2\netcd on cp-1\netcd on cp-2\netcd on cp-3", p.text("#timeline :is(.server, .etcd) .name > :first-child"))
	assert.Positive(t, p.count("#timeline .etcd .mark.grave"))
	assert.Greater(t, evaluate[int](p, `new Set([...document.querySelectorAll("#timeline .server .bar")].map((bar) => bar.style.top)).size`), 1, "overlapping requests have rows of their own")
	assert.Regexp(t, `logs/cp-3/etcd.log.gz:\d+, 2026-12-25 17:31:\S+ UTC WARN\n`, p.text(".chain [open] .line p"))
	assert.Contains(t, p.text(".chain [open] pre"), "slow fdatasync")
	p.click("#timeline .etcd .mark.grave")
	assert.Contains(t, p.text("#detail"), "cp-3: slow sync")

	p.openCause("etcd was unavailable")
	assert.Contains(t, p.text("#events"), "passed from kube-scheduler at")
	p.choose("#lease", "widget-system/a1b2c3d4.example.com")
	assert.Greater(t, p.count("#story .lost"), 5, "why did my controller restart?")
	p.click("#story tr:nth-child(2) button")
	assert.Contains(t, p.text("#incident"), p.text("#story tr:nth-child(2) td:last-child"))
	assert.Contains(t, p.text("#incident"), "widget-system/")
	assert.NotContains(t, p.text("#leases"), "kube-scheduler")
	p.click("#reset")

	p.openCause("backup-agent")
	p.choose("#client", "backup-agent (backup/backup-agent)")
	p.click("#requests tr:nth-child(9) button")
	assert.Contains(t, p.text("#detail .totals"), "no order in time")
	assert.Greater(t, p.count("#detail .stacked > *"), 1)
	assert.Zero(t, p.count("#detail .waterfall"))
	p.screenshot("cluster-request")
	p.choose("#server", "cp-2")
	assert.Contains(t, p.text("#requests-note"), "No slow or failed request")
	assert.Zero(t, p.count("#detail .totals"))
}

func TestReportPageKeepsItsViewInTheURL(t *testing.T) {
	p, _ := openLab(t, "v1.33-default")
	view := func(p *page) string {
		return p.text("main") + evaluate[string](p, `[...document.querySelectorAll("select, #failed")].map((c) => [c.value, c.checked]).join()`)
	}
	p.openCause("disk was slow")
	p.choose("#server", "cp-1")
	p.click("#failed")
	p.click("#zoom-in")
	before := view(p)
	p.click("#requests button")
	assert.Equal(t, view(p), view(openPage(t, evaluate[string](p, "location.href"))))
	p.back()
	assert.Equal(t, before, view(p))

	p.goToHash("start=x&end=-1e99&incident=99&request=1.5")
	assert.Equal(t, 14, p.count("#timeline .shade"), "a broken link shows the whole log")
}

func TestReportPagePansToAnotherIncident(t *testing.T) {
	p, _ := openLab(t, "v1.33-default")
	p.openCause("etcd is out of space")
	for range 2 {
		p.dragMouse("#timeline .etcd .track", 380)
		p.dragMouse("#timeline .etcd .track", 380)
	}
	assert.Contains(t, p.text("#incident"), "a server was frozen")

	p.do(chromedp.EmulateViewport(390, 844, chromedp.EmulateTouch))
	assert.Greater(t, evaluate[int](p, `document.querySelector("#timeline .lease .name").clientWidth`), 350)
	assert.Equal(t, 390, evaluate[int](p, "document.documentElement.scrollWidth"))
	axis := p.text("#timeline .tick")
	p.dragFinger("#timeline .etcd .track", 150)
	assert.NotEqual(t, axis, p.text("#timeline .tick"))
	p.openCause("disk was slow")
	p.screenshot("cluster-phone")

	p.do(chromedp.EmulateViewport(1280, 900))
	p.screenshot("cluster-light")
	p.setScheme("dark")
	p.screenshot("cluster-dark")
	p.choose("#server", "cp-1")
	p.setMedia("print")
	assert.Contains(t, evaluate[string](p, "document.body.innerText"), "and only server cp-1")
	assert.Equal(t, "exact", evaluate[string](p, `getComputedStyle(document.querySelector("#timeline .bar")).printColorAdjust`))
	p.screenshot("cluster-print")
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

func TestReportPageOfFiftyThousandBlocksAndFiveThousandNodes(t *testing.T) {
	var requests []logtest.Request
	for stall := range 500 {
		crowd := logtest.Crowd(100, time.Duration(stall)*time.Minute, 3*time.Second)
		for i := range crowd {
			crowd[i].Path, crowd[i].TimedOut = logtest.LeasePath("kube-node-lease", fmt.Sprint("node", stall%50*100+i)), i == stall%100
		}
		if stall == 0 {
			crowd[0].Path, crowd[0].Took = logtest.LeasePath("kube-system", "kube-scheduler"), 10*time.Second
		}
		requests = slices.Concat(requests, crowd)
	}
	p := openReport(t, logtest.Print(requests...))
	assert.Contains(t, p.text("header"), "leave out 40000 of 50000 requests")
	p.press("#zoom", kb.Home)
	assert.Contains(t, p.text("#timeline-note"), "more lanes are left out")
	assert.Contains(t, p.text("#timeline .lane:nth-child(2)"), "kube-system/kube-scheduler", "lost leases come first")
	assert.Equal(t, "100 of 10000 shown.", p.text("#requests-note"))
	assert.Less(t, p.count("*"), 20_000, "what keeps it usable is a bound on its nodes")
	t.Logf("drawing the whole log took %.0f ms", evaluate[float64](p, "(() => { const t = performance.now(); document.querySelector(`#zoom-out`).click(); document.body.offsetHeight; return performance.now() - t; })()"))
	p.screenshot("report-large")
}
