package message

import (
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

func read(body string) (m Message) {
	if text, pairs, ok := klog.AppendPairs(nil, body); ok {
		m.ReadStructured(text, pairs)
	} else {
		m.ReadPlain(body)
	}
	return m
}

var known = map[string]Message{
	`"HTTP" verb="LIST" URI="/a%20b?x=1" latency="2s" userAgent="u" audit-ID="i" srcIP="[::1]:4" resp=504`: {
		Kind: Served, Method: "GET", Verb: "LIST", Path: "/a b", Query: "x=1", AuditID: "i", UserAgent: "u", Client: "::1", Status: 504, Elapsed: 2 * time.Second,
	},
	`GET /a?t=1: (1ms) 429 [kubelet/v1 (linux) 10.0.0.1:4]`: {
		Kind: Served, Method: "GET", Path: "/a", Query: "t=1", UserAgent: "kubelet/v1 (linux)", Client: "10.0.0.1", Status: 429, Elapsed: time.Millisecond,
	},
	`post-timeout activity - time-elapsed: 2ms, PUT "/a" result:`:                 {Kind: PostTimeout, Method: "PUT", Path: "/a", Elapsed: 2 * time.Millisecond},
	`"Post-timeout activity" timeElapsed="2ms" method="PUT" path="/a"`:            {Kind: PostTimeout, Method: "PUT", Path: "/a", Elapsed: 2 * time.Millisecond},
	`timeout or abort while handling: method=GET URI="/a?t=5s" audit-ID="i"`:      {Kind: Aborted, Method: "GET", Path: "/a", Query: "t=5s", AuditID: "i"},
	`"Timeout or abort while handling" method="GET" URI="/a" auditID="i"`:         {Kind: Aborted, Method: "GET", Path: "/a", AuditID: "i"},
	`Failed calling webhook, failing open a.b: failed calling webhook "a.b": EOF`: {Kind: WebhookFailed, Webhook: "a.b"},
	`"Unhandled Error" err="failed calling webhook \"a.b\": EOF"`:                 {Kind: WebhookMentioned, Webhook: "a.b"},
	`rejected by webhook "a.b": &errors.StatusError{}`:                            {Kind: WebhookRejected, Webhook: "a.b"},
	`FinishRequest: post-timeout activity - time-elapsed: 8µs, panicked: false`:   {},
}

func TestKnownLines(t *testing.T) {
	for body, want := range known {
		assert.Equal(t, want, read(body), body)
	}
}

func FuzzRead(f *testing.F) {
	for body := range known {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		m := read(body)
		for _, text := range []string{m.Method, m.Path, m.Query, m.AuditID, m.UserAgent, m.Client, m.Webhook} {
			require.True(t, utf8.ValidString(text) || !utf8.ValidString(body))
		}
	})
}

func BenchmarkPlain(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		new(Message).ReadPlain("apiserver was unable to write a JSON response: http: Handler timeout")
	}
}
