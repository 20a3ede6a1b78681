package fromotlp

import (
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// etcdFaults are the errors of etcd's api/v3rpc/rpctypes that say it could not do its work.
// Others, such as a compacted revision, are answers in good order.
var etcdFaults = []string{
	"etcdserver: request timed out", "etcdserver: leader changed", "etcdserver: no leader", "etcdserver: too many requests",
	"etcdserver: mvcc: database space exceeded", "etcdserver: no space", "etcdserver: server stopped", "etcdserver: corrupt cluster",
}

// readSign goes by a record's text, not its severity: in the JSON format a warning is an info line.
func (r *reader) readSign(record plog.LogRecord) {
	attrs, body := record.Attributes(), record.Body().Str()
	sign := incident.Sign{Name: text(attrs, attr.WebhookName)}
	switch {
	case sign.Name != "":
		readWebhook(&sign, text(attrs, attr.ErrorType), body)
	case strings.Contains(body, "etcdserver: ") && containsAny(body, etcdFaults...):
		sign.Kind = incident.EtcdError
	case text(attrs, "logger") == "etcd-client" && strings.Contains(body, "code = DeadlineExceeded"):
		sign.Kind = incident.EtcdCallExpired
	}
	if sign.Kind != 0 {
		sign.Fact = factOf(record)
		r.Signs = append(r.Signs, new(sign))
	}
}

func readWebhook(sign *incident.Sign, errorType, body string) {
	const longestError = 200
	innermost := body[strings.LastIndex(body, ": ")+1:]
	innermost, _, _ = strings.Cut(innermost, `"`)
	sign.Error = plaintext.Shorten(strings.TrimSpace(innermost), longestError)
	switch {
	case strings.Contains(body, "failed to call webhook: context "):
		// The request was over before the call was sent, so the webhook had no part in it.
	case errorType == attr.ErrorWebhookDenied:
		sign.Kind = incident.WebhookRejected
	case errorType == attr.ErrorWebhookFailed:
		sign.Kind = incident.WebhookFailed
	default:
		sign.Kind = incident.WebhookBlamed
	}
	sign.Hung = sign.Kind != incident.WebhookRejected && containsAny(sign.Error, "deadline exceeded", "canceled", "imeout")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
