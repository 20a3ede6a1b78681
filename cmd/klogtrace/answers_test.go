package main

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// answer is the right one for a case. What it leaves out is not checked.
type answer struct {
	// A finding near At has one of the causes in Why, and another one of those in Also.
	At              time.Time
	Why, Also       []string
	Culprit, Quotes string
	Lost, Outcome   []string
	Worst           string
	Most, Servers   *int
	Headline, Says  string
	NeverSays       string `json:"never_says"`
	Gate            *int
}

func TestCasesGiveTheirAnswers(t *testing.T) {
	var answers map[string]answer
	require.NoError(t, json.Unmarshal([]byte(logtest.Read(t, "cases/answers.json")), &answers))
	require.Len(t, answers, 67)
	for name, want := range answers {
		t.Run(name, func(t *testing.T) {
			path := logtest.Path(t, "cases/"+name)
			got := reportJSON(t, path)
			want.checkFinding(t, got)
			want.checkCounts(t, got)
			want.checkText(t, succeed(t, "", "report", path).out)
			if want.Gate != nil {
				assert.Equal(t, *want.Gate, klogtrace(t, "", "report", "--fail-on", "lost-lease", path).code)
			}
		})
	}
}

func (a answer) findings(got gjson.Result, causes []string) []gjson.Result {
	const near = 2 * time.Minute
	wanted := regexp.MustCompile("^(" + strings.ReplaceAll(strings.Join(causes, "|"), "*", ".*") + ")$")
	return slices.DeleteFunc(got.Get("[incidents,standing_problems]|@flatten").Array(), func(f gjson.Result) bool {
		isNear := f.Get("start").Time().Sub(a.At) <= near && a.At.Sub(f.Get("end").Time()) <= near
		return !isNear || !wanted.MatchString(f.Get("cause").Str+"/"+f.Get("reason").Str)
	})
}

func (a answer) checkFinding(t *testing.T, got gjson.Result) {
	t.Helper()
	if a.Why == nil {
		return
	}
	found := a.findings(got, a.Why)
	require.NotEmpty(t, found, got.Get("incidents.#.headline").Raw)
	assert.Contains(t, found[0].Get("culprits").Raw, a.Culprit)
	assert.Regexp(t, a.Quotes, found[0].Get("[lines,evidence.#.lines,chain.#.lines]").Raw)
	if a.Also != nil {
		assert.NotEmpty(t, a.findings(got, a.Also))
	}
}

func (a answer) checkCounts(t *testing.T, got gjson.Result) {
	t.Helper()
	incidents, servers := incidentsIn(t, got), map[string]bool{}
	var lost []string
	for _, i := range incidents {
		for _, name := range lostIn(i) {
			lost = append(lost, name[strings.IndexByte(name, '/')+1:])
		}
		if a.Worst != "" {
			assert.LessOrEqual(t, slices.Index(explain.Severities, i.Severity), slices.Index(explain.Severities, a.Worst))
		}
	}
	for _, log := range got.Get("logs").Array() {
		if kind := log.Get("kind").Str; kind == "apiserver" || kind == "audit" {
			servers[cmp.Or(log.Get("node").Str, log.Get("file").Str)] = true
		}
	}
	if a.Lost != nil {
		assert.ElementsMatch(t, a.Lost, slices.Compact(slices.Sorted(slices.Values(lost))))
	}
	if a.Outcome != nil {
		assert.Contains(t, a.Outcome, got.Get("outcome").Str)
	}
	if a.Most != nil {
		assert.LessOrEqual(t, len(incidents), *a.Most)
	}
	if a.Servers != nil {
		assert.Len(t, servers, *a.Servers)
	}
}

func (a answer) checkText(t *testing.T, text string) {
	t.Helper()
	prose := strings.Join(strings.Fields(text), " ")
	assert.Regexp(t, a.Headline, strings.Join(strings.SplitN(text, "\n", 3)[:2], " "))
	assert.Regexp(t, a.Says, prose)
	if a.NeverSays != "" {
		assert.NotRegexp(t, a.NeverSays, prose)
	}
}
