package telemetry

import (
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// eventAttrCount is about how many attributes an audit event has, without its latencies.
const eventAttrCount = 12 + roomForSubject

func addEvent(spans ptrace.SpanSlice, e *decode.Entry) {
	event := e.Event
	span := spans.AppendEmpty()
	span.SetTraceID(e.TraceID)
	span.SetSpanID(e.SpanID)
	span.SetName(clip(strings.TrimSpace(event.Operation()+" "+event.Target.FullResource()), maxSpanText))
	span.SetKind(ptrace.SpanKindServer)
	span.SetStartTimestamp(pcommon.NewTimestampFromTime(event.Received))
	span.SetEndTimestamp(pcommon.NewTimestampFromTime(event.Received.Add(event.Duration())))
	span.Attributes().EnsureCapacity(eventAttrCount + len(event.Latencies))
	putEvent(span.Attributes(), event)
	if event.Failed() {
		span.Status().SetCode(ptrace.StatusCodeError)
		span.Status().SetMessage(clip(event.Failure(), maxSpanText))
	}
}

// Attributes takes an event's attributes. A pcommon.Map does, and so can a reader that needs no record built.
type Attributes interface {
	PutStr(key, value string)
	PutInt(key string, value int64)
	PutDouble(key string, value float64)
}

// putEvent sets what an event's record and its span both have.
func putEvent(attrs Attributes, event *audit.Event) {
	put := func(key, value string) {
		if value != "" {
			attrs.PutStr(key, clip(value, maxSpanText))
		}
	}
	if event.HasSpan() {
		attrs.PutStr(attr.TraceItem, attr.ItemAudit)
		attrs.PutStr(attr.TraceName, event.Operation())
		put(attr.TracePhase, event.Phase())
	}
	put(attr.AuditID, event.ID)
	put(attr.HTTPRequestMethod, event.Method())
	put(attr.RequestVerb, event.ServerVerb())
	put(attr.RequestScope, event.Scope())
	put(attr.URLPath, event.Path)
	put(attr.URLQuery, event.Query)
	put(attr.ClientAddress, event.Client)
	put(attr.UserAgentOriginal, event.UserAgent)
	put(attr.UserName, event.User)
	put(attr.WebhookName, event.FailedWebhook())
	if event.Target.Name == "" {
		put(attr.ObjectName, event.ObjectName)
	}
	if event.Status != 0 {
		attrs.PutInt(attr.HTTPResponseStatusCode, int64(event.Status))
	}
	if event.Failed() {
		attrs.PutStr(attr.ErrorType, errorType(event.Failure()))
	}
	for _, l := range event.Latencies {
		attrs.PutDouble(latencyKey(l.Name), milliseconds(l.Total))
	}
}

// latencyKeys saves building the keys of the server's own annotations for each event.
var latencyKeys = func() map[string]string {
	keys := map[string]string{}
	for _, name := range audit.LatencyNames() {
		keys[name] = attr.Latency(name)
	}
	return keys
}()

func latencyKey(name string) string {
	if key, ok := latencyKeys[name]; ok {
		return key
	}
	return attr.Latency(clip(name, maxKey))
}

// PutEventRecord sets the attributes of an event's record.
func PutEventRecord(attrs Attributes, event *audit.Event) {
	putEvent(attrs, event)
	if event.Stage != "" {
		attrs.PutStr(attr.AuditStage, clip(event.Stage, maxSpanText))
	}
	if event.IsLast() {
		attrs.PutDouble(attr.RequestDurationMS, milliseconds(event.Duration()))
	}
}

func milliseconds(d time.Duration) float64 {
	return float64(d) / float64(time.Millisecond)
}
