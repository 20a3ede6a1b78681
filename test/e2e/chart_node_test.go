package e2e

import (
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

const fromTheBeginning = "config: {receivers: {kube_apiserver_log: {start_at: beginning}}}"

// nodeLayout is where a distribution keeps its logs.
type nodeLayout struct {
	// pods has each program's NAMESPACE_POD. Without any, one process writes k3s.log.
	pods  map[string]string
	audit string
	// others lie beside the logs, and must not be read.
	others []string
}

var kubeSystemPods = map[string]string{
	"kube-apiserver": "kube-system_kube-apiserver-cp-1", "etcd": "kube-system_etcd-cp-1",
	"kube-scheduler": "kube-system_kube-scheduler-cp-1", "kube-controller-manager": "kube-system_kube-controller-manager-cp-1",
}

var nodeLayouts = map[string]nodeLayout{
	"kubeadm": {
		pods: kubeSystemPods, audit: "/var/log/kubernetes/audit/audit.log",
		others: []string{"/var/log/pods/kube-system_kube-proxy-x7k2p_1f/kube-proxy/0.log"},
	},
	"rke2": {
		pods: kubeSystemPods, audit: "/var/lib/rancher/rke2/server/logs/audit.log",
		others: []string{"/var/log/pods/kube-system_kube-proxy-cp-1_1f/kube-proxy/0.log"},
	},
	"talos": {
		pods:  map[string]string{"kube-apiserver": kubeSystemPods["kube-apiserver"], "kube-scheduler": kubeSystemPods["kube-scheduler"]},
		audit: "/var/log/audit/kube/kube-apiserver.log",
	},
	"k3s": {
		audit:  "/var/lib/rancher/k3s/server/logs/audit.log",
		others: []string{"/var/log/k3s-agent.log", "/var/log/syslog", "/var/log/pods/kube-system_etcd-backup-x7k2p_1f/backup/0.log"},
	},
	"openshift": {
		pods: map[string]string{
			"kube-apiserver":          "openshift-kube-apiserver_kube-apiserver-cp-1",
			"etcd":                    "openshift-etcd_etcd-cp-1",
			"kube-scheduler":          "openshift-kube-scheduler_openshift-kube-scheduler-cp-1",
			"kube-controller-manager": "openshift-kube-controller-manager_kube-controller-manager-cp-1",
		},
		audit: "/var/log/kube-apiserver/audit.log",
		others: []string{
			"/var/log/kube-apiserver/termination.log",
			"/var/log/openshift-apiserver/audit.log",
			"/var/log/pods/openshift-kube-apiserver_kube-apiserver-cp-1_1f/kube-apiserver-cert-syncer/0.log",
			"/var/log/pods/openshift-kube-apiserver_kube-apiserver-cp-1_1f/kube-apiserver-check-endpoints/0.log",
			"/var/log/pods/openshift-kube-apiserver_kube-apiserver-guard-cp-1_1f/guard/0.log",
			"/var/log/pods/openshift-etcd_etcd-cp-1_1f/etcd-metrics/0.log",
			"/var/log/pods/openshift-kube-scheduler_openshift-kube-scheduler-cp-1_1f/kube-scheduler-cert-syncer/0.log",
			"/var/log/pods/openshift-kube-controller-manager_kube-controller-manager-cp-1_1f/cluster-policy-controller/0.log",
		},
	},
}

func labLog(t *testing.T, program string) string {
	t.Helper()
	return logtest.Read(t, "lab/v1.29-default/logs/cp-2/"+program+".log.gz")
}

// fill writes a real node's logs, and returns the resources that their records should have.
func (l nodeLayout) fill(t *testing.T, host, cluster string) (want []map[string]string) {
	t.Helper()
	expect := func(resource map[string]string) {
		resource["host.name"] = chartNodeName
		if cluster != "" {
			resource["k8s.cluster.name"] = cluster
		}
		want = append(want, resource)
	}
	for _, path := range l.others {
		writeUnder(t, host, path, logtest.Line(0, "stray line in %s", path))
	}
	writeUnder(t, host, l.audit, labLog(t, "audit"))
	expect(map[string]string{"service.name": "kube-apiserver", "service.instance.id": chartNodeName + "/" + filepath.Base(l.audit)})

	if l.pods == nil {
		// The scheduler's lines come first, and must not give the whole log their name.
		writeUnder(t, host, "/var/log/k3s.log", labLog(t, "kube-scheduler")+labLog(t, "kube-apiserver")+labLog(t, "etcd"))
		expect(map[string]string{"service.name": "etcd", "service.instance.id": chartNodeName + "/k3s.log"})
		expect(map[string]string{"service.name": "kube-apiserver", "service.instance.id": chartNodeName + "/k3s.log"})
	}
	for program, folder := range l.pods {
		writeUnder(t, host, "/var/log/pods/"+folder+"_1f/"+program+"/0.log", logtest.CRI(16384)(labLog(t, program)))
		namespace, pod, _ := strings.Cut(folder, "_")
		expect(map[string]string{"service.name": program, "k8s.namespace.name": namespace, "k8s.pod.name": pod, "k8s.container.name": program})
	}
	return want
}

func urlsOf(url string) string {
	return fmt.Sprintf("urls: {jaeger: %[1]q, tempo: %[1]q, loki: %[1]q}", url)
}

func distinctResources(backend *logtest.Backend) (distinct []map[string]string) {
	for _, resource := range backend.Resources() {
		isFinding := strings.HasSuffix(resource["service.instance.id"], "/kube_stall")
		if !isFinding && !slices.ContainsFunc(distinct, func(seen map[string]string) bool { return maps.Equal(seen, resource) }) {
			distinct = append(distinct, resource)
		}
	}
	return distinct
}

func TestChartFindsTheLogsOfEachDistribution(t *testing.T) {
	for distribution, layout := range nodeLayouts {
		for _, backendName := range []string{"jaeger", "tempo-loki"} {
			t.Run(distribution+"/"+backendName, func(t *testing.T) {
				t.Parallel()
				cluster := map[string]string{"k3s": "0123", "openshift": "prod"}[distribution] // the others have no name
				backend, k := logtest.NewBackend(t, nil), newKubelet(t)
				want := layout.fill(t, k.host, cluster)
				collector := k.run(t, renderChart(t, fromTheBeginning, urlsOf(backend.URL),
					fmt.Sprintf("{distribution: %s, backend: %s, clusterName: %q}", distribution, backendName, cluster)))

				process.Await(t, "spans of both of the server's logs", func() bool {
					got := backend.Output()
					return len(got.Items("root")) > 0 && len(got.Items("audit")) > 0
				})
				servers := func() []string {
					return regexp.MustCompile(`(?m)^kube_stall_active\{.*`).FindAllString(process.Get(t, k.ports.StallMetrics), -1)
				}
				process.Await(t, "the server's metrics", func() bool { return len(servers()) > 0 })
				time.Sleep(2 * time.Second) // a second server, or a stray line, would show by now
				assert.Len(t, servers(), 1)
				assert.NotContains(t, collector.Log(), "No file matches")
				assert.FileExists(t, filepath.Join(k.host, "/var/lib/klogtrace/receiver_kube_apiserver_log_"), "the released checkpoint's file")
				if backendName == "jaeger" {
					return
				}
				process.Await(t, "records of each log", func() bool { return len(distinctResources(backend)) >= len(want) })
				assert.ElementsMatch(t, want, distinctResources(backend))
				assert.NotContains(t, strings.Join(backend.Output().Bodies(), "\n"), "stray line")
			})
		}
	}
}

func TestChartReadsGivenPathsAndTheirRotatedFiles(t *testing.T) {
	backend, k := logtest.NewBackend(t, nil), newKubelet(t)
	paths := []string{
		"/var/log/k3s/server.log", "/var/log/k3s/server.log.1", "/var/log/k3s/server-2026-01-02T15-04-05.000.log",
		"/var/log/api/events.json", "/var/log/api/events-2026-01-02T15-04-05.000.json",
	}
	for _, path := range paths {
		writeUnder(t, k.host, path, logtest.Line(0, "in %s.", path))
	}
	k.run(t, renderChart(t, fromTheBeginning, urlsOf(backend.URL),
		"{distribution: k3s, backend: tempo-loki, k3sLogPath: /var/log/k3s/server.log, auditPath: /var/log/api/events.json}"))
	for _, path := range paths {
		process.Await(t, path, func() bool { return strings.Contains(strings.Join(backend.Output().Bodies(), "\n"), "in "+path+".") })
	}
}

func TestChartTakesCredentialsFromASecret(t *testing.T) {
	const awkward = `0123: ${env:HOME} $$ "x"` // what YAML or the collector's expansion would change
	basic := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", http.NoBody)
	basic.SetBasicAuth("writer", awkward)
	for _, c := range []struct{ backend, auth, header string }{
		{"jaeger", "bearer", "Bearer t0ken"},
		{"tempo-loki", "basic", basic.Header.Get("Authorization")},
	} {
		t.Run(c.backend+"/"+c.auth, func(t *testing.T) {
			t.Parallel()
			backend := logtest.NewBackend(t, func(_ http.ResponseWriter, r *http.Request) bool {
				assert.Equal(t, []string{c.header, "team"}, []string{r.Header.Get("Authorization"), r.Header.Get("X-Scope-OrgID")})
				return false
			})
			secure := httptest.NewTLSServer(backend.Config.Handler)
			t.Cleanup(secure.Close)

			k := newKubelet(t)
			authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
			k.secret = map[string]string{"username": "writer", "password": awkward, "token": "t0ken", "ca.crt": string(authority)}
			writeUnder(t, k.host, "/var/log/k3s.log", labLog(t, "kube-apiserver"))
			chart := renderChart(t, fromTheBeginning, urlsOf(secure.URL),
				fmt.Sprintf("{distribution: k3s, backend: %s, tenant: team, credentials: {secret: backend, auth: %s, ca: true}}", c.backend, c.auth))
			require.Equal(t, "klogtrace-analyser", chart.objects["Secret"].Get("metadata.name").Str, "the back end's credentials are in no object")
			k.run(t, chart)
			process.Await(t, "data over TLS", func() bool {
				got := backend.Output()
				return len(got.Spans) > 0 && (len(got.Records) > 0 || c.backend == "jaeger")
			})
		})
	}
}
