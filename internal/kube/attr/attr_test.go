package attr_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

const intro = `# Attributes

<!-- "make generate" writes this page from internal/kube/attr/attr.go. -->

Besides these, each pair of a structured line, and each other non-empty field of a block, keeps its own key.
[Logs and spans](telemetry.md) describes the records and spans that carry them.
`

// reference returns the page, and the type of each name on it.
func reference(t *testing.T) (page string, types map[string]string) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "attr.go", nil, parser.ParseComments)
	require.NoError(t, err)
	var out strings.Builder
	out.WriteString(intro)
	types = map[string]string{}
	for _, declaration := range file.Decls {
		group := declaration.(*ast.GenDecl)
		title, more, _ := strings.Cut(strings.TrimSpace(group.Doc.Text()), ". ")
		fmt.Fprintf(&out, "\n## %s\n\n", strings.TrimSuffix(title, "."))
		if more != "" {
			out.WriteString(more + "\n\n")
		}
		out.WriteString("| Name | Type | Value |\n|---|---|---|\n")
		for _, spec := range group.Specs {
			constant := spec.(*ast.ValueSpec)
			name := strings.Trim(constant.Values[0].(*ast.BasicLit).Value, `"`)
			kind, meaning, ok := strings.Cut(strings.TrimSpace(constant.Doc.Text()), ": ")
			require.True(t, ok, `%s needs a comment of the form "type: meaning"`, name)
			types[name] = kind
			fmt.Fprintf(&out, "| `%s` | %s | %s |\n", name, kind, strings.ToUpper(meaning[:1])+meaning[1:])
		}
	}
	return out.String(), types
}

func TestReferenceIsCurrent(t *testing.T) {
	page, _ := reference(t)
	logtest.Generated(t, filepath.Join(logtest.Root(t), "docs", "attributes.md"), page)
}

func TestOutputHasOnlyListedNamesAndTypes(t *testing.T) {
	_, types := reference(t)
	typeNames := map[pcommon.ValueType]string{
		pcommon.ValueTypeStr: "string", pcommon.ValueTypeInt: "int", pcommon.ValueTypeDouble: "double", pcommon.ValueTypeBool: "bool",
	}
	for _, name := range logtest.RealLogs(t) {
		log := logtest.Read(t, name)
		seen := map[string]string{}
		logtest.Decode(log).EachAttributes(func(attrs pcommon.Map) {
			for key, value := range attrs.All() {
				if kind := typeNames[value.Type()]; seen[key] == "" || kind != types[key] {
					seen[key] = kind
				}
			}
		})
		for key, kind := range seen {
			if types[key] != "" {
				assert.Equal(t, types[key], kind, key)
			} else if !strings.Contains(log, key) {
				t.Errorf("%s: %s is neither listed nor the log's own", name, key)
			}
		}
	}
}
