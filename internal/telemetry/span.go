package telemetry

import (
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

var itemNames = [...]string{traceblock.Root: attr.ItemRoot, traceblock.Nested: attr.ItemNested, traceblock.Step: attr.ItemStep}

const (
	// maxSpanText is where Tempo would cut a value.
	maxSpanText = 2048
	// roomForSubject saves the processor from growing the attributes again.
	roomForSubject = 9
)

func addBlock(spans ptrace.SpanSlice, e *decode.Entry, steps Steps) {
	items := e.Block.Items
	at := func(offset time.Duration) pcommon.Timestamp { return pcommon.NewTimestampFromTime(e.Start.Add(offset)) }
	var scratch [16]ptrace.Span
	built := scratch[:0]
	for i := range items {
		it := &items[i]
		if steps == StepEvents && it.Kind == traceblock.Step && it.Parent != traceblock.NoParent {
			event := built[it.Parent].Events().AppendEmpty()
			event.SetName(plaintext.Clip(it.Name, maxSpanText))
			event.SetTimestamp(at(it.To))
			putItem(event.Attributes(), e, i)
			event.Attributes().PutInt(attr.TraceDurationMS, (it.To - it.From).Milliseconds())
			built = append(built, ptrace.Span{})
			continue
		}

		span := spans.AppendEmpty()
		built = append(built, span)
		span.SetTraceID(e.TraceID)
		span.SetSpanID(e.ItemID(i))
		if it.Parent != traceblock.NoParent {
			span.SetParentSpanID(built[it.Parent].SpanID())
		}
		span.SetName(plaintext.Clip(spanName(it), maxSpanText))
		span.SetKind(spanKind(it))
		span.SetStartTimestamp(at(it.From))
		span.SetEndTimestamp(at(it.To))
		span.Attributes().EnsureCapacity(itemAttrCount(it))
		putItem(span.Attributes(), e, i)
		if it.Failure != "" {
			span.Status().SetCode(ptrace.StatusCodeError)
			span.Status().SetMessage(plaintext.Clip(it.Failure, maxSpanText))
		}
	}
}

func addTimeout(spans ptrace.SpanSlice, e *decode.Entry) {
	const name = "timed out"
	req := e.TimedOut
	span := spans.AppendEmpty()
	span.SetTraceID(req.TraceID)
	span.SetSpanID(req.TimeoutID)
	span.SetParentSpanID(req.RootID)
	span.SetName(name)
	span.SetKind(ptrace.SpanKindInternal)
	span.SetStartTimestamp(pcommon.NewTimestampFromTime(req.End))
	span.SetEndTimestamp(span.StartTimestamp())
	span.Status().SetCode(ptrace.StatusCodeError)
	span.Status().SetMessage("the request timed out, or its client gave up")

	attrs := span.Attributes()
	attrs.PutStr(attr.TraceItem, attr.ItemTimeout)
	attrs.PutStr(attr.TraceName, name)
	attrs.PutStr(attr.ErrorType, attr.ErrorTimeout)
	putText(attrs, attr.HTTPRequestMethod, e.Message.Method)
	putText(attrs, attr.URLPath, req.Path)
	putText(attrs, attr.AuditID, req.AuditID)
}

func spanName(it *traceblock.Item) string {
	if it.Kind == traceblock.Root {
		if target, ok := apipath.ParseURL(it.Path()); ok {
			return it.Operation() + " " + target.FullResource()
		}
	}
	return it.Operation()
}

func spanKind(it *traceblock.Item) ptrace.SpanKind {
	switch {
	case it.IsRequest():
		return ptrace.SpanKindServer
	case it.IsEtcdCall() || it.IsWebhookCall():
		return ptrace.SpanKindClient
	default:
		return ptrace.SpanKindInternal
	}
}

// itemAttrCount is about how many attributes the item will have, the processor's included.
// Attributes are most of what is allocated, so neither growing nor spare room is cheap.
func itemAttrCount(it *traceblock.Item) int {
	n := 3
	for i := range it.Fields {
		if it.Fields[i].Value != "" {
			n++
		}
	}
	if it.Failure != "" {
		n++
	}
	switch it.Kind {
	case traceblock.Root:
		return n + 1 + roomForSubject
	case traceblock.Nested:
		return n + roomForSubject - 2 // a storage key gives no client or version
	default:
		return n
	}
}

// putItem sets the attributes of the block's item at index i.
func putItem(attrs pcommon.Map, e *decode.Entry, i int) {
	it := &e.Block.Items[i]
	attrs.PutStr(attr.TraceItem, itemNames[it.Kind])
	attrs.PutStr(attr.TraceName, plaintext.Clip(it.Name, maxSpanText))
	if it.Parent == traceblock.NoParent {
		attrs.PutInt(attr.TraceNumber, e.Block.Number)
	}
	if e.Incomplete {
		attrs.PutBool(attr.TraceIncomplete, true)
	}
	putText(attrs, attr.TracePhase, e.Block.Phase(i))
	if it.Failure != "" {
		attrs.PutStr(attr.ErrorType, errorType(it.Failure))
	}

	var path, key string
	if it.Kind != traceblock.Step {
		path, key = it.Path(), it.StorageKey()
		putText(attrs, attr.HTTPRequestMethod, it.Method())
		putText(attrs, attr.URLPath, path)
		putText(attrs, attr.StorageKey, key)
		if it.IsEtcdCall() {
			attrs.PutStr(attr.DBSystemName, "etcd")
		}
	}
	for _, f := range it.Fields {
		switch {
		case f.Value == "", f.Value == "<nil>", f.Key == "url" && path != "", f.Key == "key" && key != "":
		case f.Key == "audit-id":
			putText(attrs, attr.AuditID, f.Value)
		case f.Key == "webhook":
			putText(attrs, attr.WebhookName, f.Value)
		case path == "" || !putRequestField(attrs, f):
			putField(attrs, f)
		}
	}
}

// putRequestField sets the fields of a request that have a conventional name, and reports whether f is one.
func putRequestField(attrs pcommon.Map, f traceblock.Field) bool {
	switch f.Key {
	case "verb":
		putText(attrs, attr.RequestVerb, f.Value)
	case "scope":
		putText(attrs, attr.RequestScope, f.Value)
	case "client":
		putText(attrs, attr.ClientAddress, f.Value)
	case "user-agent":
		putText(attrs, attr.UserAgentOriginal, f.Value)
	case "protocol":
		version := strings.TrimPrefix(f.Value, "HTTP/")
		if version == "2.0" {
			version = "2" // as the semantic conventions spell it
		}
		putText(attrs, attr.NetworkProtocolVersion, version)
	case "method":
	default:
		return false
	}
	return true
}

// putField keeps a field under its own key, with the type that native tracing gives it.
func putField(attrs pcommon.Map, f traceblock.Field) {
	value, exists := attrs.GetOrPutEmpty(plaintext.Clip(f.Key, maxKey))
	if exists {
		return
	}
	switch f.Key {
	case "len", "count", "size", "limit", "object-count", "event-count":
		if n, err := strconv.ParseInt(f.Value, 10, 64); err == nil {
			value.SetInt(n)
			return
		}
	case "firstWrite":
		value.SetBool(f.Value == "true")
		return
	}
	value.SetStr(plaintext.Clip(f.Value, maxSpanText))
}
