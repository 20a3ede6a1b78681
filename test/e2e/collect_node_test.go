package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

func TestCollectFromEachDistributionsNode(t *testing.T) {
	const answer = `incidents.#(severity=="critical")#.[cause,reason]|@ugly`
	command, folder := process.Built(t, "bin/klogtrace"), t.TempDir()
	reportOn := func(t *testing.T, path string) gjson.Result {
		t.Helper()
		out := filepath.Join(t.TempDir(), "report.json")
		process.Run(t, folder, nil, "sh", "-c", `"$0" report --format json --year 2026 "$1" > "$2"`, command, path, out)
		return gjson.Parse(process.Run(t, folder, nil, "cat", out))
	}
	for name, layout := range nodeLayouts {
		t.Run(name, func(t *testing.T) {
			root, archive := t.TempDir(), filepath.Join(t.TempDir(), "node.tar.gz")
			layout.fill(t, root, "")
			secret := logtest.Event{URI: "/api/v1/namespaces/a/secrets/s", Object: `{"data":{"password":"` + planted + `"}}`}
			writeUnder(t, root, layout.audit+".1", secret.String())
			process.Run(t, folder, nil, command, "collect", "--node", "--root", root, "--since", "2026-01-01", "--out", archive)

			gathered := process.Run(t, folder, nil, "tar", "-xzOf", archive)
			assert.Contains(t, gathered, "/secrets/s")
			assert.NotContains(t, gathered, planted)
			assert.NotContains(t, gathered, "stray line")
			got := reportOn(t, archive)
			assert.Regexp(t, "etcd_no_space.*webhook_timeout.*server_restart.*server_frozen", got.Get(answer).Raw)
			assert.Subset(t, got.Get("logs.#.kind").Value(), []string{"apiserver", "audit"})
			assert.Len(t, got.Get("summary.servers").Array(), 1)
			assert.Contains(t, got.Get("blind_spots").Raw, "alone")
		})
	}
}
