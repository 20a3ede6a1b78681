package decode

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/message"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
)

// Stats counts what a Decoder has sent on.
type Stats struct {
	Records int64
	// Blocks counts those that gave a root span. Incomplete counts damaged ones, with a root or without.
	Blocks, Incomplete int64
	// Events counts audit events.
	Events int64
	// Unparsed counts records in no known format.
	Unparsed int64
}

// Add adds other's counts to s.
func (s *Stats) Add(other Stats) {
	s.Records += other.Records
	s.Blocks += other.Blocks
	s.Incomplete += other.Incomplete
	s.Events += other.Events
	s.Unparsed += other.Unparsed
}

func (d *Decoder) count(e *Entry) {
	if e.Block != nil && e.Block.Root() != nil {
		d.stats.Blocks++
	}
	if e.Event != nil {
		d.stats.Events++
	}
	if e.Incomplete {
		d.stats.Incomplete++
	}
	if e.Unparsed() {
		d.stats.Unparsed++
	}
}

// Warning is something about a log that its user should hear once.
type Warning uint16

// String explains each of these.
const (
	LongRecord Warning = 1 << iota
	BinaryData
	NewestFirst
	LowVerbosity
	UnreadableEvent
	WrappedLines
	OnePageOfMore
	AssumedMonthFirst
)

// CastsDoubt reports whether the log may be misread or incomplete, so that finding nothing in it proves nothing.
func (w Warning) CastsDoubt() bool {
	return w&(NewestFirst|WrappedLines|OnePageOfMore|AssumedMonthFirst|UnreadableEvent) != 0
}

// VerbosityAdvice says how to make a server print blocks.
const VerbosityAdvice = "from Kubernetes 1.31, kube-apiserver prints Trace blocks only with -v=2 or --vmodule=trace=2; its audit log gives spans at any verbosity"

func (w Warning) String() string {
	switch w {
	case LongRecord:
		return fmt.Sprintf("a record is too large: text over %d KiB goes out in parts marked kube.log.part, "+
			"and a block keeps at most %d spans, %d deep", MaxBody>>10, traceblock.MaxItems, traceblock.MaxDepth)
	case BinaryData:
		return "some bytes are not UTF-8 text; they are kept, with U+FFFD for what is invalid, unless they are only zeros"
	case UnreadableEvent:
		return fmt.Sprintf("an audit event is cut short, lacks its id or times, or is over %d MiB; it goes out as a plain record, with no span, "+
			"and with … for what may be its objects", frame.MaxEvent>>20)
	case NewestFirst:
		return "the log seems to run newest first, which breaks its blocks; reverse it with tac, or export it oldest first"
	case WrappedLines:
		return "a terminal seems to have wrapped these lines, so some may be missing or misread; save the log whole, as with kubectl logs POD > FILE"
	case OnePageOfMore:
		return "this export is one page of more: it ends with a NextToken, or its query was cut short; " +
			"export it without --max-items, --limit or --no-paginate, or in shorter stretches of time"
	case AssumedMonthFirst:
		return "nothing shows whether the day or the month comes first in this table's dates; the month was assumed, since they have AM or PM; " +
			"to be sure, export them as 2006-01-02"
	default:
		return "this server seems to run without the verbosity that spans need: " + VerbosityAdvice
	}
}

// watch gathers the signs of trouble that no single record shows.
type watch struct {
	warned Warning

	first             klog.Stamp
	leapDay           bool
	lastTime          time.Time
	forward, backward int
	headless          int64 // the number of the last block, if it had no header

	// lastText is the last klog record's. If that is structured and was wrapped, its rest comes as a record of its own.
	lastText string

	gatedSince time.Time // when the server showed itself to be 1.31 or later
	verbose    bool
}

func (d *Decoder) warn(w Warning) {
	// One piece of damage is often both long and binary.
	sameDamage := w == LongRecord && d.watch.warned&(BinaryData|UnreadableEvent) != 0 && d.entry.Unparsed()
	if d.watch.warned&w != 0 || sameDamage {
		return
	}
	d.watch.warned |= w
	if d.options.Warn != nil {
		d.options.Warn(w)
	}
}

func (d *Decoder) watchHeader(stamp klog.Stamp, at time.Time) {
	w := &d.watch
	if w.first.Month == 0 {
		w.first = stamp
	} else if order := at.Compare(w.lastTime); order > 0 {
		w.forward++
	} else if order < 0 {
		w.backward++
		d.checkOrder(backwardSoFar)
	}
	w.lastTime = at
	w.leapDay = w.leapDay || stamp.Day == 29 && stamp.Month == time.February
}

// How many steps back in time show a reversed log. klog itself writes some neighbours out of order.
const backwardSoFar, backwardAtEnd = 16, 2

func (d *Decoder) checkOrder(enough int) {
	if w := &d.watch; w.backward >= enough && w.backward > 3*w.forward {
		d.warn(NewestFirst)
	}
}

func (d *Decoder) watchBlock(b *traceblock.Block) {
	w := &d.watch
	w.verbose = true
	if b.OverLimit {
		d.warn(LongRecord)
	}
	switch {
	case b.Root() == nil:
		w.headless = b.Number
	case b.Number == w.headless && b.Incomplete:
		d.warn(NewestFirst)
	default:
		w.headless = 0
	}
}

// watchWrapping looks for a line break where no server prints one: within a block's header, or within quotes.
func (d *Decoder) watchWrapping(text string) {
	d.watch.lastText = text
	first, rest, _ := strings.Cut(text, "\n")
	if rest == "" || rest[0] == '\t' || d.watch.warned&WrappedLines != 0 {
		return
	}
	marker := traceblock.Marker(first)
	if marker == "" {
		if endsInQuotes(first) {
			d.warn(WrappedLines)
		}
		return
	}
	header, _, _ := strings.Cut(text, "\n"+marker)
	if len(header) > len(first) && len(first) >= narrowestScreen && !strings.Contains(first, "s):") {
		d.warn(WrappedLines)
	}
}

// watchUnparsed looks for a line that closes the quotes which the record before it left open.
func (d *Decoder) watchUnparsed(text string) {
	if endsInQuotes(d.watch.lastText) && endsInQuotes(text) {
		d.warn(WrappedLines)
	}
	d.watch.lastText = ""
}

func endsInQuotes(line string) bool {
	return (strings.Count(line, `"`)-strings.Count(line, `\"`))%2 == 1
}

// narrowestScreen is what 80 columns leave beside a klog header.
const narrowestScreen = 30

// watchVerbosity cannot see --vmodule, so it waits for a time-out or a long silence before it warns.
func (d *Decoder) watchVerbosity(e *Entry, text string, structured bool) {
	const firstGatedMinor, silence = 31, 10 * time.Minute
	w := &d.watch
	if w.verbose || w.warned&LowVerbosity != 0 {
		return
	}
	timedOut := e.Message.Kind == message.PostTimeout
	if version, ok := strings.CutPrefix(text, "Version: v1."); ok {
		minor, _, _ := strings.Cut(version, ".")
		if n, err := strconv.Atoi(minor); err == nil && n >= firstGatedMinor {
			w.gatedSince = e.Time
		}
	} else if level, ok := strings.CutPrefix(text, "FLAG: --v="); ok {
		w.verbose = level != `"0"` && level != `"1"`
	} else if timedOut && structured && w.gatedSince.IsZero() {
		w.gatedSince = e.Time
	}
	asksForTraces := strings.HasPrefix(text, `FLAG: --vmodule="`) && strings.Contains(text, "trace")
	w.verbose = w.verbose || asksForTraces || e.Message.Kind == message.Served || text == "Update CurrentCL"
	gated := !w.verbose && !w.gatedSince.IsZero()
	if gated && (timedOut || e.Time.Sub(w.gatedSince) > silence) {
		d.warn(LowVerbosity)
	}
}
