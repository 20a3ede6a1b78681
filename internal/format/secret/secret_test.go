package secret_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/secret"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func outOfEvent(t *testing.T, text string) (string, audit.Event) {
	t.Helper()
	event, ok := audit.Parse(text)
	require.True(t, ok, text)
	clean := secret.OutOfEvent(text, &event)
	event, ok = audit.Parse(clean)
	require.True(t, ok, clean)
	return clean, event
}

func TestMembersGoAndAllElseStays(t *testing.T) {
	const rest = `"auditID":"a","requestReceivedTimestamp":"2026-04-07T12:00:00Z","stageTimestamp":"2026-04-07T12:00:00Z"`
	for text, want := range map[string]string{
		`{"requestObject":{"a":"}"},REST}`:                                   `{REST}`,
		`{REST,"requestObject":1,"responseObject":[{}]}`:                     `{REST}`,
		`{REST, "responseObject" : "x" , "cluster": "c"}`:                    `{REST, "cluster": "c"}`,
		`{REST,"annotations":{"patch.webhook.admission.k8s.io/round_0":""}}`: `{REST,"annotations":{}}`,
		`{REST,"userAgent":"\"requestObject\":","other":"requestObject"}`:    `{REST,"userAgent":"\"requestObject\":","other":"requestObject"}`,
		`{REST,"requestURI":"/exec?command=a b\"c\u0026tty=1&command=d"}`:    `{REST,"requestURI":"/exec?command=…\u0026tty=1&command=…"}`,
		`{REST,"requestURI":"/pods?subcommand=a"}`:                           `{REST,"requestURI":"/pods?subcommand=a"}`,
	} {
		got, _ := outOfEvent(t, strings.Replace(text, "REST", rest, 1))
		assert.Equal(t, strings.Replace(want, "REST", rest, 1), got)
	}
}

func TestGooglesEntry(t *testing.T) {
	got, event := outOfEvent(t, `{"insertId":"a","labels":{"command.gke.io/command":"x","b":"c"},"protoPayload":{"methodName":"create",`+
		`"request":{"x":1},"requestMetadata":{},"response":{"x":1},"status":{"code":3,"message":"bad: x"}},"timestamp":"2026-04-07T12:00:00Z"}`)
	assert.JSONEq(t, `{"insertId":"a","labels":{"b":"c"},"protoPayload":{"methodName":"create","requestMetadata":{},`+
		`"status":{"status":"Failure","code":3,"message":"bad: …"}},"timestamp":"2026-04-07T12:00:00Z"}`, got)
	assert.Equal(t, 400, event.Status)
}

func TestWhatIsLeftOfAStatus(t *testing.T) {
	const call = `Internal error occurred: failed calling webhook "w": failed to call webhook: `
	for _, c := range []struct {
		verb          string
		status        int
		message, want string
	}{
		{"update", 500, call + `Post "https://w:443/?timeout=5s": x509: certificate has expired`, ""},
		{"update", 500, call + "the server is currently unable to handle the request", ""},
		{"update", 500, "etcdserver: mvcc: database space exceeded", ""},
		{"update", 500, "Internal error occurred: resource quota evaluation timed out", ""},
		{"update", 403, `leases "l" is forbidden: User "u" cannot update resource "leases"`, ""},
		{"get", 500, `unable to transform key "/registry/secrets/a/s": no matching prefix found`, ""},
		{"update", 500, call + "password", call + "…"},
		{"update", 500, call + `an error on the server ("password") has prevented it`, call + "an error on the server …"},
		{"update", 403, `admission webhook "w" denied the request: password`, `admission webhook "w" denied the request: …`},
		{"update", 422, `Secret "s" is invalid: type: Invalid value: password`, `Secret "s" is invalid: …`},
		{"update", 400, `Secret in version "v1" cannot be handled as a Secret: password`, "Secret in version …"},
		{"patch", 500, "a kind of error that no list has: password", "a kind of error that no list has: …"},
	} {
		text := logtest.Event{Verb: c.verb, Status: c.status, Message: c.message}.String()
		clean, event := outOfEvent(t, text)
		if c.want == "" {
			assert.Equal(t, text, clean)
			continue
		}
		assert.Equal(t, c.want, event.Message)
		assert.Equal(t, c.status, event.Status)
	}
}

func TestWhatIsLeftOfALine(t *testing.T) {
	const denied = `admission webhook "w" denied the request: `
	const quoted = `admission webhook \"w\" denied the request: `
	for text, want := range map[string]string{
		denied + "disks on node node-2 are syncing, please retry later.": "",
		`"Synced" requestObjects=3 map: done`:                            "",
		denied + "spec.replicas must not be 12345 in\nproduction":        denied + "spec.replicas must not be …",
		`"Failed" err="` + quoted + `got \"x\"" key="k"`:                 `"Failed" err="` + quoted + `got …" key="k"`,
		`{"msg":"map: map[a:b] has no key","v":0}`:                       `{"msg":"map: …","v":0}`,
		`Get "https://n:10250/exec/a/p/c?command=ls&input=1": EOF`:       `Get "https://n:10250/exec/a/p/c?command=…&input=1": EOF`,
		`POST /exec?command=ls: (1s) 101`:                                `POST /exec?command=…: (1s) 101`,
		`sink: auditID=a requestObject.data.key=x verb=create`:           `sink: auditID=a…`,
		`{"event":"{\"auditID\":\"a\",\"requestObject\":{\"k\":1}}"}`:    `{"event":"{\"auditID\":\"a\",…`,
		`cret"}},"requestReceivedTimestamp":"t"}`:                        `…"requestReceivedTimestamp":"t"}`,

		"Trace[1]: ---\"a\" err:" + denied + "x:\n{} 1ms (12:00:00.000)\ny 5ms (12:00:00.005)]\nTrace[1]: [5ms] [5ms] END": "Trace[1]: ---\"a\" err:" +
			denied + "… 5ms (12:00:00.005)]\nTrace[1]: [5ms] [5ms] END",
	} {
		got, _ := secret.OutOfText(text)
		if want == "" {
			want = text
		}
		assert.Equal(t, want, got)
		assert.False(t, secret.IsIn(got), got)
	}
}

func FuzzSecrets(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 10 {
		f.Add(logtest.PlantedEvent(random, 0))
		f.Add(logtest.PlantedLines(random, 0))
	}
	f.Fuzz(func(t *testing.T, text string) {
		secret.OutOfText(text)
		secret.OutOfCutEvent(text)
		if event, ok := audit.Parse(text); ok {
			clean := secret.OutOfEvent(text, &event)
			assert.Positive(t, audit.ValueLen(clean), "still JSON: %s", clean)
		}
	})
}

func BenchmarkOutOfText(b *testing.B) {
	b.Run("klog", func(b *testing.B) { cleanEach(b, logtest.WholeRecords(logtest.PlainCorpus(b))) })
	b.Run("audit", func(b *testing.B) { cleanEach(b, logtest.Lines(logtest.Read(b, "bench/audit.log.gz"))) })
}

func cleanEach(b *testing.B, records []string) {
	b.Helper()
	b.SetBytes(int64(len(strings.Join(records, ""))))
	b.ReportAllocs()
	for b.Loop() {
		for _, record := range records {
			secret.OutOfText(record)
		}
	}
}
