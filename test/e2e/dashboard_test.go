package e2e

import (
	"os"
	"strings"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/test/internal/process"
)

// awaitDashboard fills in the variables as Grafana would, and returns once each query has data.
func (p prometheus) awaitDashboard(server string) {
	p.t.Helper()
	dashboard, err := os.ReadFile(process.Built(p.t, "deploy/dashboard.json"))
	require.NoError(p.t, err)
	require.True(p.t, gjson.ValidBytes(dashboard))

	fill := strings.NewReplacer("$server", server, "$__rate_interval", "5m", "$__range", "3h")
	for _, panel := range gjson.GetBytes(dashboard, `panels.#(type!="row")#`).Array() {
		queries := panel.Get("targets.#.expr").Array()
		require.NotEmpty(p.t, queries, panel.Get("title").Str)
		for _, query := range queries {
			// The fallback to zero has data whatever is wrong with the query before it.
			p.await(strings.TrimSuffix(fill.Replace(query.Str), " or vector(0)"))
		}
	}

	variable := gjson.GetBytes(dashboard, `templating.list.#(name=="server").query`).Str
	metric, label, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(variable, "label_values("), ")"), ", ")
	p.await(metric + `{` + label + `="` + server + `"}`)
}
