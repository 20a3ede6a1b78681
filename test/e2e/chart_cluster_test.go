package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

const everyChartObject = `
clusterName: lab
tenant: team
auditEvents: all
imagePullSecrets: [pull]
credentials: {secret: backend, auth: basic, ca: true}
podMonitor: {enabled: true}
rules: {enabled: true}
config: {connectors: {kube_stall: {wait: 30s}}}`

// No kubelet runs, so pods are placed but never start.
func TestChartOnARealControlPlane(t *testing.T) {
	cluster := startControlPlane(t, "--disable-admission-plugins=TaintNodesByCondition") // the nodes have only their own taints
	kubectl := func(t *testing.T, args ...string) string {
		t.Helper()
		out, err := cluster.kubectl(t, append(args, "--namespace=kube-system")...)
		require.NoError(t, err, out)
		return out
	}
	fixtures := process.Built(t, "test/e2e/testdata")
	kubectl(t, "create", "-f", fixtures+"/monitoring-crds.yaml", "-f", fixtures+"/nodes.yaml")
	kubectl(t, "wait", "--for=condition=Established", "crd", "--all")
	process.Start(t, nil, condaProgram(t, "kube-controller-manager"), "--kubeconfig="+cluster.kubeconfig, "--secure-port=0", "--bind-address=127.0.0.1",
		"--leader-elect=false", "--controllers=daemonset-controller,serviceaccount-controller")
	cluster.startScheduler(t, "kube-scheduler")

	awaitPodsOn := func(t *testing.T, nodes ...string) {
		t.Helper()
		process.Await(t, "pods on "+strings.Join(nodes, ", "), func() bool {
			placed := strings.Fields(kubectl(t, "get", "pods", "--output=jsonpath={.items[*].spec.nodeName}"))
			slices.Sort(placed)
			return slices.Equal(nodes, slices.Compact(placed))
		})
	}

	t.Run("every object passes a strict dry run", func(t *testing.T) {
		dryRun := func(text string) (string, error) {
			return cluster.kubectl(t, "apply", "--dry-run=server", "--validate=strict", "-f", logtest.WriteFile(t, "objects.yaml", text))
		}
		for distribution := range nodeLayouts {
			for _, backend := range []string{"jaeger", "tempo-loki"} {
				chart := renderChart(t, everyChartObject, "distribution: "+distribution, "backend: "+backend)
				out, err := dryRun(chart.text)
				require.NoError(t, err, out)
				assert.Equal(t, len(chart.objects), strings.Count(out, "created (server dry run)"))
				for line := range strings.Lines(out) {
					isExpected := distribution == "openshift" && strings.Contains(line, "node-role.kubernetes.io/master")
					assert.True(t, isExpected || !strings.HasPrefix(line, "Warning"), line)
				}
			}
		}
		out, err := dryRun(strings.Replace(renderChart(t, everyChartObject).text, "jobLabel:", "joblabel:", 1))
		require.Error(t, err)
		assert.Contains(t, out, `unknown field "spec.joblabel"`)
	})

	t.Run("the manifest applies over the released one and reaches every control plane", func(t *testing.T) {
		kubectl(t, "apply", "-f", fixtures+"/released-daemonset.yaml")
		awaitPodsOn(t, "kubeadm")
		manifest := process.Built(t, "deploy/daemonset.yaml")
		kubectl(t, "apply", "-f", manifest)
		awaitPodsOn(t, "k3s", "kubeadm", "openshift", "rke2")
		assert.Equal(t, "4", kubectl(t, "get", "daemonset/klogtrace", "--output=jsonpath={.status.desiredNumberScheduled}"))
		kubectl(t, "delete", "-f", manifest)
		kubectl(t, "delete", "pods", "--all", "--force", "--grace-period=0")
	})

	t.Run("Helm installs it with the right that OpenShift asks for", func(t *testing.T) {
		out, err := helm(t, []string{"install", "--kubeconfig=" + cluster.kubeconfig}, everyChartObject, "distribution: openshift")
		require.NoError(t, err, out)
		awaitPodsOn(t, "k3s", "kubeadm", "openshift", "openshift-old", "rke2")

		token := func() string {
			return kubectl(t, "get", "secret/klogtrace-analyser", "--output=jsonpath={.data.token}")
		}
		installed := token()
		out, err = helm(t, []string{"upgrade", "--kubeconfig=" + cluster.kubeconfig, "--reuse-values"})
		require.NoError(t, err, out)
		assert.Equal(t, installed, token(), "an upgrade keeps the token")

		account := kubectl(t, "get", "daemonset/klogtrace", "--output=jsonpath={.spec.template.spec.serviceAccountName}")
		review := logtest.WriteFile(t, "review.yaml", `apiVersion: authorization.k8s.io/v1
kind: SubjectAccessReview
spec:
  user: system:serviceaccount:kube-system:`+account+`
  resourceAttributes: {namespace: kube-system, verb: use, group: security.openshift.io, resource: securitycontextconstraints, name: privileged}`)
		assert.Equal(t, "true", kubectl(t, "create", "-f", review, "--output=jsonpath={.status.allowed}"))
	})
}
