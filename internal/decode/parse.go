package decode

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/message"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
)

// parse fills in e, whose Body is the record's text.
func (d *Decoder) parse(h *writerHistory, r *frame.Record, e *Entry) {
	text, structured := e.Body, false
	var printed wallclock.Printed
	if r.Time.Location() != klog.NoZone {
		printed.At = r.Time.UTC()
	}

	if header := &r.Header; header.Severity != 0 {
		e.Severity, e.File, e.Line, e.PID = header.Severity, validText(header.File), header.Line, header.PID
		printed = wallclock.Printed{At: h.clock.Resolve(header.Stamp, h.timeBeside(r)), Stamp: header.Stamp}
		d.watchHeader(header.Stamp, printed.At)
		d.watchWrapping(text)
		if said, pairs, ok := klog.AppendPairs(e.Pairs, text); ok {
			text, e.Pairs, structured = said, pairs, true
		}
	} else if e.Event != nil {
		d.placeEvent(h, e)
		return
	} else if said, ok := h.parseDated(e, &printed); ok {
		text, structured = said, len(e.Pairs) > 0
	}
	e.Time = printed.At

	if block, ok := traceblock.Parse(text); ok {
		block.Incomplete = block.Incomplete || r.More
		d.placeBlock(h, e, block, printed)
	} else if start, ok := traceblock.UnnumberedStart(text); ok {
		e.Time = h.clock.ZonedStart(start, 0, printed)
	} else if e.Severity != 0 {
		if structured {
			e.Message.ReadStructured(text, e.Pairs)
		} else {
			e.Message.ReadPlain(text)
		}
		h.linkMessage(e)
		d.watchVerbosity(e, text, structured)
	}

	if h.program == "" && !h.lookedAhead {
		h.lookedAhead, h.program = true, d.options.Hint().Program
	}
	if h.program != APIServer {
		h.learnProgram(e, text)
		e.Program = cmp.Or(e.Program, d.programOf(h, r.Header.Severity != 0))
	}
	if e.Unparsed() {
		d.watchUnparsed(text)
		h.readJournalStart(text)
		e.Prefix = validText(strings.TrimSpace(r.Prefix))
	}
	if e.Time.IsZero() {
		e.Time = d.timeInPrefix(h, e.Prefix)
	}
	if e.Time.IsZero() {
		e.Time = d.timeOfNeighbour(h)
	}
	if !klog.InRange(e.Time) {
		e.Time = time.Time{}
	}
}

// timeBeside returns a time that shows a header's year and zone: its wrapper's, or that of the audit event just before it.
func (h *writerHistory) timeBeside(r *frame.Record) time.Time {
	event := h.lastEvent
	h.lastEvent = time.Time{}
	if r.Time.IsZero() && !h.clock.Zoned {
		return event
	}
	return r.Time
}

// timeInPrefix places a journal's "Jan 02 15:04:05" by the latest record of any writer, since the kernel's and systemd's lines have no other time.
func (d *Decoder) timeInPrefix(h *writerHistory, prefix string) time.Time {
	stamp, err := time.Parse(time.Stamp, prefix[:min(len(prefix), len(time.Stamp))])
	if prefix == "" || err != nil {
		return time.Time{}
	}
	latest := h.clock
	for _, other := range d.histories {
		if other.clock.Last.After(latest.Last) {
			latest = other.clock
		}
	}
	return latest.Resolve(klog.Stamp{Month: stamp.Month(), Day: stamp.Day(), Clock: stamp.Sub(stamp.Truncate(24 * time.Hour))}, time.Time{})
}

// journalStart reads "-- Logs begin at Sat 2006-01-02 15:04:05 UTC", or "Journal begins at" from systemd 247.
var journalStart = regexp.MustCompile(`^-- (?:Logs begin|Journal begins) at \w+ (\d{4}-\d\d-\d\d)`)

// readJournalStart takes the year from a journal's first line. Its zone is left to the lines, as a day either way changes no year.
func (h *writerHistory) readJournalStart(text string) {
	if !strings.HasPrefix(text, "-- ") {
		return
	}
	if date := journalStart.FindStringSubmatch(text); date != nil {
		if at, err := time.Parse(time.DateOnly, date[1]); err == nil {
			h.clock.Absolute(at, false)
		}
	}
}

// timeOfNeighbour keeps a line that has no time beside the records around it.
func (d *Decoder) timeOfNeighbour(h *writerHistory) time.Time {
	if !h.clock.Last.IsZero() {
		return h.clock.Last
	}
	if first := d.options.Hint().First; first.Month != 0 {
		scratch := h.clock
		return scratch.Resolve(first, time.Time{})
	}
	return time.Time{}
}

func (d *Decoder) placeBlock(h *writerHistory, e *Entry, b *traceblock.Block, printed wallclock.Printed) {
	e.Incomplete = b.Incomplete
	d.watchBlock(b)
	if len(b.Items) == 0 {
		return
	}
	length, placed := b.Items[0].To, true
	switch b.Anchor {
	case traceblock.WallStart:
		e.Start, e.Time = h.clock.WallStart(b.Start, length, printed)
	case traceblock.ZonedStart:
		e.Start, e.Time = b.Start.UTC(), h.clock.ZonedStart(b.Start, length, printed)
	case traceblock.ClockOnly:
		near := printed.At
		if near.IsZero() {
			near = d.timeOfNeighbour(h)
		}
		e.Start, placed = h.clock.ClockOnly(b.Start.Sub(time.Unix(0, 0)), near)
	case traceblock.EndsAtPrint:
		e.Start, placed = printed.At.Add(-length), !printed.At.IsZero()
	}
	if !placed || !klog.InRange(e.Start) {
		e.Incomplete = true
		return
	}

	auditID := b.AuditID()
	e.Block, e.IDs = b, newIDs(b)
	e.TraceID, e.SpanID = e.IDs.trace(auditID), e.IDs.Span(0)
	if root := b.Root(); root != nil && root.IsRequest() {
		req := Request{
			Method: root.Method(), Path: root.Path(), AuditID: auditID,
			TraceID: e.TraceID, RootID: e.SpanID, TimeoutID: e.IDs.Timeout(),
			Printed: e.Time, End: e.Start.Add(length),
		}
		if printed.Stamp.Month != 0 {
			req.Printed = h.clock.Last
		}
		if root.Field("verb") == "CONNECT" {
			req.Method = ""
		}
		h.recent.add(req)
	}
}

// linkMessage ties a line about a request to that request's trace.
func (h *writerHistory) linkMessage(e *Entry) {
	var req *Request
	switch m := &e.Message; {
	case m.Kind == message.PostTimeout:
		req = h.recent.timedOut(m, e.Time)
		if req != nil {
			req.Reported, e.TimedOut = true, new(*req)
		}
	case m.AuditID != "":
		e.TraceID, _ = parseUUID(m.AuditID)
		req = h.recent.byAuditID(m.AuditID, e.Time)
		if req != nil && m.Kind == message.Aborted {
			req.Aborted = true
		}
	}
	if req != nil {
		e.TraceID, e.SpanID = req.TraceID, req.RootID
	}
}
