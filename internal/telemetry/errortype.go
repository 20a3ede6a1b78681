package telemetry

import (
	"strings"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// errorTypes are tried in order: a webhook's error can quote any of the later ones.
var errorTypes = []struct{ text, name string }{
	{"denied the request", attr.ErrorWebhookDenied},
	{"failed calling webhook", attr.ErrorWebhookFailed},
	{"context canceled", attr.ErrorCanceled},
	{"deadline exceeded", attr.ErrorTimeout},
	{"timed out", attr.ErrorTimeout},
	{"imeout", attr.ErrorTimeout},
	{"etcdserver: ", "etcd"},
	{"rpc error: ", "etcd"},
	{"Operation cannot be fulfilled", "conflict"},
	{"already exists", "conflict"},
}

func errorType(failure string) string {
	for _, t := range errorTypes {
		if strings.Contains(failure, t.text) {
			return t.name
		}
	}
	return "_OTHER"
}
