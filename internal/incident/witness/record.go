package witness

import (
	"cmp"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/secret"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// maxQuote bounds, in bytes, a line that is cited.
const maxQuote = 1500

// taggedRecord is what is read of a log record.
type taggedRecord struct {
	tags
	body, severity string
	// intact is how much of the body stands so in its file, or zero for all.
	intact      int
	hasSeverity bool
	at          pcommon.Timestamp
	traceID     pcommon.TraceID
	spanID      pcommon.SpanID
	// attrs is not set for a saved event.
	attrs pcommon.Map
}

func (record *taggedRecord) load(from plog.LogRecord) {
	*record = taggedRecord{
		tags: tagsOf(from.Attributes()), attrs: from.Attributes(), body: from.Body().Str(),
		severity: from.SeverityText(), hasSeverity: from.SeverityNumber() != plog.SeverityNumberUnspecified,
		at: from.Timestamp(), traceID: from.TraceID(), spanID: from.SpanID(),
	}
	record.body = withoutObjects(record.body, record.isEvent)
}

// withoutObjects removes what the record's sender may have kept. An event that parses needs far less searching.
func withoutObjects(body string, isEvent bool) string {
	if isEvent {
		if event, ok := audit.Parse(body); ok {
			return secret.OutOfEvent(body, &event)
		}
	}
	clean, _ := secret.OutOfText(body)
	return clean
}

// factOf returns the record's fact, for evidence that is kept.
func (r *reader) factOf(record *taggedRecord) evidence.Fact {
	fact := r.lentFact(record)
	record.keep(&fact)
	return fact
}

// lentFact has no id, and its text is still the record's. That is enough for a pulse, which is all that most requests give.
func (r *reader) lentFact(record *taggedRecord) evidence.Fact {
	at := record.at.AsTime()
	line := evidence.Line{File: r.File, Number: record.line, Time: at, Severity: record.severity, Text: record.quote()}
	return evidence.Fact{Period: evidence.Instant(at), Line: line, Stamp: record.stamp()}
}

func (record *taggedRecord) stamp() evidence.Stamp {
	switch {
	case record.isEvent:
		return evidence.InEvent
	case strings.HasPrefix(record.body, "{"):
		return evidence.InJSON
	default:
		return evidence.InHeader
	}
}

// keep gives a lent fact its id, and its own text.
func (record *taggedRecord) keep(fact *evidence.Fact) {
	fact.ID = factID(record.body, record.at, record.spanID)
	fact.Line.Text = strings.Clone(fact.Line.Text)
}

// statusMessage returns that of an audit event. The rest of its text, such as the user agent, is the client's to choose.
func (record *taggedRecord) statusMessage() string {
	if record.event != nil {
		return record.event.Message
	}
	return audit.MessageIn(record.body)
}

// quote returns a part of the body that a search of the record's file finds.
func (record *taggedRecord) quote() string {
	line, _, _ := strings.Cut(record.body, "\n")
	if record.isEscaped {
		line = cmp.Or(longestUnescaped(line), line)
	} else if record.intact > 0 {
		line = line[:min(len(line), record.intact)]
	}
	return plaintext.Clip(line, maxQuote)
}

// longestUnescaped returns the longest run that no wrapper would have escaped.
func longestUnescaped(line string) (longest string) {
	start := 0
	for i := 0; i <= len(line); i++ {
		if i < len(line) && !mayBeEscaped(line[i]) {
			continue
		}
		if i-start > len(longest) {
			longest = line[start:i]
		}
		start = i + 1
	}
	return longest
}

func mayBeEscaped(b byte) bool {
	return b < ' ' || b > '~' || b == '"' || b == '\\' || b == '<' || b == '>' || b == '&'
}
