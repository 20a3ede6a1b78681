package e2e

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

const pageTime = "2006-01-02 15:04:05.0"

// rows returns the text of each cell of a table.
func (p *page) rows(within string) (rows [][]string) {
	p.t.Helper()
	cells := evaluate[string](p, "JSON.stringify([...document.querySelectorAll(`"+within+" tbody tr`)].map((row) => [...row.cells].map((cell) => cell.textContent)))")
	for _, row := range gjson.Parse(cells).Array() {
		rows = append(rows, texts(row))
	}
	return rows
}

func texts(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}

func leadingNumber(cell string) float64 {
	n, _ := strconv.ParseFloat(strings.Split(cell, " ")[0], 64) // an empty cell is zero
	return n
}

func fullName(lease gjson.Result) string {
	return lease.Get("namespace").Str + "/" + lease.Get("name").Str
}

func lostIn(incident gjson.Result) []gjson.Result {
	return incident.Get(`leases.#(verdict%"*lost")#`).Array()
}

// selectedIn returns the JSON's incident that the menu names, if it names one.
func (p *page) selectedIn(report gjson.Result) gjson.Result {
	p.t.Helper()
	option := p.text("#zoom option:checked")
	for _, incident := range report.Get("incidents").Array() {
		if strings.HasPrefix(option, incident.Get("start").Time().Format(pageTime)) {
			return incident
		}
	}
	require.Equal(p.t, "none: the whole log", option)
	return gjson.Result{}
}

type filter struct{ menu, value string }

// assertAgrees holds each part of the page to the JSON, and to the other parts.
func (p *page) assertAgrees(report gjson.Result, f filter) {
	p.t.Helper()
	assert.Contains(p.t, p.text("#filters"), f.value)
	p.assertListsAgree(f)
	incident := p.selectedIn(report)
	assert.Equal(p.t, strings.Join(texts(incident.Get("chain.#.says")), "\n"), p.text(".chain .says"))
	if !incident.Exists() {
		assert.Empty(p.t, p.text("#incident")+p.text("#leases"))
		return
	}
	assert.Equal(p.t, 1, p.count("#timeline .shade.selected"))
	assert.Contains(p.t, incident.Get("headline").Str, p.text("#incident dd:first-of-type"))
	if incident.Get("requests").Int() > 0 {
		assert.Contains(p.t, p.text(".when"), fmt.Sprintf(" %s of the %s requests", incident.Get("failed_requests"), incident.Get("requests")))
	}
	panel, lanes, table := p.text("#incident"), p.text("#timeline .lease .name"), p.text("#leases")
	for _, lease := range lostIn(incident) {
		isHidden := f.menu == "#lease" && f.value != fullName(lease) || f.menu == "#namespace" && f.value != lease.Get("namespace").Str
		for _, part := range []string{panel, lanes, table} {
			assert.Equal(p.t, !isHidden, strings.Contains(part, fullName(lease)), "%s in %s", fullName(lease), part)
		}
	}
}

func (p *page) assertListsAgree(f filter) {
	p.t.Helper()
	var tallied, failed float64
	for _, row := range p.rows("#tallies > :last-child") {
		tallied, failed = tallied+leadingNumber(row[1]), failed+leadingNumber(row[2])
	}
	listed := p.rows("#requests")
	if tallied > 0 || len(listed) > 0 {
		assert.Equal(p.t, fmt.Sprintf("%d of %.0f shown.", len(listed), tallied), p.text("#requests-note"))
	}
	if len(listed) == int(tallied) {
		assert.Equal(p.t, int(failed), p.count("#requests .error"))
	}
	for _, row := range listed {
		assert.Contains(p.t, map[string]string{"#client": row[4], "#server": row[5], "#failed": row[1]}[f.menu], map[string]string{"#client": f.value, "#server": f.value, "#failed": f.value}[f.menu])
	}
	marks := evaluate[int](p, `[...document.querySelectorAll("#timeline .mark")].reduce((sum, mark) => sum + Number(mark.textContent || 1), 0)`)
	assert.Len(p.t, p.rows("#events"), marks)
}

func TestReportPageAgreesWithItselfUnderEachFilter(t *testing.T) {
	const operator = "widget-system/a1b2c3d4.example.com"
	p, report := openLab(t, "v1.33-default")
	for _, f := range []filter{
		{},
		{"#server", "cp-2"},
		{"#client", "widget-operator (widget-system/widget-operator)"},
		{"#client", "backup-agent (backup/backup-agent)"},
		{"#namespace", "kube-system"},
		{"#failed", "failed"},
		{"#lease", operator},
	} {
		evaluate[int](p, `document.querySelector("#reset").click(), 0`)
		switch f.menu {
		case "#failed":
			p.click(f.menu)
		case "":
		default:
			p.choose(f.menu, f.value)
		}
		for n := range report.Get("incidents.#").Int() {
			evaluate[int](p, `document.querySelector("#requests button, #events button")?.click(), 0`)
			p.choose("#zoom", fmt.Sprint(n))
			assert.Empty(t, p.text("#detail"), "what was open belongs to another incident")
			p.assertAgrees(report, f)
		}
		p.openCause("disk was slow")
		p.press("#timeline", "-")
		passed := map[string]bool{}
		for range 14 {
			p.dragMouse("#timeline .etcd .track", 380)
			p.assertAgrees(report, f)
			passed[p.text("#zoom option:checked")] = true
		}
		assert.Greater(t, len(passed), 1, f)
	}

	history := p.rows("#story")
	require.Greater(t, len(history), 5)
	assert.True(t, slices.IsSortedFunc(history, slices.Compare), "a lease's history is in order of time")
	for n, row := range history {
		p.click(fmt.Sprintf("#story tr:nth-child(%d) button", n+1))
		p.assertAgrees(report, filter{"#lease", operator})
		assert.Equal(t, row[5], p.text("#incident dd:first-of-type"))
		assert.Equal(t, row, p.rows("#story")[n])
		assert.NotContains(t, p.text("#incident"), "would have kept kube-system", "advice names no other lease")
	}
}

func TestReportPageHasTheNumbersOfTheJSON(t *testing.T) {
	const rounding = 0.0501
	p, report := openLab(t, "v1.33-field")
	p.choose("#zoom", "-1")
	for table, key := range map[string]string{"#tallies > :first-child": "slowest_clients", "#tallies > :last-child": "slowest_resources", "#webhooks": "webhooks"} {
		rows, want := p.rows(table), report.Get(key).Array()
		require.NotEmpty(t, rows, key)
		require.Len(t, rows, len(want), key)
		columns := []string{"requests", "failed_requests", "total_seconds", "slowest_seconds"}
		if key == "webhooks" {
			columns = []string{"slow_calls", "slowest_seconds", "failures", "rejections"}
		}
		for _, row := range rows {
			for n, column := range columns {
				assert.InDelta(t, report.Get(fmt.Sprintf("%s.#(name==%q).%s", key, row[0], column)).Float(), leadingNumber(row[n+1]), rounding, "%s of %s", column, row[0])
			}
		}
	}

	incidents, losses := p.rows("#incidents"), 0
	require.Len(t, incidents, int(report.Get("incidents.#").Int()))
	for n, row := range incidents {
		p.choose("#zoom", fmt.Sprint(n))
		incident := p.selectedIn(report)
		assert.InDelta(t, incident.Get("end").Time().Sub(incident.Get("start").Time()).Seconds(), leadingNumber(row[1]), rounding)
		assert.Equal(t, []string{incident.Get("requests").Raw, incident.Get("failed_requests").Raw, fmt.Sprint(len(lostIn(incident)))}, row[5:])
		assert.Equal(t, int(incident.Get("overlaps.#").Int()), p.count("#incident .overlap"))
		leases := p.rows("#leases")
		require.Len(t, leases, int(incident.Get("leases.#").Int()))
		for k, lease := range incident.Get("leases").Array() {
			assert.Equal(t, []string{strings.ReplaceAll(lease.Get("verdict").Str, "_", " "), fullName(lease)}, leases[k][:2])
			assert.InDelta(t, lease.Get("deadline_seconds").Float(), leadingNumber(leases[k][3]), rounding)
			if lease.Get("renewed_again").Exists() {
				assert.InDelta(t, lease.Get("gap_seconds").Float(), leadingNumber(leases[k][2]), rounding)
			}
		}
		if n > 0 {
			losses += len(lostIn(incident))
		}
	}
	assert.Contains(t, p.text("h1"), fmt.Sprintf("Other incidents lost a lease %d times", losses))
	assert.Equal(t, strings.Join(texts(report.Get("standing_problems.#.says")), "\n"), p.text(".standing .says"))
}

func TestReportPageOfAHealthyDay(t *testing.T) {
	p, report := openLab(t, "v1.33-upkeep")
	require.Equal(t, "clear", report.Get("outcome").Str)
	assert.Zero(t, p.count(".grave, .lost, .likely_lost"))
	assert.Equal(t, strings.Join(texts(report.Get("planned_work.#.says")), "\n"), p.text(".planned .says"))

	health := gjson.Parse(onLab(t, "v1.33-upkeep", "health", "--format=json"))
	leases := p.rows("#lead > section:first-of-type")
	require.NotEmpty(t, leases)
	for n, row := range leases {
		want := health.Get(fmt.Sprint("leases.", n))
		assert.Equal(t, fullName(want), row[0])
		assert.InDelta(t, want.Get("longest_gap_seconds").Float(), leadingNumber(row[2]), 0.0501)
		assert.InDelta(t, 100*want.Get("headroom").Float(), leadingNumber(regexp.MustCompile(`\d+`).FindString(row[3])), 0.501)
	}
	p.screenshot("healthy")
}

func TestReportPageOfEveryCaseTellsItsWorstIncident(t *testing.T) {
	p, cases := openPage(t, "about:blank"), logtest.Glob(t, "cases/*/*")
	require.NotEmpty(t, cases)
	for _, name := range cases {
		report := func(format string) string {
			out, _ := exec.CommandContext(t.Context(), process.Built(t, "bin/klogtrace"), "report", "--format", format, logtest.Path(t, name)).Output() // some are damaged
			return string(out)
		}
		p.do(chromedp.Navigate("file://" + logtest.WriteFile(t, "report.html", report("html"))))
		incident := p.selectedIn(gjson.Parse(report("json")))
		assert.Equal(t, strings.Join(texts(incident.Get("chain.#.says")), "\n"), p.text(".chain .says"), name)
		assert.NotEmpty(t, p.text("#lead h2"), name)
	}
}
