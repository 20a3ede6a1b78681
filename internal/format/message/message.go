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

// ReadStructured fills in an empty Message from a record that has a message and pairs.
// A Message is large, and most records leave it empty, so none is returned by value.
func (m *Message) ReadStructured(text string, pairs []klog.Pair) {
	get := func(key string) string { return klog.Lookup(pairs, key) }
	switch text {
	case "HTTP":
		*m = Message{Kind: Served, Verb: get("verb"), AuditID: get("audit-ID"), UserAgent: get("userAgent"), Client: host(get("srcIP"))}
		m.Method = traceblock.MethodOfVerb(m.Verb)
		m.Path, m.Query = apipath.SplitURI(get("URI"))
		m.Status, _ = strconv.Atoi(get("resp")) // a hijacked connection has none
		m.Elapsed = duration(get("latency"))
	case "Post-timeout activity":
		*m = Message{Kind: PostTimeout, Method: get("method"), Path: get("path"), Elapsed: duration(get("timeElapsed"))}
	case "Timeout or abort while handling":
		*m = Message{Kind: Aborted, Method: get("method"), AuditID: get("auditID")}
		m.Path, m.Query = apipath.SplitURI(get("URI"))
	default:
		m.ReadPlain(text)
		if m.Kind == Other {
			m.ReadPlain(get("err"))
		}
		for _, key := range [...]string{"auditID", "audit-ID"} {
			if m.AuditID == "" {
				m.AuditID = get(key)
			}
		}
	}
}

// ReadPlain fills in an empty Message from a record of free text.
func (m *Message) ReadPlain(text string) {
	if rest, ok := strings.CutPrefix(text, "post-timeout activity - time-elapsed: "); ok {
		elapsed, rest, _ := strings.Cut(rest, ", ")
		method, rest, _ := strings.Cut(rest, " ")
		if path, _, ok := klog.CutQuoted(rest); ok {
			*m = Message{Kind: PostTimeout, Method: method, Path: path, Elapsed: duration(elapsed)}
			return
		}
	}
	if rest, ok := strings.CutPrefix(text, "timeout or abort while handling: method="); ok {
		method, rest, _ := strings.Cut(rest, " URI=")
		if uri, rest, ok := klog.CutQuoted(rest); ok {
			m.Kind, m.Method = Aborted, method
			m.Path, m.Query = apipath.SplitURI(uri)
			m.AuditID, _, _ = klog.CutQuoted(strings.TrimPrefix(rest, " audit-ID="))
			return
		}
	}
	if !m.readOldRequestLog(text) {
		m.Kind, m.Webhook = webhook(text)
	}
}

// readOldRequestLog reads "METHOD URI: (LATENCY) STATUS [AGENT IP:PORT]", as printed up to 1.18, and reports whether text is that.
func (m *Message) readOldRequestLog(text string) bool {
	method := leadingCapitals(text)
	if len(method) > len("OPTIONS") || !strings.HasPrefix(text[len(method):], " /") {
		return false
	}
	uri, rest, _ := strings.Cut(text[len(method)+1:], ": (")
	latency, rest, ok := strings.Cut(rest, ") ")
	if !ok || duration(latency) == 0 {
		return false
	}
	m.Kind, m.Method, m.Elapsed = Served, method, duration(latency)
	m.Path, m.Query = apipath.SplitURI(uri)
	m.Status, _ = strconv.Atoi(rest[:min(len(rest), len("200"))]) // "hijacked" stands here for a stream
	rest, closed := strings.CutSuffix(strings.TrimSpace(rest), "]")
	lastLine := rest[strings.LastIndexByte(rest, '\n')+1:] // an error's stack comes before
	if _, client, ok := strings.Cut(lastLine, " ["); ok && closed {
		if space := strings.LastIndexByte(client, ' '); space >= 0 {
			m.UserAgent, m.Client = client[:space], host(client[space+1:])
		}
	}
	return true
}

func leadingCapitals(text string) string {
	n := 0
	for n < len(text) && text[n] >= 'A' && text[n] <= 'Z' {
		n++
	}
	return text[:n]
}

func webhook(text string) (kind Kind, name string) {
	if rest, ok := strings.CutPrefix(text, "Failed calling webhook, failing "); ok {
		policy, rest, found := strings.Cut(rest, " ")
		if found && (policy == "open" || policy == "closed") {
			name, _, _ = strings.Cut(rest, ":")
			return WebhookFailed, name
		}
	}
	if rest, ok := strings.CutPrefix(text, "rejected by webhook "); ok {
		name, _, _ = klog.CutQuoted(rest)
		return WebhookRejected, name
	}
	if strings.IndexByte(text, '"') < 0 { // as in most lines, and found faster than the phrase
		return Other, ""
	}
	if _, rest, ok := strings.Cut(text, `failed calling webhook "`); ok {
		name, _, _ = strings.Cut(rest, `"`)
		return WebhookMentioned, name
	}
	return Other, ""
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
