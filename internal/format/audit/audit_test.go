package audit_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func parse(t *testing.T, e logtest.Event) *audit.Event {
	t.Helper()
	event, ok := audit.Parse(e.String())
	require.True(t, ok)
	return &event
}

func TestWhichEventsHaveASpan(t *testing.T) {
	const pod = "/api/v1/namespaces/a/pods/b"
	for name, tc := range map[string]struct {
		event         logtest.Event
		span, notable bool
	}{
		"fast":             {logtest.Event{URI: pod, Took: 499999 * time.Microsecond}, false, false},
		"slow":             {logtest.Event{URI: pod, Took: 500 * time.Millisecond}, true, true},
		"a conflict":       {logtest.Event{URI: pod, Status: 409}, false, false},
		"turned away":      {logtest.Event{URI: pod, Status: 429}, true, true},
		"a failed probe":   {logtest.Event{URI: "/readyz", Status: 500}, true, true},
		"a panic":          {logtest.Event{URI: pod, Stage: "Panic", Status: 500}, true, true},
		"not yet complete": {logtest.Event{URI: pod, Stage: "ResponseStarted", Took: time.Second}, false, false},
		"a watch":          {logtest.Event{URI: pod, Verb: "watch", Took: time.Hour}, false, false},
		"a refused watch":  {logtest.Event{URI: pod, Verb: "watch", Status: 429}, false, true},
		"exec":             {logtest.Event{URI: pod + "/exec", Verb: "create", Took: time.Hour}, false, false},
		"a proxy":          {logtest.Event{URI: pod, Verb: "proxy", Took: time.Hour}, false, false},
		"a clock set back": {logtest.Event{URI: pod, Took: -time.Hour}, false, false},
		"a lease":          {logtest.Event{}, false, true},
		"an old lock":      {logtest.Event{URI: "/api/v1/namespaces/a/endpoints/l", Agent: "a/leader-election"}, false, true},
	} {
		event := parse(t, tc.event)
		assert.Equal(t, []bool{tc.span, tc.notable}, []bool{event.HasSpan(), event.IsNotable()}, name)
	}
}

func TestPhaseTookOverHalfOfTheTimestampsLength(t *testing.T) {
	for latencies, want := range map[string]string{
		"":                           "",
		"etcd=1s":                    "",
		"etcd=1.001s total=-3s":      "storage",
		"etcd=600ms total=700ms":     "",
		"apf-queue-wait=1.5s etcd=0": "queue",
		"mutating-webhook=600ms validating-webhook=600ms":      "admission",
		"response-write=600ms serialize-response-object=700ms": "",
		"serialize-response-object=2s":                         "response",
	} {
		event := logtest.Event{Took: 2 * time.Second, Annotations: map[string]string{}}
		for pair := range strings.FieldsSeq(latencies) {
			name, total, _ := strings.Cut(pair, "=")
			event.Annotations["apiserver.latency.k8s.io/"+name] = total
		}
		assert.Equal(t, want, parse(t, event).Phase(), latencies)
	}
}

func TestLatenciesAreBounded(t *testing.T) {
	event := logtest.Event{Annotations: map[string]string{}}
	for i := range 40 {
		event.Annotations["apiserver.latency.k8s.io/"+strings.Repeat("a", i)] = "1s"
	}
	assert.Len(t, parse(t, event).Latencies, 32)
}

func TestARepeatedLatencyCountsOnce(t *testing.T) {
	const once = `"apiserver.latency.k8s.io/etcd":"600ms"`
	line := logtest.Event{Took: 2 * time.Second, Annotations: map[string]string{"apiserver.latency.k8s.io/etcd": "600ms"}}.String()
	require.Contains(t, line, once)

	event, ok := audit.Parse(strings.Replace(line, once, once+`,"apiserver.latency.k8s.io/etcd":"700ms"`, 1))
	require.True(t, ok)
	assert.Equal(t, []audit.Latency{{Name: "etcd", Total: 700 * time.Millisecond}}, event.Latencies)
	assert.Empty(t, event.Phase(), "only their sum is over half")
}

const googleEntry = `{"insertId":"x","labels":{"apiserver.latency.k8s.io/total":"5s"},"operation":{"first":true,"id":"the-id","last":true},
"protoPayload":{"authenticationInfo":{"principalEmail":"u"},"methodName":"io.k8s.coordination.v1.leases.update","requestMetadata":{"callerIp":"10.0.0.1"},
"resourceName":"coordination.k8s.io/v1/namespaces/a/leases/l","serviceName":"k8s.io","status":{"code":4}},"timestamp":"2026-04-07T12:00:05Z"}`

func TestGoogleEntry(t *testing.T) {
	require.True(t, audit.Starts(googleEntry))
	e, ok := audit.Parse(googleEntry)
	require.True(t, ok)
	assert.Equal(t, []any{"the-id", "Update", "u", "10.0.0.1", 504, logtest.Noon, true}, []any{e.ID, e.Operation(), e.User, e.Client, e.Status, e.Received, e.Target.IsLease()})
	assert.False(t, audit.Starts(strings.Replace(googleEntry, `"k8s.io"`, `"storage.googleapis.com"`, 1)))
}

func TestWhatStartsAsAnEvent(t *testing.T) {
	for text, want := range map[string]bool{
		`{"level":"Metadata","auditID":"a","stage":"Panic"}`:         true,
		`{"kind":"Event","apiVersion":"v1"}`:                         false,
		`{"ts":1,"msg":"m","auditID":"a","stage":"s"}`:               false,
		`{"level":"info","ts":1,"msg":"m","auditID":"a"}`:            false,
		`{"log":"{\"auditID\":\"a\",\"stage\":\"s\"}","stream":"s"}`: false,
	} {
		assert.Equal(t, want, audit.Starts(text), text)
	}
}

func FuzzParse(f *testing.F) {
	event := logtest.Event{Took: time.Second, Status: 500, Annotations: map[string]string{"apiserver.latency.k8s.io/etcd": "1s"}}.String()
	for _, seed := range []string{event, "[" + event + "]", `{"items":[` + event + "]}", googleEntry} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !audit.Starts(text) {
			return
		}
		for _, item := range append(audit.Split(text), text) {
			require.Contains(t, text, item)
			if e, ok := audit.Parse(item); ok {
				require.GreaterOrEqual(t, e.Duration(), time.Duration(0))
				require.GreaterOrEqual(t, e.Received.Unix(), int64(0))
				require.Equal(t, e.Failed(), e.Failure() != "")
			}
		}
	})
}

func TestMembersAreReadWhateverLiesAroundThem(t *testing.T) {
	const text = `{ "requestObject": {"auditID": "no", "user": {"username": "no"}}, "audit\u0049D": "a", "verb": 7, "objectRef": null,
"user": {"extra": {"username": ["no"]}, "username": "\"u\""}, "sourceIPs": ["first", "second"], "requestURI": "/a%20b?x=1\u0026y=2",
"responseStatus": {"details": {"code": 1}, "code": "429", "message": {}}, "annotations": [],
"requestReceivedTimestamp": "2026-04-07T12:00:00Z", "stageTimestamp": "2026-04-07T12:00:01Z" }`
	e, ok := audit.Parse(text)
	require.True(t, ok)
	assert.Equal(t, []any{"a", "", "", `"u"`, "first", "/a b", "x=1&y=2", 429, "", time.Second},
		[]any{e.ID, e.Verb, e.ObjectName, e.User, e.Client, e.Path, e.Query, e.Status, e.Message, e.Duration()})

	for _, broken := range []string{text + "x", text[:len(text)-1], strings.Replace(text, `["no"]`, `["no",]`, 1)} {
		_, ok := audit.Parse(broken)
		assert.False(t, ok, broken)
	}
}
