package witness

import (
	"cmp"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// maxUserAgent bounds, in bytes, what tells one client from another. Any client can send far more.
const maxUserAgent = 512

// tags are the attributes that are asked of every request, read in one pass.
// Their text can be a slice of a whole read buffer, so whatever is kept of it must be copied.
type tags struct {
	method, verb, path, query              string
	user, impersonated, userAgent, address string
	webhook, phase, errorType              string
	status                                 int
	latency                                time.Duration

	file, object string
	line, part   int

	isEvent, isServed, isFailed, isEscaped, hasAuditID, hasSpan, isAnnotated bool

	// event is set for one from a saved log, of which no record or span is built.
	event *audit.Event
}

func tagsOf(attrs pcommon.Map) (t tags) {
	for key, value := range attrs.All() {
		t.read(key, value)
	}
	return t
}

func (t *tags) read(key string, value pcommon.Value) {
	switch value.Type() {
	case pcommon.ValueTypeStr:
		t.PutStr(key, value.Str())
	case pcommon.ValueTypeInt:
		t.PutInt(key, value.Int())
	case pcommon.ValueTypeDouble:
		t.PutDouble(key, value.Double())
	default:
	}
}

// PutStr implements telemetry.Attributes.
func (t *tags) PutStr(key, value string) {
	switch key {
	case attr.HTTPRequestMethod:
		t.method = value
	case attr.RequestVerb:
		t.verb = value
	case attr.URLPath:
		t.path = value
	case attr.URLQuery:
		t.query = value
	case attr.UserName:
		t.user = value
	case attr.UserImpersonated:
		t.impersonated = value
	case attr.UserAgentOriginal:
		t.userAgent = value
	case attr.ClientAddress:
		t.address = value
	case attr.WebhookName:
		t.webhook = value
	case attr.TracePhase:
		t.phase = value
	case attr.ErrorType:
		t.errorType, t.isFailed = value, true
	case attr.ObjectName:
		t.object = value
	case attr.LogFileName:
		t.file = value
	case attr.AuditStage:
		t.isEvent = true
	case attr.AuditID:
		t.hasAuditID = true
	case attr.TraceItem:
		t.hasSpan = true
	}
}

// PutInt implements telemetry.Attributes.
func (t *tags) PutInt(key string, value int64) {
	switch key {
	case attr.HTTPResponseStatusCode:
		t.status = int(value)
	case attr.LogPart:
		t.part = int(value)
	}
}

// PutDouble implements telemetry.Attributes.
func (t *tags) PutDouble(key string, value float64) {
	switch key {
	case attr.RequestDurationMS:
		t.latency, t.isServed = time.Duration(value*float64(time.Millisecond)), true
	case totalLatency:
		t.isAnnotated = true
	}
}

func (t *tags) target() apipath.Target {
	if t.event != nil && t.event.Path == t.path { // a very long path is cut in the tags
		return t.event.Target
	}
	target, _ := apipath.ParseURL(t.path)
	return target
}

// describe fills in what the tags say of a request, whose text is then theirs until it is detached.
// It reports false for a stream, for which no one waits.
func (r *reader) describe(request *evidence.Request, t *tags) bool {
	request.Method, request.Status = t.method, t.status
	request.User, request.UserAgent, request.Address = cmp.Or(t.impersonated, t.user), plaintext.Clip(t.userAgent, maxUserAgent), t.address
	request.Target = t.target()
	program, version, _ := strings.Cut(t.userAgent, "/")
	// The server's own requests show its version, and a kubelet is never newer. In k3s and its like, only their users tell them.
	if program == "kubelet" || program == decode.APIServer || t.user == evidence.LoopbackUser || strings.HasPrefix(t.user, "system:node:") {
		r.Minor = max(r.Minor, minorOf(version))
	}
	if request.Target.CanBeLock() {
		request.Share = evidence.ShareOf(t.userAgent, minorOf(version))
	}
	return !apipath.IsStream(request.Target, t.verb, t.query)
}

// detach gives a request that is kept its own copy of the text that describe lent it.
func detach(request *evidence.Request) {
	target := &request.Target
	copyTogether(&request.Name, &request.Failure, &request.Method, &request.User, &request.UserAgent, &request.Address,
		&target.Group, &target.Version, &target.Resource, &target.Subresource, &target.Namespace, &target.Name)
}

// copyTogether replaces each string with a copy, all in one allocation.
func copyTogether(texts ...*string) {
	size := 0
	for _, text := range texts {
		size += len(*text)
	}
	var all strings.Builder
	all.Grow(size)
	for _, text := range texts {
		start := all.Len()
		all.WriteString(*text)
		*text = all.String()[start:]
	}
}
