// Package decode is the one path from a log's bytes to its entries. The receiver, the connector
// and the command all use it. It knows nothing of pdata, files or the present time.
package decode

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/message"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
)

// MaxBody is the longest body of an Entry. It leaves room under Loki's 256 KB line.
const MaxBody = 240 << 10

// maxLineBody is the same with Options.AsLines. It leaves room under Kafka's 1 MB message.
const maxLineBody = 800 << 10

// Entry is one log record, with the block that it holds, if any. All its text is valid UTF-8.
type Entry struct {
	// Source names the writer, where a wrapper does. Origin is frame.Line's.
	Source string
	Origin uint64
	// Program is the writer's program, where its lines or its name show one.
	Program string
	// Prefix is the wrapper's text before a line that is not klog.
	Prefix string

	// Time is that of the record before, for a line that has none. It is zero if nothing gives one.
	Time time.Time
	// Severity is zero for a line in no known format.
	Severity klog.Severity
	File     string
	Line     int
	PID      int

	Body string
	// Escaped says that Body does not stand in the input byte for byte.
	Escaped bool
	// Cleaned says that a secret was left out of Body. Its first Intact bytes come before that.
	Cleaned bool
	Intact  int
	// Part counts, from 1, the parts of a record longer than MaxBody. Only the first is parsed.
	Part    int
	Pairs   []klog.Pair
	Message message.Message

	// Block is set for a block with at least one item whose time is known. Start is its start.
	Block *traceblock.Block
	Start time.Time
	IDs   IDs
	// Incomplete marks a damaged block, also one of which no item is left.
	Incomplete bool

	// Event is set for an audit event.
	Event *audit.Event

	// TraceID and SpanID tie the record to a trace, where it has one.
	TraceID [16]byte
	SpanID  [8]byte
	// TimedOut is the earlier block whose time-out this line reports.
	TimedOut *Request
}

// Unparsed reports whether the entry is text that was passed through.
func (e *Entry) Unparsed() bool {
	return e.Severity == 0 && e.Block == nil && !e.Incomplete
}

// ItemID returns the span id of the block's item at index i. The first is known, which saves a hash.
func (e *Entry) ItemID(i int) [8]byte {
	if i == 0 {
		return e.SpanID
	}
	return e.IDs.Span(i)
}

// HasSpans reports whether the entry gives any span.
func (e *Entry) HasSpans() bool {
	return e.Block != nil || e.TimedOut != nil || e.Event != nil && e.Event.HasSpan()
}
