package decode

import (
	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// parseEvent fills in e, whose Body starts as an audit event. It reports false if that cannot be read.
func (d *Decoder) parseEvent(h *writerHistory, e *Entry) bool {
	var ok bool
	d.event, ok = audit.Parse(e.Body)
	if !ok {
		d.warn(UnreadableEvent)
		return false
	}
	event := &d.event
	e.Event, e.Time, e.Severity, e.Program = event, event.At, klog.Info, APIServer
	if event.Failed() {
		e.Severity = klog.Warning
	}
	e.TraceID, ok = parseUUID(event.ID)
	if !ok || event.HasSpan() {
		e.IDs = newEventIDs(event)
		e.TraceID = e.IDs.trace(event.ID)
	}
	if event.HasSpan() {
		e.SpanID = e.IDs.Span(0)
	}
	h.clock.Absolute(event.At, false)
	h.program, h.lastEvent = APIServer, event.At
	d.watch.verbose = true // the events give the spans
	return true
}
