package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

// logServer stands in for the kubelet of the node cp-1. It serves the logs of real programs, and a folder as its /var/log.
type logServer struct {
	*controlPlane
	mu sync.Mutex
	// runs has each pod's, by NAMESPACE/NAME, the latest last.
	runs map[string][]*run
}

// run is one start of a container, with its lines stamped as a runtime does.
type run struct {
	*process.Process
	log strings.Builder
}

// startLogServer starts a control plane that reaches it through a tunnel, since a server will not proxy to a loopback address.
func startLogServer(t *testing.T) *logServer {
	t.Helper()
	k, mux := &logServer{runs: map[string][]*run{}}, http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", k.serveLog)
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	k.controlPlane = startControlPlane(t, "--disable-admission-plugins=ServiceAccount", "--egress-selector-config-file="+logtest.WriteFile(t, "egress.yaml", fmt.Sprintf(`
apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections: [{name: cluster, connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %q}}}}]`, startTunnel(t, server.Listener.Addr()))))
	mux.Handle("GET /logs/", http.StripPrefix("/logs/", http.FileServer(http.Dir(filepath.Dir(k.auditLog)))))
	k.apply(t, `{apiVersion: v1, kind: Node, metadata: {name: cp-1, labels: {node-role.kubernetes.io/control-plane: ""}},
  status: {addresses: [{type: InternalIP, address: 192.0.2.1}], daemonEndpoints: {kubeletEndpoint: {Port: 10250}}}}`)
	return k
}

// startTunnel returns the path of a socket that leads to one address, whichever is asked for.
func startTunnel(t *testing.T, to net.Addr) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "") //nolint:usetesting // a test's own folder has too long a name for a socket
	require.NoError(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(dir, "tunnel"))
	require.NoError(t, err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		near, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer near.Close()
		far, err := new(net.Dialer).DialContext(r.Context(), "tcp", to.String())
		if err != nil {
			return
		}
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
		_ = far.Close()
	}))
	require.NoError(t, server.Listener.Close())
	server.Listener = listener
	server.Start()
	t.Cleanup(func() { server.Close(); _ = os.RemoveAll(dir) })
	return listener.Addr().String()
}

func (k *logServer) serveLog(w http.ResponseWriter, r *http.Request) {
	k.mu.Lock()
	defer k.mu.Unlock()
	runs := k.runs[r.PathValue("namespace")+"/"+r.PathValue("pod")]
	if r.FormValue("previous") == "true" {
		runs = runs[:len(runs)-1]
	}
	if len(runs) == 0 {
		http.Error(w, "previous terminated container not found", http.StatusBadRequest)
		return
	}
	_, _ = io.WriteString(w, runs[len(runs)-1].log.String())
}

func (k *logServer) must(t *testing.T, args ...string) {
	t.Helper()
	out, err := k.kubectl(t, args...)
	require.NoError(t, err, out)
}

func (k *logServer) apply(t *testing.T, manifest string) {
	t.Helper()
	k.must(t, "create", "--validate=false", "--filename", logtest.WriteFile(t, "object.yaml", manifest))
}

// planted is in each pod's environment.
const planted = "hunter2-planted-in-the-environment"

// show makes the process the latest run of the pod's one container.
func (k *logServer) show(t *testing.T, namespace, pod, container string, p *process.Process) *process.Process {
	t.Helper()
	latest := &run{Process: p}
	k.mu.Lock()
	earlier := k.runs[namespace+"/"+pod]
	k.runs[namespace+"/"+pod] = append(earlier, latest)
	k.mu.Unlock()
	k.follow(t, latest)
	if len(earlier) == 0 {
		k.apply(t, fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: %q}, spec: {nodeName: cp-1, containers: [
  {name: %s, image: none, args: [--audit-log-path=/var/log/audit.log], env: [{name: PASSWORD, value: %s}]}]}}`, namespace, pod, container, planted))
		return p
	}
	ended, err := os.Stat(earlier[len(earlier)-1].LogPath)
	require.NoError(t, err)
	k.must(t, "patch", "pod", pod, "--namespace", namespace, "--subresource=status", "--patch", fmt.Sprintf(
		`{"status": {"containerStatuses": [{"name": %q, "restartCount": %d, "lastState": {"terminated": {"exitCode": 1, "reason": "Error", "finishedAt": %q}}}]}}`,
		container, len(earlier), ended.ModTime().UTC().Format(time.RFC3339)))
	return p
}

// follow stamps each line as it comes.
func (k *logServer) follow(t *testing.T, r *run) {
	t.Helper()
	file, err := os.Open(r.LogPath)
	require.NoError(t, err)
	go func() {
		defer file.Close()
		lines, line := bufio.NewReader(file), ""
		for t.Context().Err() == nil {
			more, err := lines.ReadString('\n')
			if line += more; err != nil {
				time.Sleep(20 * time.Millisecond)
				continue
			}
			k.mu.Lock()
			r.log.WriteString(time.Now().UTC().Format(time.RFC3339Nano) + " " + line)
			k.mu.Unlock()
			line = ""
		}
	}()
}
