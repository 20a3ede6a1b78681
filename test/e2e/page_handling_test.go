package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
)

func (p *page) topOf(selector string) float64 {
	p.t.Helper()
	return evaluate[float64](p, "document.querySelector(`"+selector+"`).getBoundingClientRect().top")
}

func TestReportPageLeadsWithTheChain(t *testing.T) {
	p, _ := openLab(t, "v1.33-default")
	assert.Less(t, p.topOf(".chain [open] mark"), 600.0, "proof is on the first screen")
	p.openCause("labels.inject")
	assert.Contains(t, p.text(".chain > .before"), "made a change")
	assert.Contains(t, p.text(".chain > .after"), "renewed again")
	p.press(".chain > .before summary", kb.Enter)
	assert.Contains(t, p.text(".chain > .before mark"), "kubernetes-admin")
	shown := func() int { return evaluate[int](p, `document.querySelector(".chain > .before pre").innerText.length`) }
	folded := shown()
	p.click(".chain > .before .line button")
	assert.Greater(t, shown(), folded+200)
	p.screenshot("chain")

	p, _ = openLab(t, "v1.33-default", "--redact")
	p.openCause("disk was slow")
	assert.Regexp(t, `^file-\d+\.etcd:\d+`, p.text(".chain [open] .line p"))
}

func TestReportPageStaysUnderThePointer(t *testing.T) {
	p, _ := openLab(t, "v1.33-default")
	p.middleOf("#zoom-out")
	top, stories := p.topOf("#zoom-out"), map[string]bool{}
	for _, keys := range []string{"-", strings.Repeat(kb.ArrowRight, 4), "---", strings.Repeat(kb.ArrowRight, 9), "-----", "++"} {
		evaluate[int](p, `document.querySelector("#timeline").focus({preventScroll: true}), 0`)
		p.keys(keys)
		assert.InDelta(t, top, p.topOf("#zoom-out"), 1)
		stories[p.text("#lead")] = true
	}
	assert.Greater(t, len(stories), 2)

	p.openCause("backup-agent")
	p.press("#requests button", kb.Enter+kb.Tab)
	assert.Equal(t, "trace", evaluate[string](p, "document.activeElement.className"))
	assert.Less(t, p.topOf("#detail .trace"), 880.0)
	p.keys(kb.Escape)
	assert.Empty(t, p.text("#detail"))
}

func TestReportPageZoomsByTheWheelAndAlwaysHasTicks(t *testing.T) {
	p, _ := openLab(t, "v1.33-default")
	const overlapping = `[...document.querySelectorAll(".mark + .mark")].filter((mark) => mark.getBoundingClientRect().left < mark.previousSibling.getBoundingClientRect().right).length`
	for n := range 28 {
		before := p.text("#filters")
		p.turnWheel("#timeline .etcd .track", 200)
		assert.NotEqual(t, before, p.text("#filters"))
		assert.GreaterOrEqual(t, p.count("#timeline .tick"), 2, fmt.Sprint(n, before))
		assert.Zero(t, evaluate[int](p, overlapping))
	}
}

func TestReportPageDrawsAGapThatOutlastsItsIncident(t *testing.T) {
	p, report := openLab(t, "v1.33-default")
	incident := p.selectedIn(report)
	after := incident.Get("end").Time().UnixMilli() + 100
	p.goToHash(fmt.Sprintf("start=%d&end=%d", after, after+5000))
	assert.Empty(t, p.text("#incident"))
	assert.Contains(t, p.text("#timeline .lane:has(.gap)"), "kube-system/kube-scheduler")
}
