package subject_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/telemetry/subject"
)

func TestARecordThatQuotesAKnownErrorIsMarked(t *testing.T) {
	const refused = `Internal error occurred: failed calling webhook "a.test": failed to call webhook: Post "https://a/b": connection refused`
	for log, want := range map[string]string{
		logtest.Line(0, "http: Accept error: accept4: too many open files"): "host/out_of_files",
		logtest.Event{Status: 500, Message: refused}.String():               "webhook/webhook_unreachable",
		logtest.Event{Status: 500, Agent: "too many open files"}.String():   "/",
		logtest.Line(0, "could not open /etc/a: no such file or directory"): "/",
	} {
		logs := logtest.Decode(log).Logs
		subject.MarkLogs(logs)
		got := logtest.Attrs(logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().At(0).Attributes())
		assert.Equal(t, want, got[attr.ProblemCause]+"/"+got[attr.ProblemReason], log)
	}
}
