package e2e

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

// rendered is what the chart gave: its text, and each object by kind.
type rendered struct {
	text    string
	objects map[string]gjson.Result
}

func (r rendered) pod() gjson.Result {
	return r.objects["DaemonSet"].Get("spec.template.spec")
}

func (r rendered) container() gjson.Result {
	return r.pod().Get("containers.0")
}

// helm runs a Helm command on the chart. Each of values is the text of a values file.
func helm(t *testing.T, args []string, values ...string) (string, error) {
	t.Helper()
	args = append(args, "klogtrace", process.Built(t, "deploy/chart"), "--namespace=kube-system")
	for _, text := range values {
		args = append(args, "--values="+logtest.WriteFile(t, "values.yaml", text))
	}
	cmd := exec.CommandContext(t.Context(), process.Built(t, ".tools/helm/bin/helm"), args...)
	cmd.Env = []string{"HOME=" + t.TempDir()} // so that it knows no cluster but the test's
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func renderChart(t *testing.T, values ...string) rendered {
	t.Helper()
	text, err := helm(t, []string{"template"}, values...)
	require.NoError(t, err, text)
	return parseManifest(t, text)
}

func parseManifest(t *testing.T, text string) rendered {
	t.Helper()
	r := rendered{text: text, objects: map[string]gjson.Result{}}
	for _, object := range yamlDocuments(t, text) {
		r.objects[object.Get("kind").Str] = object
	}
	return r
}

func yamlDocuments(t *testing.T, text string) (documents []gjson.Result) {
	t.Helper()
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document map[string]any
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return documents
		}
		require.NoError(t, err)
		documents = append(documents, gjson.Parse(logtest.JSON(document)))
	}
}

func repositoryText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(process.Built(t, path))
	require.NoError(t, err)
	return string(text)
}

func TestChartGivesThePlainManifest(t *testing.T) {
	plain := parseManifest(t, repositoryText(t, "deploy/daemonset.yaml"))
	assert.Equal(t, renderChart(t, "analyser: {enabled: false}").objects, plain.objects, "run make generate")

	released := parseManifest(t, repositoryText(t, "test/e2e/testdata/released-daemonset.yaml"))
	for _, path := range []string{`volumes.#(name=="state")`, `containers.0.volumeMounts.#(name=="state")`, "containers.0.args.0", "containers.0.securityContext"} {
		assert.JSONEq(t, released.pod().Get(path).Raw, plain.pod().Get(path).Raw, path)
	}
}

func TestChartShipsTheRules(t *testing.T) {
	rule := renderChart(t, "rules: {enabled: true, labels: {release: mine}}").objects["PrometheusRule"]
	assert.Equal(t, "mine", rule.Get("metadata.labels.release").Str)
	spec := rule.Get("spec").Raw
	assert.JSONEq(t, yamlDocuments(t, repositoryText(t, "deploy/alerts.yaml"))[0].Raw, spec, "run make generate")
	assert.Contains(t, process.Run(t, t.TempDir(), nil, "promtool", "check", "rules", logtest.WriteFile(t, "rules.yaml", spec)), "SUCCESS")
}

func TestChartScrapesBothPorts(t *testing.T) {
	chart := renderChart(t, "podMonitor: {enabled: true, labels: {release: mine}}")
	monitor := chart.objects["PodMonitor"]
	assert.Equal(t, "mine", monitor.Get("metadata.labels.release").Str)
	for _, kind := range []string{"DaemonSet", "Deployment"} {
		name := chart.objects[kind].Get(`spec.template.metadata.labels.app\.kubernetes\.io/name`).Raw
		assert.Contains(t, monitor.Get("spec.selector.matchExpressions.0.values").Raw, name)
	}
	var ports []int64
	for _, endpoint := range monitor.Get("spec.podMetricsEndpoints").Array() {
		ports = append(ports, chart.container().Get(`ports.#(name==`+endpoint.Get("port").Raw+`).containerPort`).Int())
		assert.Equal(t, "2s", endpoint.Get("interval").Str)
	}
	assert.Equal(t, []int64{8889, 8888}, ports)
}

func TestChartPassesValuesToThePod(t *testing.T) {
	for _, c := range []struct{ values, path, want string }{
		{"image: mine/klogtrace:1", "containers.0.image", "mine/klogtrace:1"},
		{"imagePullSecrets: [pull]", "imagePullSecrets.0.name", "pull"},
		{"env: [{name: A, value: b}]", `containers.0.env.#(name=="A").value`, "b"},
		{"resources: {limits: {cpu: 2}}", "containers.0.resources.limits", `{"cpu":2,"memory":"261Mi"}`},
		{"tolerations: [{key: mine, operator: Exists}]", "tolerations.#.key", `["mine"]`},
		{"nodeRoles: [etcd]", "affinity.nodeAffinity.*.nodeSelectorTerms.#.matchExpressions.0.key", `["node-role.kubernetes.io/etcd"]`},
		{"distribution: talos", "containers.0.securityContext.capabilities.add", `["DAC_OVERRIDE"]`},
		{"analyser: {secret: mine}", `volumes.#(name=="token").secret.secretName`, "mine"},
		{"analyser: null", "containers.0.args.2", "--config=/etc/klogtrace/to-analyser.yaml"}, // as --reuse-values leaves those of 0.2
		{"distribution: openshift", "containers.0.securityContext.seLinuxOptions.type", "spc_t"},
		{"{distribution: rke2, seLinuxType: mine_t}", "containers.0.securityContext.seLinuxOptions.type", "mine_t"},
		{"{distribution: k3s, auditPath: /var/log/audit.log}", "containers.0.volumeMounts.#.name", `["logs","state","config","token"]`},
	} {
		assert.Equal(t, c.want, renderChart(t, c.values).pod().Get(c.path).String(), c.values)
	}
}

func TestChartLetsOnlyItsOwnPodsSendToTheAnalyser(t *testing.T) {
	chart := renderChart(t)
	labelsOf := func(kind string) string { return chart.objects[kind].Get("spec.template.metadata.labels").Raw }
	policy := chart.objects["NetworkPolicy"].Get("spec")
	assert.JSONEq(t, labelsOf("Deployment"), policy.Get("podSelector.matchLabels").Raw)
	assert.JSONEq(t, labelsOf("Deployment"), chart.objects["Service"].Get("spec.selector").Raw)
	assert.JSONEq(t, `[[{"podSelector":{"matchLabels":`+labelsOf("DaemonSet")+`}}]]`, policy.Get(`ingress.#(ports.#(port==4320))#.from`).Raw)
	assert.NotEqual(t, chart.objects["Secret"].Get("data.token").Str, renderChart(t).objects["Secret"].Get("data.token").Str)
	assert.NotContains(t, renderChart(t, "analyser: {secret: mine}").objects, "Secret")
}

func TestChartReplacesPodsWhenTheirConfigurationChanges(t *testing.T) {
	template := func(values string) string {
		return renderChart(t, values).objects["DaemonSet"].Get("spec.template").Raw
	}
	assert.NotEqual(t, template("tenant: a"), template("tenant: b"))
	assert.NotEqual(t, template("config: {a: 1}"), template("config: {a: 2}"))
}

func TestChartNamesAWrongValue(t *testing.T) {
	for values, want := range map[string]string{
		"distribution: eks":                     "'/distribution': value must be one of 'kubeadm', 'k3s', 'rke2', 'openshift', 'talos'",
		"backend: tempo":                        "'/backend': value must be one of 'jaeger', 'tempo-loki'",
		"clustername: a":                        "'clustername' not allowed",
		"urls: {jaeger: 'jaeger:4318'}":         "'/urls/jaeger'",
		"auditPath: /audit.log":                 "'/auditPath'", // it would mount the node's root
		"auditPath: /var/log/*.log":             "'/auditPath'",
		"k3sLogPath: k3s.log":                   "'/k3sLogPath'",
		"queue: {size: 0}":                      "'/queue/size'",
		"queue: {consumers: 0}":                 "'/queue/consumers'",
		"baseHeapMiB: 119":                      "'/baseHeapMiB'",
		"nodeRoles: etcd":                       "'/nodeRoles'",
		"credentials: {auth: basic}":            "credentials.secret must name a Secret with the keys: username, password",
		"credentials: {auth: bearer, ca: true}": "credentials.secret must name a Secret with the keys: token, ca.crt",
		"credentials: {secret: mine}":           "credentials.secret is not used",
		"resources: {limits: {memory: 100Mi}}":  "resources.limits.memory is derived",
	} {
		said, err := helm(t, []string{"template"}, values)
		require.Error(t, err, values)
		assert.Contains(t, said, want)
	}
}
