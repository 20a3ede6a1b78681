package e2e

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/test/internal/process"
)

const chartNodeName = "cp-1"

// kubelet stands in for one. It runs the chart's container as a plain process, whose paths lead into a folder of its own.
// That folder holds only the image's configurations and the pod's mounts, so a log that is not mounted is not found.
type kubelet struct {
	host, container string
	// secret holds the keys of the Secret "backend".
	secret map[string]string
	ports  process.Ports
}

func newKubelet(t *testing.T) *kubelet {
	t.Helper()
	return &kubelet{host: t.TempDir(), container: t.TempDir()}
}

func writeUnder(t *testing.T, root, path, text string) {
	t.Helper()
	path = filepath.Join(root, path)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

var containerPath = regexp.MustCompile(`(^|[-="\s])(/var/|/etc/)`)

// rooted moves each absolute path in text into the container's folder.
func (k *kubelet) rooted(text string) string {
	return containerPath.ReplaceAllString(text, "${1}"+k.container+"${2}")
}

// run starts the node's pod, and before it the analyser's, whose findings' metrics then stand for the node's.
func (k *kubelet) run(t *testing.T, chart rendered) *process.Process {
	t.Helper()
	deployment, hasAnalyser := chart.objects["Deployment"]
	if !hasAnalyser {
		return k.runPod(t, chart, chart.pod())
	}
	worker, port := newKubelet(t), process.FreePort(t)
	worker.secret = k.secret
	worker.runPod(t, chart, deployment.Get("spec.template.spec"), "ANALYSER_PORT="+port)
	p := k.runPod(t, chart, chart.pod(), "ANALYSER_URL=http://127.0.0.1:"+port)
	k.ports.StallMetrics = worker.ports.StallMetrics
	return p
}

func (k *kubelet) runPod(t *testing.T, chart rendered, pod gjson.Result, network ...string) *process.Process {
	t.Helper()
	for _, name := range []string{"jaeger.yaml", "tempo-loki.yaml", "analyser.yaml", "to-analyser.yaml"} {
		writeUnder(t, k.container, "/etc/klogtrace/"+name, k.rooted(repositoryText(t, "config/"+name)))
	}
	container := pod.Get("containers.0")
	for _, mount := range container.Get("volumeMounts").Array() {
		k.mount(t, chart, pod.Get(`volumes.#(name==`+mount.Get("name").Raw+`)`), filepath.Join(k.container, mount.Get("mountPath").Str))
	}

	var args, env []string
	for _, arg := range container.Get("args").Array() {
		args = append(args, k.rooted(arg.Str))
	}
	for _, variable := range container.Get("env").Array() {
		value := k.rooted(variable.Get("value").Str)
		if variable.Get("valueFrom.fieldRef.fieldPath").Str == "spec.nodeName" {
			value = chartNodeName
		}
		env = append(env, variable.Get("name").Str+"="+value)
	}
	// With no network of its own, it gets free ports on the loopback.
	k.ports = process.NodePorts(t)
	env = slices.Concat(env, k.ports.Env, network)

	p := process.Start(t, env, process.Built(t, "bin/otelcol-klogtrace"), args...)
	p.AwaitLog("Everything is ready")
	return p
}

func (k *kubelet) mount(t *testing.T, chart rendered, volume gjson.Result, target string) {
	t.Helper()
	switch {
	case volume.Get("configMap").Exists():
		configMap := chart.objects["ConfigMap"]
		require.Equal(t, configMap.Get("metadata.name").Str, volume.Get("configMap.name").Str)
		for name, text := range configMap.Get("data").Map() {
			writeUnder(t, target, name, k.rooted(text.Str))
		}
	case volume.Get("emptyDir").Exists():
		require.NoError(t, os.MkdirAll(target, 0o750))
	case volume.Get("secret.secretName").Str == "klogtrace-analyser":
		token, err := base64.StdEncoding.DecodeString(chart.objects["Secret"].Get("data.token").Str)
		require.NoError(t, err)
		writeUnder(t, target, volume.Get("secret.items.0.path").Str, string(token))
	case volume.Get("secret").Exists():
		require.Equal(t, "backend", volume.Get("secret.secretName").Str)
		for _, item := range volume.Get("secret.items").Array() {
			require.Contains(t, k.secret, item.Get("key").Str)
			writeUnder(t, target, item.Get("path").Str, k.secret[item.Get("key").Str])
		}
	default:
		source := filepath.Join(k.host, volume.Get("hostPath.path").Str)
		if strings.HasSuffix(volume.Get("hostPath.type").Str, "OrCreate") {
			require.NoError(t, os.MkdirAll(source, 0o750))
		}
		require.DirExists(t, source)
		require.NoError(t, os.MkdirAll(filepath.Dir(target), 0o750))
		require.NoError(t, os.Symlink(source, target))
	}
}
