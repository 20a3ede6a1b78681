package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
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

func manualPages(t *testing.T) []string {
	t.Helper()
	return strings.Fields(process.Run(t, logtest.Root(t), nil, "git", "ls-files", "*.md", ":!testdata"))
}

func anchorsOf(page string) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	for _, name := range manualPages(t) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(repositoryText(t, name), -1) {
			target := name
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(name), link[1])
			}
			_, err := os.Stat(filepath.Join(logtest.Root(t), target))
			if assert.NoError(t, err, name) && link[2] != "" {
				assert.Contains(t, anchorsOf(repositoryText(t, target)), link[2], "%s in %s", link[0], name)
			}
		}
	}
}

// commandsOf returns each command of a page's shell blocks.
func commandsOf(page string) (commands []string) {
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", "")) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				commands = append(commands, line)
			}
		}
	}
	return commands
}

// usersFolder has the files that the manual's commands name.
func usersFolder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "logs"), os.DirFS(logtest.Path(t, "lab/v1.33-default/logs"))))
	require.NoError(t, os.Symlink(filepath.Join(logtest.Root(t), "deploy"), filepath.Join(dir, "deploy")))
	process.Run(t, dir, nil, "tar", "-czf", "bundle.tar.gz", "logs")
	log := logtest.Capture(t, "1.34.3-electors")
	export, err := json.Marshal(map[string]any{"events": []map[string]any{{"logStreamName": "kube-apiserver-1", "timestamp": logtest.Noon.UnixMilli(), "message": log}}})
	require.NoError(t, err)
	for name, text := range map[string]string{
		"apiserver.log": log, "audit.log": logtest.Read(t, "bench/audit.log.gz"), "eks.json": string(export), "username": "u", "password": "p",
	} {
		logtest.Append(t, filepath.Join(dir, name), text)
	}
	return dir
}

func TestTheManualsCommandsRun(t *testing.T) {
	// The clouds' programs need an account. Other tests run the builds, and the collector, which does not end.
	elsewhere := []string{"aws", "az", "gcloud", "logcli", "make", "go", "GOMEMLIMIT=160MiB"}
	cluster := startLogServer(t)
	cluster.show(t, "kube-system", "kube-apiserver-cp-1", "kube-apiserver", cluster.apiserver)
	backend := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	t.Cleanup(backend.Close)
	path := []string{filepath.Dir(process.Built(t, "bin/klogtrace")), filepath.Dir(condaProgram(t, "kubectl")), process.Built(t, ".tools/helm/bin"), os.Getenv("PATH")}
	env := []string{"PATH=" + strings.Join(path, ":"), "KUBECONFIG=" + cluster.kubeconfig}

	dir, ran := usersFolder(t), 0
	for _, name := range manualPages(t) {
		for _, command := range commandsOf(repositoryText(t, name)) {
			if slices.Contains(elsewhere, strings.Fields(command)[0]) {
				continue
			}
			command = regexp.MustCompile(`http://(jaeger|tempo|loki):\d+`).ReplaceAllString(command, backend.URL)
			process.Run(t, dir, env, "bash", "-o", "pipefail", "-c", command)
			ran++
		}
	}
	assert.Greater(t, ran, 20)
}
