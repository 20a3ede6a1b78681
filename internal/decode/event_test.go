package decode_test

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestEachSlowOrFailedRequestInTheLabHasOneSpan(t *testing.T) {
	stream := regexp.MustCompile(`/(log|exec|attach|portforward|proxy)([/?]|$)`)
	for _, name := range logtest.Glob(t, "lab/v1.33-default/logs/*/audit.log.gz") {
		log := logtest.Read(t, name)
		var want, got []string
		for line := range strings.Lines(log) {
			var e struct {
				AuditID, Stage, Verb, RequestURI         string
				ResponseStatus                           struct{ Code int }
				RequestReceivedTimestamp, StageTimestamp time.Time
			}
			require.NoError(t, json.Unmarshal([]byte(line), &e))
			isLeaseDenied := (e.ResponseStatus.Code == 401 || e.ResponseStatus.Code == 403) && strings.Contains(e.RequestURI, "/leases/")
			failed := e.ResponseStatus.Code == 429 || e.ResponseStatus.Code >= 500 || isLeaseDenied
			slow := e.StageTimestamp.Sub(e.RequestReceivedTimestamp) >= 500*time.Millisecond
			if (slow || failed) && e.Verb != "watch" && !stream.MatchString(e.RequestURI) {
				want = append(want, fmt.Sprint(strings.ReplaceAll(e.AuditID, "-", ""), e.RequestReceivedTimestamp, e.StageTimestamp, failed))
			}
		}
		out := logtest.Decode(log)
		for _, s := range out.Spans {
			got = append(got, fmt.Sprint(s.TraceID, s.Start, s.End, s.Error != ""))
		}
		require.NotEmpty(t, want)
		assert.Equal(t, want, got, name)
		assert.Equal(t, logtest.Lines(log), out.Bodies(), name)
		assert.Empty(t, out.Warnings, name)
	}
}

func TestBlockAndAuditSpanShareATrace(t *testing.T) {
	events := map[string]logtest.Span{}
	for _, s := range logtest.Decode(logtest.Read(t, "lab/v1.34-verbose/logs/cp-1/audit.log.gz")).Spans {
		events[s.TraceID] = s
	}
	shared := 0
	for _, root := range logtest.Decode(logtest.Read(t, "lab/v1.34-verbose/logs/cp-1/kube-apiserver.log.gz")).Items("root") {
		if root.Kind != "Server" {
			continue
		}
		event, ok := events[root.TraceID]
		require.True(t, ok, root.Attrs[attr.AuditID])
		assert.NotEqual(t, root.ID, event.ID)
		assert.Empty(t, event.Parent)
		assert.Equal(t, root.Name, event.Name)
		for _, key := range []string{attr.HTTPRequestMethod, attr.URLPath, attr.RequestVerb, attr.RequestScope, attr.ClientAddress, attr.UserAgentOriginal, attr.LeaseName} {
			assert.Equal(t, root.Attrs[key], event.Attrs[key], key)
		}
		shared++
	}
	assert.Greater(t, shared, 300)
}

func TestAuditSpan(t *testing.T) {
	const id = "5b32fd97-d348-4d54-a5b5-c8562f3e3319"
	event := logtest.Event{
		ID: id, URI: logtest.LeasePath("a", "l") + "?timeout=5s", Took: 5 * time.Second, Status: 504, Message: "Timeout: request did not complete",
		Annotations: map[string]string{"apiserver.latency.k8s.io/apf-queue-wait": "2.6s", "apiserver.latency.k8s.io/total": "-1.5ms", "other": "1s"},
	}
	first := event
	first.Stage, first.Took, first.Status = "RequestReceived", 0, 0
	got := logtest.Decode(first.String() + event.String())
	sum := sha256.Sum256([]byte("audit|" + id + "|2026-04-07T12:00:00Z|0"))
	want := logtest.Span{
		Name: "Update leases", Kind: "Server", TraceID: strings.ReplaceAll(id, "-", ""), ID: hex.EncodeToString(sum[:8]),
		Start: logtest.Noon, End: logtest.Noon.Add(5 * time.Second), Error: event.Message,
		Attrs: map[string]string{
			"kube.trace.item": "audit", "kube.trace.name": "Update", "kube.trace.phase": "queue", "kube.audit.id": id,
			"http.request.method": "PUT", "kube.request.verb": "PUT", "kube.request.scope": "resource",
			"url.path": logtest.LeasePath("a", "l"), "url.query": "timeout=5s", "client.address": "10.0.0.1", "user.name": "holder",
			"user_agent.original": "holder/v1", "user_agent.name": "holder", "user_agent.version": "v1",
			"http.response.status_code": "504", "error.type": "timeout", "kube.latency.apf_queue_wait_ms": "2600", "kube.latency.total_ms": "-1.5",
			"kube.namespace.name": "a", "kube.object.name": "l", "kube.lease.name": "l", "kube.lease.purpose": "leader_election",
			"kube.api.group": "coordination.k8s.io", "kube.api.version": "v1", "kube.api.resource": "leases",
		},
	}
	assert.Equal(t, []logtest.Span{want}, got.Spans)
	require.Len(t, got.Records, 2)
	assert.Equal(t, []any{want.Start, want.TraceID, ""}, []any{got.Records[0].Time, got.Records[0].TraceID, got.Records[0].SpanID})
	assert.Equal(t, []any{want.End, want.TraceID, want.ID}, []any{got.Records[1].Time, got.Records[1].TraceID, got.Records[1].SpanID})

	first.ID, event.ID = "chosen by a client", "chosen by a client"
	got = logtest.Decode(first.String() + event.String())
	assert.Equal(t, got.Spans[0].TraceID, got.Records[0].TraceID)
	assert.NotEmpty(t, got.Spans[0].TraceID)
}

func someEvents() string {
	// A client can put a klog header into a query.
	return logtest.Event{Took: time.Second}.String() + logtest.Event{Start: time.Second}.String() +
		logtest.Event{Start: 2 * time.Second, Status: 429, URI: "/api/v1/pods?x= I0407 12:00:00.000000 1 a.go:1] b"}.String()
}

func TestEventsInEveryForm(t *testing.T) {
	log := someEvents()
	want := logtest.Decode(log)
	require.Len(t, want.Spans, 2)
	items := strings.Join(logtest.Lines(log), ",")
	list := `{"kind":"EventList","apiVersion":"audit.k8s.io/v1","metadata":{},"items":[` + items + "]}\n"
	forms := map[string]string{
		"indented": logtest.Indented(log), "a list": list, "an indented list": logtest.Indented(list),
		"an array": "[" + items + "]", "an indented array": logtest.Indented("[" + items + "]"),
		"indented in a ticket": logtest.Prefixed("    ")(logtest.Indented(log)), "indented in CRI": logtest.CRI(97)(logtest.Indented(log)),
		"parsed by a shipper": logtest.EachLine(func(line string, _ time.Time) string { return `{"log":` + line + `}` })(log),
	}
	for name, form := range logtest.Forms() {
		if !slices.Contains([]string{"flattened", "newlines as spaces", "only no-break spaces"}, name) {
			forms[name] = form(log)
		}
	}
	for name, text := range forms {
		for _, run := range []logtest.Run{{}, {Feed: feedInPieces(t, 1, true)}} {
			got := run.Decode(text)
			assert.Equal(t, want.Spans, got.Spans, name)
			assert.EqualValues(t, 3, got.Stats.Events, name)
			assert.LessOrEqual(t, len(got.Records), 4, name) // a prompt is one more
		}
	}
}

func TestOtherIndentedJSONStaysLines(t *testing.T) {
	for _, text := range []string{logtest.Indented(`{"kind":"NodeList","items":[{"a":1},{"b":[]}]}`), "{\n  \"auditID\": \"cut\",\n", strings.Repeat("{\n", 5000)} {
		assert.Equal(t, logtest.Lines(text), logtest.Decode(text).Bodies())
	}
}

func TestEventsAmongTheServersOwnLines(t *testing.T) {
	blocks := logtest.Print(logtest.Crowd(1, 0, time.Second)...)
	head, rest, _ := strings.Cut(blocks, "\n")
	got := logtest.Decode(info + "free text\n" + someEvents() + head + "\n" + logtest.Event{Took: time.Second, User: "b"}.String() + rest)
	assert.Equal(t, "free text", got.Records[0].Body)
	assert.Len(t, got.Items("audit"), 3)
	assert.Equal(t, logtest.Decode(blocks).Spans, got.Items("root", "nested"))
	assert.Equal(t, []string{"kube-apiserver"}, got.Services())
}

func TestLargeEventKeepsItsSpanAndItsSecret(t *testing.T) {
	const payload = "etcdserver: request timed out https://h/api/v1/namespaces/hunter2/pods/hunter2 "
	ofSize := func(size int) string {
		event := logtest.Event{Took: time.Second, Status: 500, Message: "failed to create typed patch object: hunter2", Object: `""`}
		room := size + len("\n") - len(event.String())
		event.Object = `"` + strings.Repeat(payload, room/len(payload)+1)[:room] + `"`
		return event.String()
	}
	largest := ofSize(16 << 20)
	for _, log := range []string{ofSize(1000), largest, logtest.CRI(16 << 10)(largest)} {
		got := logtest.Decode(log)
		assert.Empty(t, got.Warnings, log[:100])
		require.Len(t, got.Spans, 1)
		assert.Len(t, got.Records, 1)
		assert.NotContains(t, fmt.Sprint(got.Output), "hunter2")

		kept := logtest.Run{KeepObjects: true}.Decode(log)
		assert.Contains(t, []int{1000, 16 << 20}, len(strings.Join(kept.Bodies(), "")))
		for i := range kept.Records {
			kept.Records[i].Body = ""
		}
		assert.NotContains(t, fmt.Sprint(kept.Output), "hunter2")
	}

	got := logtest.Decode(ofSize(16<<20+1) + someEvents())
	assert.Len(t, got.Spans, 2)
	assert.Equal(t, []decode.Warning{decode.UnreadableEvent}, got.Warnings)
	assert.NotContains(t, fmt.Sprint(got.Output), "hunter2")
}

func TestUnreadableEventIsAPlainRecord(t *testing.T) {
	good := logtest.Event{Took: time.Second}.String()
	bad := []string{good[:len(good)/2], strings.TrimSpace(strings.Replace(good, `"stageTimestamp":"2026`, `"stageTimestamp":"soon`, 1))}
	got := logtest.Decode(strings.Join(bad, "\n") + "\n" + good)
	assert.Equal(t, bad, got.Bodies()[:2])
	assert.Empty(t, got.Records[0].Attrs)
	assert.Len(t, got.Spans, 1)
	assert.Equal(t, []decode.Warning{decode.UnreadableEvent}, got.Warnings)
}

func TestFirstKeepsItsOwnEvent(t *testing.T) {
	first := decode.First(logtest.Event{ID: "one"}.String()+logtest.Event{ID: "two"}.String(), logtest.Noon)
	require.NotNil(t, first.Event)
	assert.Equal(t, "one", first.Event.ID)
}
