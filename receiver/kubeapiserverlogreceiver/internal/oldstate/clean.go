package oldstate

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/format/secret"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// That release left secrets in what it queued.

func cleanRecords(logs plog.Logs, keepObjects bool) {
	for _, group := range logs.ResourceLogs().All() {
		for _, scope := range group.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				cleanAttributes(record.Attributes())
				record.Body().SetStr(cleanBody(record, keepObjects))
			}
		}
	}
}

func cleanBody(record plog.LogRecord, keepObjects bool) string {
	body := record.Body().AsString()
	part, isPart := record.Attributes().Get(attr.LogPart)
	_, hasHeader := record.Attributes().Get(attr.CodeFilePath)
	switch {
	case keepObjects:
		return secret.WithoutCommands(body)
	case isPart && part.Int() > 1 && !hasHeader: // the middle of an event
		return secret.Mark
	default:
		return cleanText(body)
	}
}

func cleanSpans(traces ptrace.Traces) {
	for _, group := range traces.ResourceSpans().All() {
		for _, scope := range group.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				cleanAttributes(span.Attributes())
				span.Status().SetMessage(cleanText(span.Status().Message()))
			}
		}
	}
}

func cleanAttributes(attrs pcommon.Map) {
	for key, value := range attrs.All() {
		switch {
		case key == attr.URLQuery:
			value.SetStr(secret.WithoutCommands("?" + value.Str())[1:])
		case value.Type() == pcommon.ValueTypeStr:
			value.SetStr(cleanText(value.Str()))
		}
	}
}

func cleanText(text string) string {
	clean, _ := secret.OutOfText(text)
	return clean
}
