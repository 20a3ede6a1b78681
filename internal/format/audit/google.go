package audit

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// googleService marks the entries of Cloud Audit Logs that GKE makes of its audit events.
const googleService = "k8s.io"

// statusByRPCCode follows the HTTP mapping in google/rpc/code.proto.
var statusByRPCCode = [...]int{200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401}

// HTTPStatus returns the status that an entry's gRPC code stands for. Any other code is one already.
func HTTPStatus(code int) int {
	if code < 0 || code >= len(statusByRPCCode) {
		return code
	}
	return statusByRPCCode[code]
}

// readGoogle reads a LogEntry. That has one time, so only the annotation can give a slow request's length.
func (e *Event) readGoogle(entry gjson.Result) {
	payload := entry.Get("protoPayload")
	e.ID = entry.Get("operation.id").Str
	if e.ID == "" {
		e.ID = entry.Get("insertId").Str
	}
	e.Stage = "ResponseComplete"
	if entry.Get("operation.first").Bool() && !entry.Get("operation.last").Bool() {
		e.Stage = "ResponseStarted"
	}
	method := payload.Get("methodName").Str
	e.Verb = method[strings.LastIndexByte(method, '.')+1:]
	e.Path = googlePath(payload.Get("resourceName").Str)
	e.User = payload.Get("authenticationInfo.principalEmail").Str
	e.UserAgent = payload.Get("requestMetadata.callerSuppliedUserAgent").Str
	e.Client = payload.Get("requestMetadata.callerIp").Str

	e.Status, e.Message = http.StatusInternalServerError, payload.Get("status.message").Str
	if code := payload.Get("status.code").Uint(); code < uint64(len(statusByRPCCode)) {
		e.Status = statusByRPCCode[code]
	}
	e.readAnnotations(&scanner{text: entry.Get("labels").Raw})
	e.At = timeOf(entry.Get("timestamp").Str)
	e.Received = e.At
	for _, l := range e.Latencies {
		if l.Name == "total" && l.Total > 0 && l.Total.Seconds() < float64(e.At.Unix()) {
			e.Received = e.At.Add(-l.Total)
		}
	}
}

// googlePath reads "GROUP/VERSION/…", in which the core group is "core", or a path that names no resource.
func googlePath(name string) string {
	group, rest, _ := strings.Cut(name, "/")
	switch {
	case group == "core":
		return "/api/" + rest
	case strings.HasPrefix(rest, "v") && strings.Contains(rest, "/"):
		return "/apis/" + name
	default:
		return "/" + name
	}
}
