package decode

import "github.com/klogtrace/klogtrace/internal/format/klog"

// placeEvent fills in e, which has an audit event.
func (d *Decoder) placeEvent(h *writerHistory, e *Entry) {
	event := e.Event
	e.Time, e.Severity, e.Program = event.At, klog.Info, APIServer
	if event.Failed() {
		e.Severity = klog.Warning
	}
	var ok bool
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
}
