package decode

import (
	"bytes"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/klogtrace/klogtrace/internal/decode/charset"
	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Options configure a Decoder.
type Options struct {
	Clock wallclock.Settings
	Names Names
	// KeepObjects leaves in each Body the objects of requests and responses, and the errors that quote them.
	KeepObjects bool
	// AsLines makes each Body the record as it was written, with its header, for another Decoder to read.
	AsLines bool
	// Hint looks ahead in the log; see Survey. It is called at most once, and only if needed.
	Hint func() wallclock.Hint
	// Emit receives each entry. The entry, its pairs and its event are valid only during the call.
	Emit func(*Entry)
	// Warn, if set, receives each kind of warning once.
	Warn func(Warning)
}

// Decoder decodes one file or stream. It is not safe for concurrent use.
type Decoder struct {
	options Options
	charset charset.Decoder
	framer  *frame.Framer

	histories map[writer]*writerHistory
	last      *writerHistory
	// entry and event are lent to Emit.
	entry Entry
	event audit.Event
	// inObject says that the last record ended inside a secret, so that text in no known format is its rest.
	inObject bool

	stats Stats
	watch watch
}

// writer is a process, as far as wrappers tell one from another.
type writer struct {
	name, stream string
}

// writerHistory is what has been learned of one writer.
type writerHistory struct {
	writer
	clock  wallclock.Clock
	recent recent
	// long is the latest part of a record that came in parts.
	long Entry
	// record is where a dated line is parsed, which saves an allocation for each.
	record klog.Record

	// program is what its lines have shown it to be.
	program     string
	lookedAhead bool
	// lastEvent is the time of an audit event since the last klog header.
	lastEvent time.Time
}

// New returns a Decoder for a log's first byte.
func New(options Options) *Decoder {
	d := &Decoder{histories: map[writer]*writerHistory{}}
	d.framer = frame.New(d.split)
	d.SetOptions(options)
	return d
}

// SetOptions replaces the options, for a Decoder that goes on with another file or another batch.
func (d *Decoder) SetOptions(options Options) {
	options.Hint = sync.OnceValue(options.Hint)
	d.options = options
}

// Write takes the next bytes of the file.
func (d *Decoder) Write(p []byte) {
	text := d.charset.Decode(p)
	if bytes.IndexByte(text, 0) >= 0 {
		d.warn(BinaryData) // here, since a line of nothing but zeros gives no record
	}
	d.framer.Write(text)
}

// WriteLine takes whole lines that came without a file.
func (d *Decoder) WriteLine(l frame.Line) {
	d.framer.WriteLine(l)
}

// Tick lets time pass for what is held; see frame.Framer.Tick.
func (d *Decoder) Tick(patience int) { d.framer.Tick(patience) }

// Settle sends on each record that shows no sign of further lines.
func (d *Decoder) Settle() { d.framer.Settle() }

// Awaits reports whether text could be the rest of a record that is held, or of an event that was cut.
func (d *Decoder) Awaits(text string) bool { return d.inObject || d.framer.Awaits(text) }

// Held returns about how many bytes are waiting for the rest of their record.
func (d *Decoder) Held() int { return d.framer.Held() }

// HeldOrigins yields each Origin that a later entry can still have.
func (d *Decoder) HeldOrigins(yield func(uint64)) { d.framer.HeldOrigins(yield) }

// Flush sends on everything that is held, as at the end of the input.
func (d *Decoder) Flush() {
	d.framer.Flush()
	d.checkOrder(backwardAtEnd)
}

// Stats returns the counts since the last call.
func (d *Decoder) Stats() Stats {
	stats := d.stats
	d.stats = Stats{}
	return stats
}

func (d *Decoder) historyOf(w writer) *writerHistory {
	if d.last != nil && d.last.writer == w {
		return d.last
	}
	h := d.histories[w]
	if h == nil {
		if len(d.histories) >= frame.MaxSources {
			clear(d.histories)
		}
		h = &writerHistory{writer: writer{strings.Clone(w.name), strings.Clone(w.stream)}}
		h.clock = wallclock.Clock{Settings: d.options.Clock, Hint: func() wallclock.Hint { return d.options.Hint() }}
		if d.last != nil {
			h.clock.State = d.last.clock.State // writers of one file are likely to share year and zone
		}
		d.histories[h.writer] = h
	}
	d.last = h
	return h
}

// split takes each event of a list as a record of its own.
func (d *Decoder) split(r *frame.Record) {
	var events []string
	if r.Header.Severity == 0 && !r.Rest && audit.Starts(r.Text) {
		events = audit.Split(r.Text)
	}
	if events == nil {
		d.record(r)
		return
	}
	one := *r
	for _, one.Text = range events {
		d.record(&one)
	}
}

func (d *Decoder) record(r *frame.Record) {
	h := d.historyOf(writer{validText(r.Source), r.Stream})
	text := r.Text
	if !utf8.ValidString(text) || r.Header.Severity == 0 && strings.IndexByte(text, 0) >= 0 {
		text = validText(text)
		d.warn(BinaryData)
	}

	e := &d.entry
	if r.Rest && h.long.Part > 0 {
		*e = h.long
		e.Origin = r.Origin
		e.Part++
		d.cleanRest(e, text)
	} else {
		pairs := e.Pairs[:0]
		*e = Entry{} // a literal with fields would be built elsewhere, and copied
		e.Source, e.Origin, e.Escaped, e.Pairs = h.name, r.Origin, r.Escaped, pairs
		d.cleanAndParse(h, r, e, text)
		d.count(e)
		if r.More || len(e.Body) > d.maxBody() {
			e.Part = 1
		}
		if r.More || e.Part > 0 && e.Event == nil { // a large event is ordinary
			d.warn(LongRecord)
		}
	}
	d.emit(h, e)
}

// emit sends on e, in parts if it is long.
func (d *Decoder) emit(h *writerHistory, e *Entry) {
	for rest := e.Body; ; {
		e.Body, rest = cutPart(rest, d.maxBody())
		d.stats.Records++
		d.options.Emit(e)
		if e.Part == 0 {
			return
		}
		h.long = Entry{
			Source: e.Source, Program: e.Program, Origin: e.Origin, Time: e.Time, Severity: e.Severity, File: e.File, Line: e.Line, PID: e.PID,
			Part: e.Part, TraceID: e.TraceID, SpanID: e.SpanID,
		}
		if rest == "" {
			return
		}
		*e = h.long
		e.Part++
	}
}

func (d *Decoder) maxBody() int {
	if d.options.AsLines {
		return maxLineBody
	}
	return MaxBody
}

// cutPart cuts at a line break if there is one near, so that a search for a line still finds it.
func cutPart(text string, size int) (part, rest string) {
	if len(text) <= size {
		return text, ""
	}
	if at := strings.LastIndexByte(text[:size+1], '\n'); at > size/2 {
		return text[:at], text[at+1:]
	}
	part = plaintext.Clip(text, size)
	return part, text[len(part):]
}

func validText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}
