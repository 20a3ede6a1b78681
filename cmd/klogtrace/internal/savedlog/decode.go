package savedlog

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"time"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/cloudexport"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
)

// Decode reads the whole log, which may be a cloud's export. It sets the options' Names and Hint.
// What came before an error is still emitted.
func (l *Log) Decode(ctx context.Context, options decode.Options) (decode.Stats, error) {
	stats, errs := Series{l}.Decode(ctx, options, nil)
	return stats, JoinErrors(errs)
}

// Decode reads the files as one log, so that a record which a rotation cut in two is whole. Each entry has the line number
// in the file where it starts, and turn is called whenever that file is another than for the entry before.
func (s Series) Decode(ctx context.Context, options decode.Options, turn func(*Log)) (stats decode.Stats, errs []error) {
	r := &reading{series: s, turn: turn, user: options}
	for i, log := range s {
		r.starts = append(r.starts, r.lines)
		r.binary, r.parsed = false, false
		err := r.decodeFile(ctx, log)
		if i == len(s)-1 && r.decoder != nil {
			r.decoder.Flush()
		}
		if err == nil && r.binary && !r.parsed {
			err = logfile.ErrNotText
		}
		if err != nil {
			errs = append(errs, log.wrap(err))
		}
	}
	if r.decoder != nil {
		stats = r.decoder.Stats()
	}
	return stats, errs
}

// reading is one pass over a Series.
type reading struct {
	series  Series
	turn    func(*Log)
	user    decode.Options
	decoder *decode.Decoder

	// lines counts those written to the decoder, and starts holds its value as each file began.
	lines   uint64
	starts  []uint64
	midLine bool
	current int
	// binary and parsed tell a damaged log, which has a parsed record, from a file that is no text.
	binary, parsed bool
}

func (r *reading) decodeFile(ctx context.Context, log *Log) error {
	options := decode.Options{Clock: r.user.Clock, KeepObjects: r.user.KeepObjects, Emit: r.emit, Warn: r.warn, Hint: r.user.Hint}
	options.Names = decode.Names{Container: log.Container.Name, File: log.FileName()}
	if options.Hint == nil {
		hint := log.hint(ctx)
		options.Hint = func() wallclock.Hint { return hint }
		// Only a klog header asks the hint for its zone, and etcd's text has none.
		if options.Clock.Zone == nil && hint.First.Month == 0 && hint.Zoned && !log.survey(ctx).Zoned {
			options.Clock.Zone = time.FixedZone("", int(hint.Offset.Seconds()))
		}
	}
	log.Progress.Store(0)
	return log.read(func(raw io.Reader) error {
		text, err := textOf(&meter{ctx: ctx, Reader: raw, count: &log.Progress})
		if err != nil {
			return err
		}
		if export := exportIn(text); export != nil {
			return r.decodeExport(ctx, export, text, options, log.modified)
		}
		r.use(options)
		_, err = io.Copy(r, text)
		if r.midLine && len(r.starts) < len(r.series) {
			_, _ = r.Write([]byte("\n"))
		}
		return err
	})
}

func exportIn(text *bufio.Reader) *cloudexport.Format {
	head, _ := text.Peek(headSize) // an error shows again at the next read
	return cloudexport.Detect(head)
}

func (r *reading) decodeExport(ctx context.Context, export *cloudexport.Format, text io.Reader, options decode.Options, modified time.Time) error {
	var began time.Time // the export's first timestamp, which is known before any hint is asked for
	if !export.Undated {
		options.Clock = r.user.Clock
		options.Hint = func() wallclock.Hint { return wallclock.Hint{NotAfter: cmp.Or(began, modified)} }
	}
	r.use(options)
	export.Warn = options.Warn
	return export.Read(ctx, text, func(line frame.Line) {
		began = cmp.Or(began, line.Time)
		r.decoder.WriteLine(line)
	})
}

func (r *reading) use(options decode.Options) {
	if r.decoder == nil {
		r.decoder = decode.New(options)
		return
	}
	r.decoder.SetOptions(options)
}

func (r *reading) Write(p []byte) (int, error) {
	if len(p) > 0 {
		r.lines += uint64(bytes.Count(p, []byte("\n"))) //nolint:gosec // a count
		r.midLine = p[len(p)-1] != '\n'
		r.decoder.Write(p)
	}
	return len(p), nil
}

func (r *reading) emit(e *decode.Entry) {
	r.parsed = r.parsed || !e.Unparsed()
	at := len(r.starts) - 1
	for at > 0 && e.Origin <= r.starts[at] {
		at--
	}
	log := r.series[at]
	if at != r.current {
		r.current = at
		r.turn(log)
	}
	// The decoder copies the entry for a long record's next part, so it gets its own number back.
	origin := e.Origin
	e.Origin, e.Program = origin-r.starts[at]+log.linesBefore, cmp.Or(log.program, e.Program)
	r.user.Emit(e)
	e.Origin = origin
}

func (r *reading) warn(w decode.Warning) {
	r.binary = r.binary || w == decode.BinaryData
	if r.user.Warn != nil {
		r.user.Warn(w)
	}
}
