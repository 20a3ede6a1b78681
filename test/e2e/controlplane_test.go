package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

// controlPlane is a real etcd and kube-apiserver.
type controlPlane struct {
	etcd, apiserver      *process.Process
	kubeconfig, auditLog string
	token                string
	// shared are the flags that all its servers have, and own those of this one.
	shared, own []string
}

// schedulersToken, after the admin's, is that of system:kube-scheduler.
const schedulersToken = "-scheduler"

func condaProgram(t *testing.T, name string) string {
	t.Helper()
	return process.Built(t, ".tools/conda/bin/"+name)
}

func serviceAccountKey(t *testing.T) string {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	return writeKey(t, key)
}

func writeKey(t *testing.T, key *ecdsa.PrivateKey) string {
	t.Helper()
	der, err := x509.MarshalECPrivateKey(key)
	require.NoError(t, err)
	return logtest.WriteFile(t, "private.key", string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})))
}

func startControlPlane(t *testing.T, flags ...string) *controlPlane {
	t.Helper()
	token, key := rand.Text(), serviceAccountKey(t)
	client, peer := "http://127.0.0.1:"+process.FreePort(t), "http://127.0.0.1:"+process.FreePort(t)
	c := controlPlane{token: token}
	c.etcd = process.Start(t, nil, condaProgram(t, "etcd"), "--listen-client-urls="+client, "--advertise-client-urls="+client,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	c.shared = append([]string{
		"--etcd-servers=" + client, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none", "--authorization-mode=RBAC", "--service-cluster-ip-range=10.96.0.0/24",
		"--token-auth-file=" + logtest.WriteFile(t, "tokens.csv", token+",test,1,system:masters\n"+token+schedulersToken+",system:kube-scheduler,2\n"),
		"--service-account-key-file=" + key, "--service-account-signing-key-file=" + key, "--service-account-issuer=test",
		"--audit-policy-file=" + logtest.WriteFile(t, "policy.yaml",
			"apiVersion: audit.k8s.io/v1\nkind: Policy\nomitStages: [RequestReceived]\nrules: [{level: Metadata}]"),
	}, flags...)
	return c.another(t)
}

// another starts one more server on the same etcd.
func (c *controlPlane) another(t *testing.T) *controlPlane {
	t.Helper()
	c = new(*c)
	dir, port := t.TempDir(), process.FreePort(t)
	c.auditLog = filepath.Join(dir, "audit.log")
	c.own = []string{"--secure-port=" + port, "--cert-dir=" + dir, "--audit-log-path=" + c.auditLog}
	c.kubeconfig = logtest.WriteFile(t, "kubeconfig", fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {server: "https://127.0.0.1:%s", certificate-authority: %q}}]
users: [{name: test, user: {token: %s}}]
`, port, filepath.Join(dir, "apiserver.crt"), c.token))
	c.startServer(t)
	return c
}

func (c *controlPlane) startServer(t *testing.T) {
	t.Helper()
	c.apiserver = process.Start(t, []string{"TZ=UTC"}, condaProgram(t, "kube-apiserver"), slices.Concat(c.own, c.shared)...)
	process.Await(t, "kube-apiserver to be ready", func() bool {
		require.False(t, c.apiserver.Exited())
		_, err := c.kubectl(t, "get", "--raw=/readyz")
		return err == nil
	})
}

func (c *controlPlane) kubectl(t *testing.T, args ...string) (string, error) {
	t.Helper()
	args = append([]string{"--kubeconfig=" + c.kubeconfig, "--cache-dir=" + filepath.Dir(c.kubeconfig)}, args...)
	out, err := exec.CommandContext(t.Context(), condaProgram(t, "kubectl"), args...).CombinedOutput()
	return string(out), err
}

// startScheduler returns once a real scheduler holds the named lease.
func (c *controlPlane) startScheduler(t *testing.T, lease string, flags ...string) *process.Process {
	t.Helper()
	p := process.Start(t, nil, condaProgram(t, "kube-scheduler"),
		append(flags, "--kubeconfig="+c.kubeconfig, "--secure-port=0", "--bind-address=127.0.0.1", "--leader-elect-resource-name="+lease)...)
	p.AwaitLog("acquired lease")
	return p
}
