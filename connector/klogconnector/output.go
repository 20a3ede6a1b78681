package klogconnector

import (
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/secret"
	"github.com/klogtrace/klogtrace/internal/format/unwrap"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// output is what one share of a request, or one tick, gave. It can be built again for a retry.
type output struct {
	// lent is the share until detach, which identifies it.
	lent  *share
	share shareID
	parts []*part
	text  int

	logsDone, tracesDone bool
	detached             bool
	refusedAt            time.Time
	// takenOver says that the connector is offering it in place of its sender.
	takenOver bool
}

// part is one source's entries, each with the record in which it began.
type part struct {
	resource pcommon.Resource
	batch    telemetry.Batch
	origins  []origin
	text     int
}

func newPart(resource pcommon.Resource, records int) *part {
	p := &part{resource: resource, origins: make([]origin, 0, records)}
	p.batch.Grow(records)
	return p
}

func (p *part) add(e *decode.Entry, o origin) {
	p.batch.Add(e)
	p.origins = append(p.origins, o)
	p.text += len(e.Body)
}

// pass adds a record that goes on unchanged, as an entry with no body.
func (p *part) pass(o origin) {
	p.add(&decode.Entry{}, o)
	p.text += len(o.record.Body().Str())
}

func (out *output) add(p *part) {
	if len(p.origins) > 0 {
		out.parts = append(out.parts, p)
		out.text += p.text
	}
}

// detach copies what the output uses of its request, which belongs to the sender again.
func (out *output) detach() {
	if out.detached {
		return
	}
	out.detached = true
	if out.lent != nil {
		out.share, out.lent = out.lent.id(), nil
	}
	for _, p := range out.parts {
		var previous, copied origin
		for i, o := range p.origins {
			if i == 0 || o.record != previous.record {
				scope := copied.scope
				copied = o.clone()
				if i > 0 && o.scope == previous.scope {
					copied.scope = scope // so that their records stay in one group
				}
			}
			previous, p.origins[i] = o, copied
		}
	}
}

func (out *output) appendSpans(traces ptrace.Traces, steps telemetry.Steps) {
	for _, p := range out.parts {
		p.batch.Traces(p.resource, steps).ResourceSpans().MoveAndAppendTo(traces.ResourceSpans())
	}
}

func (out *output) appendRecords(logs plog.Logs) {
	for _, p := range out.parts {
		var records plog.LogRecordSlice
		var passed plog.LogRecord
		var writer telemetry.Writer
		var scope pcommon.InstrumentationScope
		entries := p.batch.Entries()
		for i := range entries {
			e, o := &entries[i], p.origins[i]
			unchanged := isUnchanged(e, o)
			if unchanged && o.record == passed {
				continue // its wrapper held several lines
			}
			if i == 0 || o.scope != scope || telemetry.WriterOf(e) != writer && !unchanged {
				scope = o.scope
				if !unchanged {
					writer = telemetry.WriterOf(e)
				}
				group := logs.ResourceLogs().AppendEmpty()
				writer.Fill(group.Resource(), p.resource)
				scoped := group.ScopeLogs().AppendEmpty()
				scope.CopyTo(scoped.Scope())
				records = scoped.LogRecords()
			}
			record := records.AppendEmpty()
			if unchanged {
				o.record.CopyTo(record)
				passed = o.record
			} else {
				inherit(record, o.record)
				if e.Cleaned {
					record.Attributes().RemoveIf(repeatsSecret)
				}
				telemetry.FillRecord(record, e, "")
			}
		}
	}
}

// isUnchanged reports whether the entry is no klog, and is all that its record holds.
func isUnchanged(e *decode.Entry, o origin) bool {
	if !e.Unparsed() || e.Part > 0 || e.Cleaned {
		return false
	}
	if e.Body == "" {
		return true
	}
	line := unwrap.Line{Text: bodyText(o.record.Body())}
	if klog.IndexHeader(line.Text) >= 0 || strings.Contains(strings.TrimSpace(line.Text), "\n") {
		return false
	}
	for !strings.Contains(line.Text, e.Body) {
		if !unwrap.Peel(&line) {
			return false
		}
	}
	return true
}

// inherit copies all but the body.
func inherit(record, from plog.LogRecord) {
	from.Attributes().CopyTo(record.Attributes())
	record.SetTimestamp(from.Timestamp())
	record.SetObservedTimestamp(from.ObservedTimestamp())
	record.SetSeverityNumber(from.SeverityNumber())
	record.SetSeverityText(from.SeverityText())
	record.SetTraceID(from.TraceID())
	record.SetSpanID(from.SpanID())
	record.SetFlags(from.Flags())
	record.SetEventName(from.EventName())
}

// repeatsSecret finds the attributes into which a shipper has parsed or copied the body.
func repeatsSecret(key string, value pcommon.Value) bool {
	text := value.AsString()
	if value.Type() != pcommon.ValueTypeMap {
		text = strconv.Quote(text)
	}
	return secret.IsInMember(key, text)
}
