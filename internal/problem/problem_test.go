package problem_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/problem"
)

func TestEachProblemMatchesItsLinesAndNoLookAlike(t *testing.T) {
	require.NotEmpty(t, problem.All())
	for _, p := range problem.All() {
		require.NotEmpty(t, p.Lines, p.ID)
		require.NotEmpty(t, p.Advice, p.ID)
		for _, line := range p.Lines {
			for shift := range 8 {
				for _, text := range []string{strings.Repeat(" ", shift) + line, "err=" + strconv.Quote(line)} {
					got, ok := problem.Find(text, p.PrintedBy...)
					require.True(t, ok, "%s: %s", p.ID, text)
					assert.Equal(t, p.ID, got.ID, text)
					quote, _ := got.Facts()
					assert.Contains(t, line+`"`, quote)
				}
			}
		}
		for _, line := range p.LookAlikes {
			got, _ := problem.Find(line, p.PrintedBy...)
			assert.NotSame(t, p, got.Problem, line)
		}
	}
}

func TestAnErrorCountsOnlyInTheMouthOfOneWhoPrintsIt(t *testing.T) {
	const line = "open /etc/app.yaml: no such file or directory"
	_, ok := problem.Find(line, problem.Server)
	assert.False(t, ok)
	_, ok = problem.Find(line, problem.Server, problem.Exit)
	assert.True(t, ok)
}

func FuzzFind(f *testing.F) {
	for _, p := range problem.All() {
		f.Add(p.Lines[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, ok := problem.Find(text, problem.Server, problem.Elector, problem.Exit); ok {
			_, culprit := got.Facts()
			require.Contains(t, strings.ReplaceAll(text, `\"`, `"`), culprit)
		}
	})
}
