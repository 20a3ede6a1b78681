package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

// authority signs clients' certificates.
type authority struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
	path        string
}

// issue returns the certificate and the paths of it and its key. One with no issuer is signed by itself.
func issue(t *testing.T, issuer *authority, lasts time.Duration) (issued *authority, keyPath string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	issued = &authority{key: key, certificate: &x509.Certificate{
		Subject:   pkix.Name{CommonName: rand.Text(), Organization: []string{"system:masters"}},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(lasts),
		IsCA: issuer == nil, BasicConstraintsValid: true, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}}
	if issuer == nil {
		issuer = issued
	}
	der, err := x509.CreateCertificate(rand.Reader, issued.certificate, issuer.certificate, key.Public(), issuer.key)
	require.NoError(t, err)
	issued.path = logtest.WriteFile(t, "tls.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
	return issued, writeKey(t, key)
}

// controlNode is a real server, with the logs of its programs where a kubelet would put them.
type controlNode struct {
	*controlPlane
	name, pods string
	starts     int
}

func (n *controlNode) showLog(t *testing.T, program, pod string, p *process.Process) *process.Process {
	t.Helper()
	n.starts++
	path := filepath.Join(filepath.Dir(podLogPath(t, n.pods, program, pod, 1)), fmt.Sprint(n.starts, ".log"))
	require.NoError(t, os.Symlink(p.LogPath, path))
	return p
}

// elect starts a real program that contends for the lease, with the credentials that a kubeconfig's user has.
func (n *controlNode) elect(t *testing.T, program, lease, user string) *process.Process {
	t.Helper()
	admins, err := os.ReadFile(n.kubeconfig)
	require.NoError(t, err)
	kubeconfig := logtest.WriteFile(t, "kubeconfig", strings.Replace(string(admins), "token: "+n.token, user, 1))
	args := []string{"--kubeconfig=" + kubeconfig, "--secure-port=0", "--bind-address=127.0.0.1", "--leader-elect-resource-name=" + lease}
	if program == "kube-controller-manager" {
		args = append(args, "--controllers=serviceaccount-controller")
	}
	pod := n.name
	if lease != program {
		pod = lease
	}
	return n.showLog(t, program, pod, process.Start(t, []string{"TZ=UTC"}, condaProgram(t, program), args...))
}

// startCollector runs a node's own, which sends its evidence to the analyser.
func (n *controlNode) startCollector(t *testing.T, env ...string) *process.Node {
	t.Helper()
	collector := process.NewNode(t, "jaeger.yaml", n.pods+"/kube-system_kube-apiserver-*/*/*.log",
		append(env, "AUDIT_FILES="+n.auditLog, "POD_LOGS="+n.pods, "NODE_NAME="+n.name, "CLUSTER_NAME=lab")...)
	collector.Configs = append(collector.Configs, process.Built(t, "config/to-analyser.yaml"))
	collector.Start(t)
	return collector
}
