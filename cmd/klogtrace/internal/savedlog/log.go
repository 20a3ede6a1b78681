// Package savedlog reads a log that is no longer written, or a cloud's export of one:
// a file, gzipped or not, or standard input.
package savedlog

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/cloudexport"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// pipeLookahead is how far a pipe, which cannot be read twice, is searched for its year.
const pipeLookahead = 32 << 20

// headSize is how much text shows whether a log is a cloud's export.
const headSize = 64 << 10

// Log is one input of the command.
type Log struct {
	// Name is the path as given, or "-".
	Name string
	// Size is zero for a pipe. Progress counts the bytes of the current Decode.
	Size     int64
	Progress atomic.Int64

	path     string    // empty for a pipe
	pipe     io.Reader // nil for a file
	modified time.Time
	spooled  bool
}

// Open checks that the named file can be read. "-" is stdin.
func Open(name string, stdin io.Reader) (*Log, error) {
	log := &Log{Name: name, modified: time.Now()}
	if name == "-" {
		log.pipe = stdin
		return log, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, log.wrap(err)
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		log.pipe = file // as in <(kubectl logs ...)
		return log, nil
	}
	defer file.Close()
	if err == nil {
		log.path, log.Size, log.modified = name, info.Size(), info.ModTime()
		_, err = logfile.Text(file)
	}
	return log, log.wrap(err)
}

// Path is where the log lies, or "" for a pipe.
func (l *Log) Path() string {
	if l.pipe != nil || l.spooled {
		return ""
	}
	if abs, err := filepath.Abs(l.path); err == nil {
		return abs
	}
	return l.path
}

// FileName is the value for log.file.name, or "" for a pipe.
func (l *Log) FileName() string {
	if l.Path() == "" {
		return ""
	}
	return telemetry.ValidName(filepath.Base(l.path))
}

func (l *Log) String() string {
	if l.Name == "-" {
		return "standard input"
	}
	return l.Name
}

func (l *Log) wrap(err error) error {
	// The log is named once. An error about a temporary file keeps that file's name.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && (pathErr.Path == l.Name || pathErr.Path == os.Stdin.Name()) {
		err = pathErr.Err
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%s: the file is cut short: %w", l, err)
	default:
		return fmt.Errorf("%s: %w", l, err)
	}
}

// Spool copies a pipe to a temporary file, so that it can be decoded twice. Close removes it.
func (l *Log) Spool() error {
	if l.pipe == nil {
		return nil
	}
	file, err := os.CreateTemp("", "klogtrace-*")
	if err != nil {
		return err
	}
	l.path, l.spooled = file.Name(), true
	l.Size, err = io.Copy(file, l.pipe)
	l.pipe = nil
	return l.wrap(errors.Join(err, file.Close()))
}

// Close releases what Spool took.
func (l *Log) Close() error {
	if l.spooled {
		return os.Remove(l.path)
	}
	return nil
}

// Decode reads the whole log, which may be a cloud's export. It sets the options' Names and Hint.
// What came before an error is still emitted.
func (l *Log) Decode(ctx context.Context, options decode.Options) (decode.Stats, error) {
	raw := l.pipe
	if raw == nil {
		file, err := os.Open(l.path)
		if err != nil {
			return decode.Stats{}, l.wrap(err)
		}
		defer file.Close()
		raw = file
	}
	l.Progress.Store(0)
	options.Names = decode.NamesOf(l.Path())
	text, err := logfile.Text(&meter{ctx: ctx, Reader: raw, count: &l.Progress})
	if err != nil {
		return decode.Stats{}, l.wrap(err)
	}
	var seen signs
	stats, err := l.decodeText(ctx, bufio.NewReaderSize(text, headSize), seen.watch(options))
	if err == nil && seen.binary && !seen.parsed {
		err = logfile.ErrNotText
	}
	return stats, l.wrap(err)
}

func (l *Log) decodeText(ctx context.Context, buffered *bufio.Reader, options decode.Options) (decode.Stats, error) {
	head, _ := buffered.Peek(headSize) // an error shows again below
	export := cloudexport.Detect(head)

	var text io.Reader = buffered
	var began time.Time // the export's first timestamp, which is known before any hint is asked for
	switch {
	case export != nil && !export.Undated:
		options.Hint = func() wallclock.Hint { return wallclock.Hint{NotAfter: cmp.Or(began, l.modified)} }
	case l.pipe != nil:
		var seen bytes.Buffer
		hint := decode.Survey(io.TeeReader(io.LimitReader(buffered, pipeLookahead), &seen), l.modified)
		options.Hint = func() wallclock.Hint { return hint }
		text = io.MultiReader(&seen, buffered)
	default:
		options.Hint = func() wallclock.Hint { return logfile.Survey(ctx, l.path, 0) }
	}

	decoder := decode.New(options)
	var err error
	if export == nil {
		_, err = io.Copy(decoderWriter{decoder}, text)
	} else {
		export.Warn = options.Warn
		err = export.Read(ctx, text, func(line frame.Line) {
			began = cmp.Or(began, line.Time)
			decoder.WriteLine(line)
		})
	}
	decoder.Flush()
	return decoder.Stats(), err
}

type decoderWriter struct{ decoder *decode.Decoder }

func (w decoderWriter) Write(p []byte) (int, error) {
	w.decoder.Write(p)
	return len(p), nil
}

// signs tell a damaged log, which has a parsed record, from a file that is no text.
type signs struct {
	binary, parsed bool
}

func (s *signs) watch(options decode.Options) decode.Options {
	watched := options
	watched.Emit = func(e *decode.Entry) {
		s.parsed = s.parsed || !e.Unparsed()
		options.Emit(e)
	}
	watched.Warn = func(w decode.Warning) {
		s.binary = s.binary || w == decode.BinaryData
		if options.Warn != nil {
			options.Warn(w)
		}
	}
	return watched
}

// meter counts what is read, and stops when ctx ends.
type meter struct {
	io.Reader
	ctx   context.Context //nolint:containedctx // io.Reader cannot take one
	count *atomic.Int64
}

func (m *meter) Read(p []byte) (int, error) {
	if m.ctx.Err() != nil {
		return 0, context.Cause(m.ctx)
	}
	n, err := m.Reader.Read(p)
	m.count.Add(int64(n))
	return n, err
}
