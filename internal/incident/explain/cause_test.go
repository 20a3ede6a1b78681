package explain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/problem"
)

func TestDocsListEveryCause(t *testing.T) {
	table := "| Cause | Reason | What shows it |\n|---|---|---|\n"
	for _, cause := range explain.Causes {
		reason := strings.TrimSuffix("`"+cause.Reason+"`", "``")
		table += fmt.Sprintf("| `%s` | %s | %s |\n", cause.Name, reason, cause.Meaning)
	}
	path := filepath.Join(logtest.Root(t), "docs", "stalls.md")
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	old := regexp.MustCompile(`(?m)^\| Cause \|.*\n(\|.*\n)+`)
	require.True(t, old.Match(page))
	logtest.Generated(t, path, old.ReplaceAllLiteralString(string(page), table))
}

// An alert links to the heading of its reason, or else of its cause.
func TestDocsHaveARunbookForEveryCause(t *testing.T) {
	type entry struct{ cause, reason, text string }
	list := func(advice []string) string {
		return "- " + strings.ReplaceAll(strings.Join(advice, "\n- "), "{culprit}", "NAME") + "\n"
	}
	var entries []entry
	for _, c := range explain.Causes {
		entries = append(entries, entry{c.Name, c.Reason, c.Meaning + ".\n\n" + list(c.UsualAdvice())})
	}
	for _, p := range problem.All() {
		entries = append(entries, entry{p.Cause, p.Reason, fmt.Sprintf("%s\n\n```\n%s\n```\n\n%s", p.Means, p.Lines[0], list(p.Advice))})
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return strings.Compare(a.cause+"/"+a.reason, b.cause+"/"+b.reason) })

	var page strings.Builder
	page.WriteString("<!-- Generated from internal/problem/catalogue and internal/incident/explain. Do not edit. -->\n# Causes, and what to do\n\n" +
		"Each heading is an incident's cause or reason. `kube_request` marks a record or span that quotes one of these [known errors](stalls.md#known-errors) with `kube.problem.cause` and `kube.problem.reason`.\n")
	for _, ofCause := range pick.Groups(entries, func(e entry) string { return e.cause }) {
		fmt.Fprintf(&page, "\n## %s\n", ofCause[0].cause)
		for i, e := range ofCause {
			if e.reason != "" && (i == 0 || e.reason != ofCause[i-1].reason) {
				fmt.Fprintf(&page, "\n### %s\n", e.reason)
			}
			page.WriteString("\n" + e.text)
		}
	}
	logtest.Generated(t, filepath.Join(logtest.Root(t), "docs", "problems.md"), page.String())
}
