package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

// It builds what is committed, as a user would.
func TestFromAFreshClone(t *testing.T) {
	dir := t.TempDir()
	clone := filepath.Join(dir, "klogtrace")
	process.Run(t, dir, nil, "git", "clone", "--quiet", "file://"+logtest.Root(t), clone)

	t.Run("make run and go install give the same output", func(t *testing.T) {
		said := process.Run(t, clone, []string{"LOG="}, "make", "run")
		assert.Contains(t, said, "1787 records and 236 Trace blocks, which gave 601 spans")
		assert.Contains(t, said, "stalled for 18.3 s")
		assert.FileExists(t, filepath.Join(clone, "klogtrace-out/report.html"))

		installed := t.TempDir()
		process.Run(t, clone, []string{"GOBIN=" + installed}, "go", "install", "./cmd/klogtrace")
		samples, err := filepath.Glob(logtest.Path(t, "samples/*.txt"))
		require.NoError(t, err)
		process.Run(t, dir, nil, filepath.Join(installed, "klogtrace"), append([]string{"convert", "--out", "converted"}, samples...)...)
		converted, collected := logtest.ReadFolder(t, filepath.Join(dir, "converted")), logtest.ReadFolder(t, filepath.Join(clone, "klogtrace-out"))
		assert.NotEmpty(t, collected.Incidents)
		assert.NotEmpty(t, converted.Incidents)
		collected.Spans = slices.DeleteFunc(collected.Spans, func(s logtest.Span) bool { return s.Name == "API server stall" }) // only the connector makes those
		lost, repeated := logtest.Compare(converted, collected)
		assert.Empty(t, lost)
		assert.Zero(t, repeated)
	})

	t.Run("the manifest in the docs builds another distro", func(t *testing.T) {
		page, err := os.ReadFile(process.Built(t, "docs/deploy.md"))
		require.NoError(t, err)
		manifest := regexp.MustCompile("(?s)```yaml\n(dist:.*?)```").FindSubmatch(page)
		require.NotNil(t, manifest)
		mine := filepath.Join(dir, "mine")
		require.NoError(t, os.Mkdir(mine, 0o750))
		logtest.Append(t, filepath.Join(mine, "manifest.yaml"), string(manifest[1]))
		process.Run(t, mine, nil, process.Built(t, ".tools/builder"), "--config", "manifest.yaml")

		listed := process.Run(t, mine, nil, filepath.Join(mine, "build", "my-collector"), "components")
		for _, component := range []string{"kube_apiserver_log", "kube_request", "klog", "kube_stall"} {
			assert.Contains(t, listed, "name: "+component)
		}
	})
}

func TestEveryConfigurationIsValid(t *testing.T) {
	configs, err := filepath.Glob(process.Built(t, "config") + "/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, configs)
	for _, config := range configs {
		args := []string{"validate", "--config", config}
		if name := filepath.Base(config); name == "secure.yaml" || strings.HasSuffix(name, "analyser.yaml") {
			args = []string{"validate", "--config", process.Built(t, "config/tempo-loki.yaml"), "--config", config}
		}
		process.Run(t, t.TempDir(), []string{"LOG=a.log", "OUT=.", "BACKEND_USER=a", "BACKEND_PASSWORD=b"}, process.Built(t, "bin/otelcol-klogtrace"), args...)
	}
}

func TestAlertRules(t *testing.T) {
	assert.Contains(t, process.Run(t, process.Built(t, "deploy"), nil, "promtool", "test", "rules", "alerts_test.yaml"), "SUCCESS")
}

func TestComposeFileIsValidAndItsMountsExist(t *testing.T) {
	resolved := process.Run(t, process.Built(t, "deploy/compose"), nil, condaProgram(t, "docker-compose"), "--profile=live", "config")
	mounts := regexp.MustCompile(`source: (/.*)`).FindAllStringSubmatch(resolved, -1)
	require.NotEmpty(t, mounts)
	for _, mount := range mounts {
		_, err := os.Stat(mount[1])
		assert.NoError(t, err)
	}
}
