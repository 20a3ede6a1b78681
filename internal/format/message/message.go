// Package message recognises the lines in which kube-apiserver reports on a request or a webhook.
package message

import (
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// Kind says which known line a record is.
type Kind uint8

const (
	// Other is any line not listed here.
	Other Kind = iota
	// Served is the request log's line, written at -v=3 when a request ends.
	Served
	// PostTimeout is written when a handler returns after its request timed out or its client left.
	PostTimeout
	// Aborted names the audit id of a request that timed out.
	Aborted
	// WebhookFailed reports a call that got no usable answer.
	WebhookFailed
	// WebhookRejected reports an answer of no.
	WebhookRejected
	// WebhookMentioned repeats a failure that another line reports.
	WebhookMentioned
)

// Message is what a known line says. Parts that it lacks are zero.
type Message struct {
	Kind Kind

	Method, Verb string
	Path, Query  string
	AuditID      string
	UserAgent    string
	Client       string
	Status       int
	// Elapsed is a served request's latency, or how long a handler outlived its time-out.
	Elapsed time.Duration

	Webhook string
}

// Structured reads a record that has a message and pairs.
func Structured(text string, pairs []klog.Pair) Message {
	get := func(key string) string { return klog.Lookup(pairs, key) }
	var m Message
	switch text {
	case "HTTP":
		m = Message{Kind: Served, Verb: get("verb"), AuditID: get("audit-ID"), UserAgent: get("userAgent"), Client: host(get("srcIP"))}
		m.Method = traceblock.MethodOfVerb(m.Verb)
		m.Path, m.Query = apipath.SplitURI(get("URI"))
		m.Status, _ = strconv.Atoi(get("resp")) // a hijacked connection has none
		m.Elapsed = duration(get("latency"))
	case "Post-timeout activity":
		m = Message{Kind: PostTimeout, Method: get("method"), Path: get("path"), Elapsed: duration(get("timeElapsed"))}
	case "Timeout or abort while handling":
		m = Message{Kind: Aborted, Method: get("method"), AuditID: get("auditID")}
		m.Path, m.Query = apipath.SplitURI(get("URI"))
	default:
		if m = Plain(text); m.Kind == Other {
			m = Plain(get("err"))
		}
		for _, key := range [...]string{"auditID", "audit-ID"} {
			if m.AuditID == "" {
				m.AuditID = get(key)
			}
		}
	}
	return m
}

// Plain reads a record of free text.
func Plain(text string) Message {
	if rest, ok := strings.CutPrefix(text, "post-timeout activity - time-elapsed: "); ok {
		elapsed, rest, _ := strings.Cut(rest, ", ")
		method, rest, _ := strings.Cut(rest, " ")
		if path, _, ok := klog.CutQuoted(rest); ok {
			return Message{Kind: PostTimeout, Method: method, Path: path, Elapsed: duration(elapsed)}
		}
	}
	if rest, ok := strings.CutPrefix(text, "timeout or abort while handling: method="); ok {
		method, rest, _ := strings.Cut(rest, " URI=")
		if uri, rest, ok := klog.CutQuoted(rest); ok {
			m := Message{Kind: Aborted, Method: method}
			m.Path, m.Query = apipath.SplitURI(uri)
			m.AuditID, _, _ = klog.CutQuoted(strings.TrimPrefix(rest, " audit-ID="))
			return m
		}
	}
	if m, ok := oldRequestLog(text); ok {
		return m
	}
	return webhook(text)
}

// oldRequestLog reads "METHOD URI: (LATENCY) STATUS [AGENT IP:PORT]", as printed up to 1.18.
func oldRequestLog(text string) (Message, bool) {
	method, rest, _ := strings.Cut(text[:min(len(text), len("OPTIONS /"))], " ")
	if !strings.HasPrefix(rest, "/") || strings.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return Message{}, false
	}
	uri, rest, _ := strings.Cut(text[len(method)+1:], ": (")
	latency, rest, ok := strings.Cut(rest, ") ")
	if !ok || duration(latency) == 0 {
		return Message{}, false
	}
	m := Message{Kind: Served, Method: method, Elapsed: duration(latency)}
	m.Path, m.Query = apipath.SplitURI(uri)
	m.Status, _ = strconv.Atoi(rest[:min(len(rest), len("200"))]) // "hijacked" stands here for a stream
	rest, closed := strings.CutSuffix(strings.TrimSpace(rest), "]")
	lastLine := rest[strings.LastIndexByte(rest, '\n')+1:] // an error's stack comes before
	if _, client, ok := strings.Cut(lastLine, " ["); ok && closed {
		if space := strings.LastIndexByte(client, ' '); space >= 0 {
			m.UserAgent, m.Client = client[:space], host(client[space+1:])
		}
	}
	return m, true
}

func webhook(text string) Message {
	for _, policy := range [...]string{"Failed calling webhook, failing open ", "Failed calling webhook, failing closed "} {
		if rest, ok := strings.CutPrefix(text, policy); ok {
			name, _, _ := strings.Cut(rest, ":")
			return Message{Kind: WebhookFailed, Webhook: name}
		}
	}
	if rest, ok := strings.CutPrefix(text, "rejected by webhook "); ok {
		name, _, _ := klog.CutQuoted(rest)
		return Message{Kind: WebhookRejected, Webhook: name}
	}
	if _, rest, ok := strings.Cut(text, `failed calling webhook "`); ok {
		name, _, _ := strings.Cut(rest, `"`)
		return Message{Kind: WebhookMentioned, Webhook: name}
	}
	return Message{}
}

func host(address string) string {
	if h, _, err := net.SplitHostPort(address); err == nil {
		return h
	}
	return address
}

func duration(s string) time.Duration {
	d, _ := time.ParseDuration(s) // zero stands for unknown
	return d
}
