package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

// installPlugin builds what is committed, as a user would, and returns a folder with kubectl's plugin in it.
func installPlugin(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	clone := filepath.Join(dir, "clone")
	process.Run(t, dir, nil, "git", "clone", "--quiet", "file://"+logtest.Root(t), clone)
	process.Run(t, clone, []string{"GOBIN=" + dir, "GOFLAGS=-buildvcs=auto"}, "go", "install", "./cmd/klogtrace")
	commit := process.Run(t, clone, nil, "git", "rev-parse", "HEAD")
	assert.Contains(t, process.Run(t, dir, nil, filepath.Join(dir, "klogtrace"), "version"), commit[:12])
	require.NoError(t, os.Rename(filepath.Join(dir, "klogtrace"), filepath.Join(dir, "kubectl-klogtrace")))
	return dir
}

// atNight is a cluster with a scheduler and an operator, and an engineer who has only a kubeconfig.
type atNight struct {
	*logServer
	plugins             string
	scheduler, operator *process.Process
}

func (n *atNight) klogtrace(t *testing.T, user string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), condaProgram(t, "kubectl"), append(append([]string{"klogtrace"}, args...), "--as", user)...)
	command.Env = []string{"PATH=" + n.plugins, "KUBECONFIG=" + n.kubeconfig}
	var said strings.Builder
	command.Stderr = &said
	out, err := command.Output()
	require.NoError(t, err, said.String())
	return string(out)
}

// startHolders starts those that have exited. The operator's pod has this host's name, by which its lease knows it.
func (n *atNight) startHolders(t *testing.T) {
	t.Helper()
	start := func(kubeconfig string, flags ...string) *process.Process {
		return process.Start(t, []string{"TZ=UTC"}, condaProgram(t, "kube-scheduler"), append(flags, "--kubeconfig="+kubeconfig, "--secure-port=0", "--bind-address=127.0.0.1")...)
	}
	admins, err := os.ReadFile(n.kubeconfig)
	require.NoError(t, err)
	host, err := os.Hostname()
	require.NoError(t, err)
	if n.scheduler == nil || n.scheduler.Exited() {
		own := logtest.WriteFile(t, "kubeconfig", strings.Replace(string(admins), n.token, n.token+schedulersToken, 1))
		n.scheduler = n.show(t, "kube-system", "kube-scheduler-cp-1", "kube-scheduler", start(own))
	}
	if n.operator == nil || n.operator.Exited() {
		n.operator = n.show(t, "shop", host, "manager", start(n.kubeconfig, "--leader-elect-resource-namespace=shop", "--leader-elect-resource-name=a1b2.example.com"))
	}
	awaitEach(t, "a lease", hasAcquired, n.scheduler, n.operator)
}

// expect asks for the time since the fault, and wants one critical incident in it.
func (n *atNight) expect(t *testing.T, user string, since time.Time, cause string, lost ...string) gjson.Result {
	t.Helper()
	report := gjson.Parse(n.klogtrace(t, user, "report", "--cluster", "--format=json", "--brief", "--since", since.Format(time.RFC3339Nano)))
	critical := report.Get(`incidents.#(severity=="critical")#`).Array()
	require.Len(t, critical, 1, report.Raw)
	assert.Regexp(t, "^"+cause+"$", critical[0].Get("cause").Str+"/"+critical[0].Get("reason").Str, report.Raw)
	var names []string
	for _, l := range critical[0].Get(`leases.#(verdict=="lost")#`).Array() {
		names = append(names, l.Get("namespace").Str+"/"+l.Get("name").Str)
	}
	assert.ElementsMatch(t, lost, names, report.Raw)
	return report
}

func TestFromAKubeconfigToTheAnswer(t *testing.T) {
	const scheduler, operator = "kube-system/kube-scheduler", "shop/a1b2.example.com"
	n := &atNight{plugins: installPlugin(t), logServer: startLogServer(t)}
	n.apply(t, repositoryText(t, "deploy/collect-role.yaml"))
	n.must(t, "create", "clusterrolebinding", "collect", "--clusterrole=klogtrace-collect", "--user=admin", "--user=viewer")
	n.must(t, "create", "clusterrolebinding", "nodes", "--clusterrole=klogtrace-collect-nodes", "--user=admin")
	n.must(t, "create", "namespace", "shop")
	n.show(t, "kube-system", "etcd-cp-1", "etcd", n.etcd)
	n.show(t, "kube-system", "kube-apiserver-cp-1", "kube-apiserver", n.apiserver)
	n.startHolders(t)
	exited := (*process.Process).Exited

	since := time.Now()
	n.must(t, "delete", "--namespace=kube-system", "clusterrolebinding/system:kube-scheduler", "rolebinding/system::leader-locking-kube-scheduler")
	awaitEach(t, "a loss", exited, n.scheduler)
	n.must(t, "create", "clusterrolebinding", "mended", "--clusterrole=system:kube-scheduler", "--user=system:kube-scheduler")
	n.startHolders(t)
	assert.Contains(t, n.expect(t, "admin", since, "access/forbidden", scheduler).Raw, "delete rolebindings system::leader-locking-kube-scheduler")
	limited := n.expect(t, "viewer", since, "access/forbidden", scheduler)
	assert.Contains(t, limited.Get("blind_spots").Raw, "no audit log or journal")
	assert.Contains(t, limited.Get("blind_spots").Raw, "nodes/proxy")
	assert.Regexp(t, operator+` +10 s +2\.\d s`, n.klogtrace(t, "admin", "health", "--cluster"))

	since = time.Now()
	n.etcd.Signal(syscall.SIGSTOP)
	awaitEach(t, "a loss", exited, n.scheduler, n.operator)
	n.etcd.Signal(syscall.SIGCONT)
	n.startHolders(t)
	n.expect(t, "admin", since, "storage/(etcd_unavailable)?", scheduler, operator)

	since = time.Now()
	n.apply(t, fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: policy}, webhooks: [
  {name: policy.example.com, clientConfig: {url: "https://127.0.0.1:%s"}, sideEffects: None, admissionReviewVersions: [v1],
   rules: [{operations: [UPDATE], apiGroups: [coordination.k8s.io], apiVersions: [v1], resources: [leases]}]}]}`, process.FreePort(t)))
	awaitEach(t, "a loss", exited, n.scheduler, n.operator)
	n.must(t, "delete", "validatingwebhookconfiguration/policy")
	n.startHolders(t)
	assert.Contains(t, n.expect(t, "admin", since, "webhook/.*", scheduler, operator).Raw, "policy.example.com")

	since = time.Now()
	n.apiserver.Kill()
	awaitEach(t, "a loss", exited, n.scheduler, n.operator)
	n.startServer(t)
	n.show(t, "kube-system", "kube-apiserver-cp-1", "kube-apiserver", n.apiserver)
	n.startHolders(t)
	n.expect(t, "admin", since, "server/server_restart", scheduler, operator)
	assert.Contains(t, n.klogtrace(t, "admin", "report", "--cluster", "--lease", "a1b2.example.com"), operator+" was lost, or likely lost, 3 times.")

	archive := filepath.Join(t.TempDir(), "logs.tar.gz")
	n.klogtrace(t, "admin", "collect", "--out", archive)
	gathered := process.Run(t, ".", nil, "tar", "-xzOf", archive)
	assert.Contains(t, gathered, "lost")
	assert.NotContains(t, gathered, planted)
	audit, err := os.ReadFile(n.auditLog)
	require.NoError(t, err)
	asked := map[string]bool{}
	for _, event := range gjson.GetBytes(audit, `..#(userAgent%"klogtrace/*")#`).Array() {
		asked[event.Get("verb").Str+" "+event.Get("objectRef.resource").Str+"/"+event.Get("objectRef.subresource").Str] = true
	}
	assert.Equal(t, map[string]bool{"get /": true, "list pods/": true, "get pods/log": true, "list leases/": true, "list nodes/": true, "get nodes/proxy": true, "list events/": true}, asked)
}
