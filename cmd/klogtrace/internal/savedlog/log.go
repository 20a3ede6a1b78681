// Package savedlog reads logs that are no longer written, or a cloud's exports of them:
// files, pipes, and what it recognises in folders, archives and dumps.
package savedlog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/kube/podlog"
	"github.com/klogtrace/klogtrace/internal/spool"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// Log is one file of the command's input, or one container's part of a dump.
type Log struct {
	// Name is the path as given, or "-". Inside an archive it is ARCHIVE/inner/path.
	Name string
	// Container wrote it, if its path or a marker says so.
	Container podlog.Container
	// Size is zero for a pipe. Progress counts the bytes of the current Decode.
	Size     int64
	Progress atomic.Int64

	// Its bytes are in one of these, or else in the file called Name.
	pipe  io.Reader
	given io.ReaderAt
	// spool is given, for a pipe that was copied.
	spool spool.Spool

	nameless bool // it came through a pipe, and not in an archive
	modified time.Time
	// isPart marks a part of a dump, which has linesBefore lines before it.
	isPart      bool
	linesBefore uint64
	// program overrules its lines, for a pod that is known not to be the API server.
	program string

	// set holds its siblings, and argument is the path on the command line that led to it.
	set      *Set
	argument string
	surveyed *wallclock.Hint
}

// Open checks that the named file can be read. "-" is stdin. A pipe's reads end with ctx.
func Open(ctx context.Context, name string, stdin io.Reader) (*Log, error) {
	log := &Log{Name: name, argument: name, modified: time.Now(), nameless: true}
	if name == "-" {
		log.pipe = newPipe(ctx, func() (io.Reader, error) { return stdin, nil })
		return log, nil
	}
	info, err := os.Stat(name)
	if err != nil {
		return nil, log.wrap(err)
	}
	if !info.Mode().IsRegular() && !info.IsDir() { // as in <(kubectl logs ...)
		log.pipe = newPipe(ctx, func() (io.Reader, error) { return os.Open(name) })
		return log, nil
	}
	log.nameless, log.Size, log.modified = false, info.Size(), info.ModTime()
	log.Container = podlog.ParseSavedPath(log.Path())
	return log, log.wrap(log.peek(ctx, func(raw io.Reader) error {
		_, err := textOf(raw)
		return err
	}))
}

// Given returns an archive that lies in no file of the user's.
func Given(name string, content io.ReaderAt, size int64) *Log {
	return &Log{Name: name, argument: name, modified: time.Now(), given: content, Size: size}
}

// Path is where the log lies, or "" for a pipe.
func (l *Log) Path() string {
	if l.nameless {
		return ""
	}
	if abs, err := filepath.Abs(l.Name); err == nil {
		return abs
	}
	return l.Name
}

// FileName is the value for log.file.name, or "" for a pipe.
func (l *Log) FileName() string {
	if l.nameless {
		return ""
	}
	return telemetry.ValidName(filepath.Base(l.Name))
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

// read gives use the log's bytes. A pipe's are then gone; any other log's are an io.ReaderAt too.
func (l *Log) read(use func(raw io.Reader) error) error {
	switch {
	case l.pipe != nil:
		return use(l.pipe)
	case l.given != nil:
		return use(io.NewSectionReader(l.given, 0, l.Size))
	}
	file, err := os.Open(l.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(file)
}

// peek is a read that leaves a pipe's bytes to be read again. Of those, use sees at most pipeLookahead.
func (l *Log) peek(ctx context.Context, use func(raw io.Reader) error) error {
	if l.pipe == nil {
		return l.read(func(raw io.Reader) error { return use(&meter{ctx: ctx, Reader: raw, count: new(atomic.Int64)}) })
	}
	var seen bytes.Buffer
	err := use(io.TeeReader(io.LimitReader(l.pipe, pipeLookahead), &seen))
	l.pipe = io.MultiReader(&seen, l.pipe)
	return err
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
