package e2e

import (
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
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

func tag(span gjson.Result, key string) string {
	return span.Get(`tags.#(key=="` + key + `").value`).String()
}

// awaitSpan searches Jaeger by a tag until a trace has a span that is wanted.
func awaitSpan(t *testing.T, jaeger, key, value string, wanted func(span gjson.Result) bool) (trace, span gjson.Result) {
	t.Helper()
	search := url.Values{"service": {"kube-apiserver"}, "limit": {"500"}, "tags": {logtest.JSON(map[string]string{key: value})}}
	process.Await(t, "a span with "+key+"="+value, func() bool {
		for _, trace = range gjson.Get(process.Get(t, jaeger+"/api/traces?"+search.Encode()), "data").Array() {
			spans := trace.Get("spans").Array()
			if i := slices.IndexFunc(spans, wanted); i >= 0 {
				span = spans[i]
				return true
			}
		}
		return false
	})
	return trace, span
}

// awaitWholeTrace waits for every span that the server's log gives. Jaeger stores them one by one, and answers in between.
func (c *controlPlane) awaitWholeTrace(t *testing.T, jaeger, id string) (trace gjson.Result) {
	t.Helper()
	isAnothers := func(s logtest.Span) bool { return s.TraceID != fmt.Sprintf("%032s", id) }
	process.Await(t, "all spans of "+id, func() bool {
		logged := slices.DeleteFunc(logtest.Decode(c.apiserver.Log()).Spans, isAnothers)
		require.NotEmpty(t, logged)
		trace = gjson.Get(process.Get(t, jaeger+"/api/traces/"+id), "data.0")
		return len(trace.Get("spans").Array()) == len(logged)
	})
	return trace
}

// awaitRenewal returns just after the lease was renewed, and so 2 s before its holder asks again.
func (c *controlPlane) awaitRenewal(t *testing.T, lease string) {
	t.Helper()
	requests := func() int {
		text, err := os.ReadFile(c.auditLog)
		require.NoError(t, err)
		return strings.Count(string(text), logtest.LeasePath("kube-system", lease))
	}
	before := requests()
	process.Await(t, "a renewal of "+lease, func() bool { return requests() > before })
}

func awaitRecord(t *testing.T, store, query string) (record gjson.Result) {
	t.Helper()
	process.Await(t, "a record with "+query, func() bool {
		record = gjson.Parse(process.Get(t, store+"/select/logsql/query?"+url.Values{"query": {query}}.Encode()))
		return record.Exists()
	})
	return record
}

func (c *controlPlane) auditEvent(t *testing.T, id string) (event gjson.Result) {
	t.Helper()
	process.Await(t, "audit event "+id, func() bool {
		text, err := os.ReadFile(c.auditLog)
		require.NoError(t, err)
		event = gjson.Get(string(text), `..#(auditID=="`+id+`")`)
		return event.Exists()
	})
	return event
}

func TestEtcdStallsUnderARealScheduler(t *testing.T) {
	otlp, jaeger := startJaeger(t)
	store := startLogStore(t)
	cluster := startControlPlane(t, "-v=2")
	scheduler := cluster.startScheduler(t, "kube-scheduler")
	patient := cluster.startScheduler(t, "patient", "--leader-elect-lease-duration=137s", "--leader-elect-renew-deadline=107s")
	collector := process.NewNode(t, "jaeger.yaml", cluster.apiserver.LogPath, "JAEGER_URL="+otlp, "NODE_NAME=node1")
	collector.Start(t)
	process.NewNode(t, "tempo-loki.yaml", cluster.apiserver.LogPath, "TEMPO_URL="+logtest.NewBackend(t, nil).URL, "LOKI_URL="+store+"/insert/opentelemetry").Start(t)

	// A write that etcd has already taken can time out when it wakes, however patient its client.
	cluster.awaitRenewal(t, "patient")

	// A second client is what makes this a stall: the two schedulers have the same user agent.
	stalled := time.Now()
	cluster.etcd.Signal(syscall.SIGSTOP)
	created := make(chan error, 1)
	go func() {
		_, err := cluster.kubectl(t, "create", "namespace", "during-the-stall")
		created <- err
	}()
	process.Await(t, "the scheduler to lose its lease", scheduler.Exited)
	cluster.etcd.Signal(syscall.SIGCONT)
	resumed := time.Now()
	require.NoError(t, <-created)
	require.Contains(t, scheduler.Log(), "failed to renew lease")
	require.False(t, patient.Exited())

	for lease, succeeded := range map[string]bool{"kube-scheduler": false, "patient": true} {
		t.Run("the renewal of "+lease, func(t *testing.T) {
			_, root := awaitSpan(t, jaeger, "kube.lease.name", lease, func(span gjson.Result) bool {
				return span.Get("operationName").Str == "Update leases" && span.Get("duration").Int() > 4e6
			})
			trace := cluster.awaitWholeTrace(t, jaeger, root.Get("traceID").Str)
			for _, part := range append(trace.Get("spans").Array(), trace) {
				assert.Empty(t, part.Get("warnings").Array())
			}
			// A handler that times out can print its block before its etcd call has ended, and so without it.
			if etcd := trace.Get(`spans.#(operationName=="GuaranteedUpdate etcd3")`); succeeded || etcd.Exists() {
				assert.Equal(t, "etcd", tag(etcd, "db.system.name"))
				assert.Equal(t, root.Get("spanID").Str, etcd.Get("references.0.spanID").Str)
			}

			event := cluster.auditEvent(t, tag(root, "kube.audit.id"))
			traceID := strings.ReplaceAll(event.Get("auditID").Str, "-", "")
			assert.Equal(t, strings.TrimLeft(traceID, "0"), strings.TrimLeft(trace.Get("traceID").Str, "0"))
			assert.Equal(t, event.Get("objectRef.name").Str, tag(root, "kube.lease.name"))
			assert.Equal(t, event.Get("objectRef.namespace").Str, tag(root, "kube.namespace.name"))
			assert.WithinDuration(t, event.Get("requestReceivedTimestamp").Time(), time.UnixMicro(root.Get("startTime").Int()), time.Second)
			assert.Equal(t, succeeded, event.Get("responseStatus.code").Int() == 200)
			assert.Equal(t, !succeeded, tag(root, "error") == "true")

			record := awaitRecord(t, store, "trace_id:="+traceID+" kube.trace.item:=root")
			assert.Equal(t, event.Get("objectRef.name").Str, record.Get(`kube\.lease\.name`).Str)
			assert.Contains(t, record.Get("_msg").Str, "audit-id:"+event.Get("auditID").Str)
		})
	}

	t.Run("the incident", func(t *testing.T) {
		_, incident := awaitSpan(t, jaeger, "kube.stall.cause", "storage", func(span gjson.Result) bool { return span.Get("duration").Int() > 8e6 })
		start := time.UnixMicro(incident.Get("startTime").Int())
		assert.WithinDuration(t, stalled, start, 3*time.Second)
		assert.WithinDuration(t, resumed, start.Add(time.Duration(incident.Get("duration").Int())*time.Microsecond), 3*time.Second)
		assert.JSONEq(t, `["kube-system/kube-scheduler"]`, tag(incident, "kube.stall.lost_leases"))
		assert.NotEmpty(t, incident.Get("references").Array())
		assert.Equal(t, "kube-scheduler", awaitRecord(t, store, "kube.lease.verdict:=likely_lost").Get(`kube\.lease\.name`).Str)
	})

	t.Run("the names that the alerts use", func(t *testing.T) {
		var served string
		process.Await(t, "the lost lease to be counted", func() bool {
			served = process.Get(t, collector.StallMetrics)
			return regexp.MustCompile(`(?m)^kube_lease_verdicts_total\{.*"likely_lost".*"node1".*\} 1$`).MatchString(served)
		})
		rules, err := os.ReadFile(process.Built(t, "deploy/alerts.yaml"))
		require.NoError(t, err)
		for _, name := range regexp.MustCompile(`\bkube_(stall_|stalls|lease_)\w+`).FindAllString(string(rules), -1) {
			if name != "kube_lease_headroom" { // it needs the audit log
				assert.Regexp(t, `\b`+name+`[={]`, served)
			}
		}
		assert.Positive(t, process.Metric(process.Get(t, collector.OwnMetrics), "otelcol_kube_apiserver_log_blocks"))
	})
}

func TestDefaultVerbosityGivesSpansThroughTheAuditLog(t *testing.T) {
	otlp, jaeger := startJaeger(t)
	cluster := startControlPlane(t)
	scheduler := cluster.startScheduler(t, "kube-scheduler")
	process.NewNode(t, "jaeger.yaml", cluster.apiserver.LogPath, "AUDIT_FILES="+cluster.auditLog, "JAEGER_URL="+otlp, "NODE_NAME=node1").Start(t)

	cluster.etcd.Signal(syscall.SIGSTOP)
	process.Await(t, "the scheduler to lose its lease", scheduler.Exited)
	cluster.etcd.Signal(syscall.SIGCONT)

	trace, span := awaitSpan(t, jaeger, "kube.lease.name", "kube-scheduler", func(span gjson.Result) bool {
		return span.Get("operationName").Str == "Update leases" && tag(span, "error") == "true"
	})
	require.NotContains(t, cluster.apiserver.Log(), "Trace[")
	assert.Len(t, trace.Get("spans").Array(), 1)
	assert.Equal(t, "audit", tag(span, "kube.trace.item"))
	assert.Equal(t, "kube-system", tag(span, "kube.namespace.name"))
	event := cluster.auditEvent(t, tag(span, "kube.audit.id"))
	assert.Equal(t, event.Get("responseStatus.code").String(), tag(span, "http.response.status_code"))
	assert.Equal(t, event.Get("requestReceivedTimestamp").Time().UnixMicro(), span.Get("startTime").Int())
	assert.Greater(t, span.Get("duration").Int(), int64(4e6))
}

func TestWholeEventsAmongTheServersOwnOutput(t *testing.T) {
	policy := logtest.WriteFile(t, "policy.yaml", "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: RequestResponse}]")
	cluster := startControlPlane(t, "--audit-log-path=-", "--audit-policy-file="+policy)
	secret := logtest.WriteFile(t, "secret", strings.Repeat("hunter2", 140_000))
	cluster.etcd.Signal(syscall.SIGSTOP)
	resume := time.AfterFunc(3*time.Second, func() { cluster.etcd.Signal(syscall.SIGCONT) })
	defer resume.Stop()
	out, err := cluster.kubectl(t, "create", "configmap", "large", "-n", "kube-system", "--from-file="+secret)
	require.NoError(t, err, out)

	var got *logtest.Result
	isCreate := func(s logtest.Span) bool {
		return s.Name == "Create configmaps" && s.Attrs["kube.object.name"] == "large"
	}
	process.Await(t, "the span of an event of two megabytes", func() bool {
		got = logtest.Decode(cluster.apiserver.Log())
		return slices.ContainsFunc(got.Spans, isCreate)
	})
	assert.Equal(t, "test", got.Spans[slices.IndexFunc(got.Spans, isCreate)].Attrs["user.name"])
	assert.Equal(t, []string{"kube-apiserver"}, got.Services())
	for i := range got.Records {
		got.Records[i].Body = ""
	}
	assert.NotContains(t, logtest.JSON(got.Output), "hunter2")
}

func TestDaemonSetPassesAServerSideDryRun(t *testing.T) {
	cluster := startControlPlane(t)
	apply := func(path string) (out string, err error) {
		return cluster.kubectl(t, "apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f", path)
	}
	manifest := process.Built(t, "deploy/daemonset.yaml")
	out, err := apply(manifest)
	require.NoError(t, err, out)
	assert.Contains(t, out, "daemonset.apps/klogtrace created (server dry run)")

	text, err := os.ReadFile(manifest)
	require.NoError(t, err)
	_, err = apply(logtest.WriteFile(t, "typo.yaml", strings.Replace(string(text), "readOnly:", "readonly:", 1)))
	assert.Error(t, err, "the dry run must be able to fail")
}
