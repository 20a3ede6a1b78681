package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

// prometheus is a real one, which scrapes nodes each second and has the shipped rules.
type prometheus struct {
	t       *testing.T
	address string
}

func startPrometheus(t *testing.T, nodes ...*process.Node) prometheus {
	t.Helper()
	host := strings.NewReplacer("http://", "", "/metrics", "").Replace
	var targets []string
	for _, n := range nodes {
		targets = append(targets, host(n.StallMetrics), host(n.OwnMetrics))
	}
	config := logtest.WriteFile(t, "prometheus.yaml", fmt.Sprintf(
		"global: {scrape_interval: 1s, evaluation_interval: 1s}\nrule_files: [%q]\nscrape_configs: [{job_name: klogtrace, static_configs: [{targets: %s}]}]\n",
		process.Built(t, "deploy/alerts.yaml"), logtest.JSON(targets)))
	address := "127.0.0.1:" + process.FreePort(t)
	process.Start(t, nil, "prometheus", "--config.file="+config, "--storage.tsdb.path="+t.TempDir(), "--web.listen-address="+address).AwaitLog("Server is ready")
	return prometheus{t, "http://" + address}
}

func (p prometheus) has(query string) bool {
	return gjson.Get(process.Get(p.t, p.address+"/api/v1/query?"+url.Values{"query": {query}}.Encode()), "data.result.0").Exists()
}

func (p prometheus) await(query string) {
	p.t.Helper()
	process.Await(p.t, query, func() bool { return p.has(query) })
}

// awaitServers returns once an exporter has series of these servers, in order of name, and of no other.
func awaitServers(t *testing.T, metrics string, want ...string) {
	t.Helper()
	label := regexp.MustCompile(`kube_stall_server="([^"]*)"`)
	process.Await(t, fmt.Sprint("series of just ", want), func() bool {
		servers := map[string]bool{}
		for _, match := range label.FindAllStringSubmatch(process.Get(t, metrics), -1) {
			servers[match[1]] = true
		}
		return slices.Equal(want, slices.Sorted(maps.Keys(servers)))
	})
}

func TestAServerHasOneNameThoughItsAuditLogComesFirst(t *testing.T) {
	podLog := podLogPath(t, t.TempDir(), "kube-apiserver", "node1", 1)
	auditLog := logtest.WriteFile(t, "audit.log", logtest.Event{URI: "/version"}.String())
	collector := process.NewNode(t, "jaeger.yaml", podLog, "AUDIT_FILES="+auditLog, "AUDIT_EVENTS=all", "JAEGER_URL="+logtest.NewBackend(t, nil).URL, "NODE_NAME=node1")
	collector.Start(t)
	awaitServers(t, collector.StallMetrics, "node1")

	logtest.Append(t, podLog, logtest.CRI(16<<10)(logtest.Line(0, "a line")))
	process.Await(t, "its own log", func() bool {
		return strings.Contains(process.Get(t, collector.StallMetrics), `kube_log_kind="apiserver"`)
	})
	awaitServers(t, collector.StallMetrics, "node1")
}

// These rules wait for minutes before they fire, so it is enough that they are pending.
func TestPrometheusSeesACollectorThatIsBlind(t *testing.T) {
	backlog := strings.Repeat(logtest.PlainCorpus(t), 30)
	smallQueue := "yaml:receivers::kube_apiserver_log::queue::size: 2"
	for name, c := range map[string]struct {
		log       string
		overrides []string
		alerts    []string
	}{
		"a full queue":            {backlog, []string{smallQueue}, []string{"KlogtraceQueueFull"}},
		"an outage with no queue": {backlog, nil, []string{"KlogtraceBlocked"}},
		"an empty file":           {"", nil, []string{"KlogtraceReadsNothing"}},
		"a log that stops":        {logtest.Event{URI: "/version"}.String(), nil, []string{"KlogtraceAuditLogSilent", "KlogtraceLogSilent"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			backend, down := flakyBackend(t)
			down.Store(true)
			collector := process.NewNode(t, "tempo-loki.yaml", logtest.WriteFile(t, "0.log", c.log), "TEMPO_URL="+backend.URL, "LOKI_URL="+backend.URL, "AUDIT_EVENTS=all")
			collector.Configs = append(collector.Configs, c.overrides...)
			collector.Start(t)
			p := startPrometheus(t, collector)
			for _, alert := range c.alerts {
				p.await(`ALERTS{alertname="` + alert + `"}`)
			}
		})
	}
}

func TestPrometheusSeesABackEndThatRejectsData(t *testing.T) {
	backend := logtest.NewBackend(t, func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusBadRequest)
		return true
	})
	log := logtest.WriteFile(t, "apiserver.log", "")
	collector := process.NewNode(t, "jaeger.yaml", log, "JAEGER_URL="+backend.URL)
	collector.Start(t)
	p := startPrometheus(t, collector)
	p.await(`{__name__=~"otelcol_kube_apiserver_log_dropped_items(_total)?"} == 0`)
	var at time.Duration
	process.Await(t, "the alert", func() bool {
		at += time.Minute
		logtest.Append(t, log, logtest.Print(logtest.Crowd(1, at, time.Second)...))
		return p.has(`ALERTS{alertname="KlogtraceDropsData",alertstate="firing"}`)
	})
}
