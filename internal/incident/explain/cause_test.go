package explain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/logtest"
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
