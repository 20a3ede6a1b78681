package subject

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/problem"
)

// quotedIn returns the text in which a record can quote an error. Of an audit event that is its status, since the rest is the client's to choose.
func (c *clues) quotedIn(record plog.LogRecord) string {
	body := record.Body().Str()
	switch isEvent := audit.Starts(body); {
	case !isEvent && c.isBlock:
		return "" // it is long, and the span that failed is marked
	case !isEvent:
		return body
	case record.SeverityNumber() == plog.SeverityNumberInfo:
		return ""
	default:
		return audit.MessageIn(body)
	}
}

// markProblem does not know who wrote the text. So it leaves out the errors that say something only in a program's last line.
func markProblem(attrs pcommon.Map, text string) {
	if text == "" {
		return
	}
	found, ok := problem.Find(text, problem.Server, problem.Etcd, problem.Elector, problem.Audit, problem.Kubelet, problem.Host)
	if !ok {
		return
	}
	if _, isMarked := attrs.Get(attr.ProblemCause); isMarked {
		return
	}
	attrs.PutStr(attr.ProblemCause, found.Cause)
	if found.Reason != "" {
		attrs.PutStr(attr.ProblemReason, found.Reason)
	}
}
