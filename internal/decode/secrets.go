package decode

import (
	"unicode/utf8"

	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/secret"
)

// Secrets go before a record is parsed, so that nothing which is made of it can have them.

// cleanAndParse fills in e from a record's text, or from its first part.
func (d *Decoder) cleanAndParse(h *writerHistory, r *frame.Record, e *Entry, text string) {
	var clean string
	wasInObject := d.inObject
	startsEvent := r.Header.Severity == 0 && audit.Starts(text)
	if startsEvent {
		clean, e.Event = d.readEvent(text)
	} else {
		clean, d.inObject = secret.OutOfText(text)
	}
	e.Body = clean
	d.parse(h, r, e)
	// The rest of an error can be in the record's next part, or in the lines that a damaged block has lost.
	d.inObject = d.inObject || clean != text && (r.More || e.Incomplete)

	if wasInObject && !startsEvent && e.Unparsed() && !frame.StartsCrash(text) {
		clean, e.Body, e.Prefix = secret.Mark, secret.Mark, ""
		d.inObject = d.inObject || !secret.EndsEvent(text)
	}
	d.setBody(r, e, text, clean)
}

// readEvent returns the clean text, and the event if that can be read.
func (d *Decoder) readEvent(text string) (string, *audit.Event) {
	var ok bool
	d.event, ok = audit.Parse(text)
	d.inObject = !ok && audit.ValueLen(text) == 0
	if !ok {
		d.warn(UnreadableEvent)
		return secret.OutOfCutEvent(text), nil
	}
	clean := secret.OutOfEvent(text, &d.event)
	if clean != text {
		d.event, _ = audit.Parse(clean) // its id and times are still there
	}
	return clean, &d.event
}

// setBody gives the parsed entry the body that the options ask for.
func (d *Decoder) setBody(r *frame.Record, e *Entry, text, clean string) {
	kept := clean
	if d.options.KeepObjects && clean != text {
		kept = secret.WithoutCommands(text)
	}
	if kept != text {
		e.Cleaned, e.Intact = true, sharedFrontLen(text, kept)
	}
	switch {
	case d.options.AsLines:
		e.Body = validText(r.Lead) + kept
	case e.Body == clean:
		e.Body = kept
	case kept != clean: // parse took the message out of its JSON
		e.Body = MessageOf(kept)
	}
}

// cleanRest fills in the body of a later part of a long record.
func (d *Decoder) cleanRest(e *Entry, text string) {
	clean, _ := secret.OutOfText(text)
	switch {
	case d.options.KeepObjects:
		e.Body = secret.WithoutCommands(text)
	case d.inObject:
		e.Body = secret.Mark
	default:
		e.Body, d.inObject = clean, clean != text
	}
	e.Cleaned = e.Body != text
}

func sharedFrontLen(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(b) && !utf8.RuneStart(b[n]) {
		n--
	}
	return n
}
