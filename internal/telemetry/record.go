package telemetry

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/message"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

var severities = [...]struct {
	number plog.SeverityNumber
	text   string
}{
	klog.Debug:   {plog.SeverityNumberDebug, "DEBUG"},
	klog.Info:    {plog.SeverityNumberInfo, "INFO"},
	klog.Warning: {plog.SeverityNumberWarn, "WARN"},
	klog.Error:   {plog.SeverityNumberError, "ERROR"},
	klog.Fatal:   {plog.SeverityNumberFatal, "FATAL"},
}

func fillText(record plog.LogRecord, e *decode.Entry) {
	if !e.Time.IsZero() {
		record.SetTimestamp(pcommon.NewTimestampFromTime(e.Time))
	}
	record.Body().SetStr(e.Body)
}

func fillLine(record plog.LogRecord, e *decode.Entry, fileName string) {
	fillText(record, e)
	putText(record.Attributes(), attr.LogFileName, fileName)
}

func fillFields(record plog.LogRecord, e *decode.Entry) {
	fillText(record, e)
	if e.Severity != 0 {
		record.SetSeverityNumber(severities[e.Severity].number)
		record.SetSeverityText(severities[e.Severity].text)
	}
	if e.TraceID != [16]byte{} {
		record.SetTraceID(e.TraceID)
		record.SetSpanID(e.SpanID)
	}
}

// FillRecord writes the entry into a record, which may already have attributes.
func FillRecord(record plog.LogRecord, e *decode.Entry, fileName string) {
	fillFields(record, e)
	attrs := record.Attributes()
	attrs.EnsureCapacity(attrs.Len() + recordAttrCount(e))
	if e.File != "" {
		attrs.PutStr(attr.CodeFilePath, e.File)
		attrs.PutInt(attr.CodeLineNumber, int64(e.Line))
	}
	if e.PID != 0 {
		attrs.PutInt(attr.ProcessPID, int64(e.PID))
	}
	putText(attrs, attr.LogFileName, fileName)
	putText(attrs, attr.LogPrefix, e.Prefix)
	if e.Part > 0 {
		attrs.PutInt(attr.LogPart, int64(e.Part))
	}
	switch {
	case e.Block != nil && e.Block.Root() != nil:
		putItem(attrs, e, 0)
		attrs.PutInt(attr.TraceDurationMS, e.Block.Root().To.Milliseconds())
		trimToBudget(attrs)
	case e.Event != nil:
		PutEventRecord(attrs, e.Event)
	case e.Incomplete:
		attrs.PutBool(attr.TraceIncomplete, true)
	default:
		putMessage(attrs, &e.Message)
	}
	putPairs(attrs, e.Pairs)
}

func recordAttrCount(e *decode.Entry) int {
	const header, message = 4, 7
	switch {
	case e.Block != nil:
		return header + 1 + itemAttrCount(&e.Block.Items[0])
	case e.Event != nil:
		return header + eventAttrCount + len(e.Event.Latencies)
	case e.Message.Path != "":
		return header + len(e.Pairs) + message + roomForSubject
	default:
		return header + len(e.Pairs)
	}
}

func putMessage(attrs pcommon.Map, m *message.Message) {
	if m.Kind == message.Other && m.AuditID == "" {
		return
	}
	putText(attrs, attr.HTTPRequestMethod, m.Method)
	putText(attrs, attr.RequestVerb, m.Verb)
	putText(attrs, attr.URLPath, m.Path)
	putText(attrs, attr.URLQuery, m.Query)
	putText(attrs, attr.AuditID, m.AuditID)
	putText(attrs, attr.UserAgentOriginal, m.UserAgent)
	putText(attrs, attr.ClientAddress, m.Client)
	putText(attrs, attr.WebhookName, m.Webhook)
	switch m.Kind {
	case message.Served:
		if m.Status != 0 {
			attrs.PutInt(attr.HTTPResponseStatusCode, int64(m.Status))
		}
		attrs.PutDouble(attr.RequestDurationMS, milliseconds(m.Elapsed))
	case message.PostTimeout, message.Aborted:
		attrs.PutStr(attr.ErrorType, attr.ErrorTimeout)
	case message.WebhookFailed:
		attrs.PutStr(attr.ErrorType, attr.ErrorWebhookFailed)
	case message.WebhookRejected:
		attrs.PutStr(attr.ErrorType, attr.ErrorWebhookDenied)
	case message.Other, message.WebhookMentioned:
	}
}
