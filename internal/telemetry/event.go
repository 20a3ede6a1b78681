package telemetry

import (
	"iter"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// eventAttrCount is about how many attributes an audit event has, without its latencies.
const eventAttrCount = 12 + roomForSubject

func addEvent(spans ptrace.SpanSlice, e *decode.Entry) {
	event := e.Event
	span := spans.AppendEmpty()
	span.SetTraceID(e.TraceID)
	span.SetSpanID(e.SpanID)
	span.SetName(EventName(event))
	span.SetKind(ptrace.SpanKindServer)
	span.SetStartTimestamp(pcommon.NewTimestampFromTime(event.Received))
	span.SetEndTimestamp(pcommon.NewTimestampFromTime(event.Received.Add(event.Duration())))
	span.Attributes().EnsureCapacity(eventAttrCount + len(event.Latencies))
	putEvent(span.Attributes(), event)
	if event.Failed() {
		span.Status().SetCode(ptrace.StatusCodeError)
		span.Status().SetMessage(EventFailure(event))
	}
}

// EventName is the name of the event's span.
func EventName(event *audit.Event) string {
	return plaintext.Clip(strings.TrimSpace(event.Operation()+" "+event.Target.FullResource()), maxSpanText)
}

// EventFailure is the message in the status of the event's span.
func EventFailure(event *audit.Event) string {
	return plaintext.Clip(event.Failure(), maxSpanText)
}

// SeverityText is that of the entry's record.
func SeverityText(e *decode.Entry) string {
	return severities[e.Severity].text
}

// WithoutEvents returns the entries that are no audit events, which may be the batch itself.
func (b *Batch) WithoutEvents() *Batch {
	if !slices.ContainsFunc(b.entries, func(e decode.Entry) bool { return e.Event != nil }) {
		return b
	}
	others := new(Batch)
	for i := range b.entries {
		if b.entries[i].Event == nil {
			others.Add(&b.entries[i])
		}
	}
	return others
}

// Attributes takes an event's attributes. A pcommon.Map does, and so can a reader that needs no record built.
type Attributes interface {
	PutStr(key, value string)
	PutInt(key string, value int64)
	PutDouble(key string, value float64)
}

// putEvent sets what an event's record and its span both have.
func putEvent(attrs Attributes, event *audit.Event) {
	if event.HasSpan() {
		attrs.PutStr(attr.TraceItem, attr.ItemAudit)
		attrs.PutStr(attr.TraceName, event.Operation())
		putEventText(attrs, attr.TracePhase, event.Phase())
	}
	putEventText(attrs, attr.AuditID, event.ID)
	putEventText(attrs, attr.HTTPRequestMethod, event.Method())
	putEventText(attrs, attr.RequestVerb, event.ServerVerb())
	putEventText(attrs, attr.RequestScope, event.Scope())
	putEventText(attrs, attr.URLPath, event.Path)
	putEventText(attrs, attr.URLQuery, event.Query)
	putEventText(attrs, attr.ClientAddress, event.Client)
	putEventText(attrs, attr.UserAgentOriginal, event.UserAgent)
	putEventText(attrs, attr.UserName, event.User)
	putEventText(attrs, attr.UserImpersonated, event.Impersonated)
	putEventText(attrs, attr.WebhookName, event.FailedWebhook())
	if event.Target.Name == "" {
		putEventText(attrs, attr.ObjectName, event.ObjectName)
	}
	if event.Status != 0 {
		attrs.PutInt(attr.HTTPResponseStatusCode, int64(event.Status))
	}
	if event.Failed() {
		attrs.PutStr(attr.ErrorType, errorType(event.Failure()))
	}
	for key, millis := range Latencies(event) {
		attrs.PutDouble(key, millis)
	}
}

// Latencies yields the attribute of each of the event's latencies, with its value.
func Latencies(event *audit.Event) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for _, l := range event.Latencies {
			if !yield(latencyKey(l.Name), milliseconds(l.Total)) {
				return
			}
		}
	}
}

// putEventText is putText for any Attributes. Blocks and lines keep that one, which needs no call through an interface.
func putEventText(attrs Attributes, key, value string) {
	if value != "" {
		attrs.PutStr(key, plaintext.Clip(value, maxSpanText))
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
	return attr.Latency(plaintext.Clip(name, maxKey))
}

// PutEventRecord sets the attributes of an event's record.
func PutEventRecord(attrs Attributes, event *audit.Event) {
	putEvent(attrs, event)
	putEventText(attrs, attr.AuditStage, event.Stage)
	if event.IsLast() {
		attrs.PutDouble(attr.RequestDurationMS, milliseconds(event.Duration()))
	}
}

func milliseconds(d time.Duration) float64 {
	return float64(d) / float64(time.Millisecond)
}
