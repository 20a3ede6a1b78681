package e2e

import (
	"crypto/rand"
	"net/http"
	"net/url"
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

// onCall is what an engineer has: the alerts, and Jaeger.
type onCall struct {
	prometheus
	jaeger string
	// pages has the annotations of each critical alert that has fired, by its labels and its start.
	pages map[string]gjson.Result
}

func (o *onCall) look() {
	alerts := gjson.Get(process.Get(o.t, o.address+"/api/v1/alerts"), `data.alerts.#(labels.severity=="critical")#`)
	for _, alert := range alerts.Array() {
		if alert.Get("state").Str == "firing" {
			o.pages[alert.Get("[labels,activeAt]").Raw] = alert.Get("annotations")
		}
	}
}

// awaitPage returns the key of one that is not among the earlier, and logs how long it took.
func (o *onCall) awaitPage(fault string, since time.Time) (key string) {
	earlier := map[string]bool{}
	for key := range o.pages {
		earlier[key] = true
	}
	process.Await(o.t, "a page for "+fault, func() bool {
		o.look()
		for key = range o.pages {
			if !earlier[key] {
				return true
			}
		}
		return false
	})
	o.t.Logf("%s paged after %v: %s", fault, time.Since(since).Round(100*time.Millisecond), o.pages[key].Get("summary"))
	return key
}

// incidentsOf searches as Jaeger's form does.
func (o *onCall) incidentsOf(lease string, since time.Time) (traces []gjson.Result) {
	search := url.Values{"service": {"kube-apiserver"}, "limit": {"1000"}, "tag": {"kube.lease.name:" + lease}}
	for _, trace := range gjson.Get(process.Get(o.t, o.jaeger+"/api/traces?"+search.Encode()), "data").Array() {
		root := trace.Get(`spans.#(operationName=="Incident")`)
		if root.Exists() && root.Get("startTime").Int()+root.Get("duration").Int() > since.Add(5*time.Second).UnixMicro() {
			traces = append(traces, trace)
		}
	}
	return traces
}

// expect waits for the fault to be over. Its page must then name its cause and lease, and lead to its one trace.
func (o *onCall) expect(page string, since time.Time, cause, lease string) gjson.Result {
	t := o.t
	o.await(`sum(kube_incident_active{kube_incident_severity!="minor"}) == 0`)
	process.Await(t, "the trace of "+lease, func() bool { return len(o.incidentsOf(lease, since)) > 0 })
	o.look()
	traces, said := o.incidentsOf(lease, since), o.pages[page]
	require.Len(t, traces, 1)
	t.Logf("in the end: %s", said.Get("summary"))
	assert.Regexp(t, `^A critical incident in lab\. Likely cause: .+ \[`+cause+`\]\. Lost: .*kube-system/`+lease, said.Get("summary").Str)
	assert.Equal(t, said.Get("trace_id").Str, traces[0].Get(`spans.0.tags.#(key=="kube.incident.id").value`).Str)
	root := traces[0].Get(`spans.#(operationName=="Incident")`)
	assert.Equal(t, root.Get(`tags.#(key=="kube.incident.requests").value`).Int() > 0, root.Get("references.#").Int() > 0, "it links to the requests that it hit")
	assert.Empty(t, traces[0].Get(`spans.#.warnings|@flatten|#(!=~null)#`).Array())

	_, heading, _ := strings.Cut(said.Get("runbook_url").Str, "docs/problems.md#")
	assert.Contains(t, repositoryText(t, "docs/problems.md"), "# "+heading+"\n")
	return traces[0]
}

func startAnalyser(t *testing.T, jaeger string) (analyser *process.Node, nodeEnv []string) {
	t.Helper()
	port := process.FreePort(t)
	env := []string{"JAEGER_URL=" + jaeger, "ANALYSER_TOKEN_FILE=" + logtest.WriteFile(t, "token", rand.Text())}
	analyser = process.NewNode(t, "jaeger.yaml", "none", append(env, "ANALYSER_PORT="+port)...)
	analyser.Configs = append(analyser.Configs, process.Built(t, "config/analyser.yaml"))
	analyser.Start(t)

	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://127.0.0.1:"+port+"/v1/logs", strings.NewReader("{}"))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusUnauthorized, response.StatusCode, "only those with the token may send")
	return analyser, append(env, "ANALYSER_URL=http://127.0.0.1:"+port)
}

func awaitEach(t *testing.T, what string, done func(*process.Process) bool, all ...*process.Process) {
	t.Helper()
	for _, p := range all {
		process.Await(t, what, func() bool { return done(p) })
	}
}

func hasAcquired(p *process.Process) bool {
	return strings.Contains(p.Log(), "acquired lease")
}

func TestEachFaultIsOneIncidentOnePageAndOneTrace(t *testing.T) {
	const scheduler, manager = "kube-scheduler", "kube-controller-manager"
	otlp, query := startJaeger(t)
	analyser, env := startAnalyser(t, otlp)
	ca, _ := issue(t, nil, time.Hour)
	first := startControlPlane(t, "--client-ca-file="+ca.path)
	one, two := &controlNode{controlPlane: first, name: "cp-1", pods: t.TempDir()}, &controlNode{controlPlane: first.another(t), name: "cp-2", pods: t.TempDir()}
	one.showLog(t, "etcd", one.name, one.etcd)
	one.showLog(t, "kube-apiserver", one.name, one.apiserver)
	two.showLog(t, "kube-apiserver", two.name, two.apiserver)
	o := &onCall{prometheus: startPrometheus(t, analyser, one.startCollector(t, env...), two.startCollector(t, env...)), jaeger: query, pages: map[string]gjson.Result{}}

	admin, ofScheduler := "token: "+one.token, "token: "+one.token+schedulersToken
	startHolders := func() []*process.Process {
		holders := []*process.Process{one.elect(t, scheduler, scheduler, ofScheduler), one.elect(t, manager, manager, admin), two.elect(t, scheduler, "batch", admin)}
		awaitEach(t, "a lease", hasAcquired, holders...)
		return holders
	}
	holders := startHolders()
	o.await(`count(kube_lease_headroom > 0.7) == 3`)
	o.await(`count(kube_stall_active) == 2`)
	require.False(t, o.has(`ALERTS{alertstate="firing"}`))

	since := time.Now()
	one.etcd.Signal(syscall.SIGSTOP)
	page := o.awaitPage("a paused etcd", since)
	o.await(`ALERTS{alertname="KubeAPIServerStalled",alertstate="firing"}`)
	awaitEach(t, "a loss", (*process.Process).Exited, holders...)
	one.etcd.Signal(syscall.SIGCONT)
	holders = startHolders()
	o.expect(page, since, `storage(/etcd_unavailable)?`, manager)
	o.awaitDashboard("lab/cp-1")

	since = time.Now()
	out, err := one.kubectl(t, "delete", "--namespace=kube-system", "clusterrolebinding/system:kube-scheduler", "rolebinding/system::leader-locking-kube-scheduler")
	require.NoError(t, err, out)
	page = o.awaitPage("a revoked role", since)
	awaitEach(t, "a loss", (*process.Process).Exited, holders[0])
	out, err = one.kubectl(t, "create", "clusterrolebinding", "mended", "--clusterrole=system:kube-scheduler", "--user=system:kube-scheduler")
	require.NoError(t, err, out)
	one.elect(t, scheduler, scheduler, ofScheduler)
	trace := o.expect(page, since, "access/forbidden", scheduler)
	assert.Contains(t, trace.Get("spans.#.operationName").Raw, "test made a change: delete rolebindings system::leader-locking-kube-scheduler.")

	certificate, key := issue(t, ca, 8*time.Second)
	since = certificate.certificate.NotAfter
	expiring := one.elect(t, scheduler, "expiring", "client-certificate: "+certificate.path+", client-key: "+key)
	page = o.awaitPage("an expired certificate", since)
	awaitEach(t, "a loss", (*process.Process).Exited, expiring)
	o.expect(page, since, "access/certificate_expired", "expiring")

	since = time.Now()
	two.apiserver.Kill()
	page = o.awaitPage("a killed server", since)
	o.await(`kube_incident_active{kube_incident_reason="server_down"} == 1`)
	awaitEach(t, "a loss", (*process.Process).Exited, holders[2])
	two.startServer(t)
	two.showLog(t, "kube-apiserver", two.name, two.apiserver)
	two.elect(t, scheduler, "batch", admin)
	o.expect(page, since, "server/server_restart", "batch")

	assert.Len(t, o.pages, 4)
	o.await(`sum(kube_incidents_total{kube_incident_severity="critical"}) == 4`)
	o.await(`sum(kube_lease_losses_total) == 6`)
	o.await(`ALERTS{alertname="KubeLeaseLikelyLost",kube_lease_name="batch",kube_incident_cause="server"}`)
	assert.True(t, o.has(`count(kube_stall_active) == 2`), "a server's logs are one server's, and a scheduler is none")
}
