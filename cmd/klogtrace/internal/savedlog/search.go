package savedlog

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/bundle"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/status"
	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/kube/podlog"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// search gathers the logs in one folder, archive or dump. An archive or a pipe can be read only from
// its start, and its logs are needed in another order and more than once, so they wait in the set's spool, compressed.
type search struct {
	set    *Set
	origin *Log
	walker bundle.Walker
	// These serve each member in turn, since a bundle can have very many small ones.
	text   *bufio.Reader
	packer *zstd.Encoder

	logs []*Log
}

func (s *Set) search(ctx context.Context, origin *Log, isFolder bool) ([]*Log, error) {
	packer, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
	if err != nil {
		return nil, err
	}
	f := &search{set: s, origin: origin, text: bufio.NewReaderSize(nil, headSize), packer: packer}
	f.walker = bundle.Walker{
		Limits: cmp.Or(s.limits, bundle.DefaultLimits), Progress: &s.Progress,
		Visit:   func(m bundle.Member, text io.Reader) (bool, error) { return f.visit(ctx, m, text) },
		Damaged: func(name string, err error) { s.Damage = append(s.Damage, (&Log{Name: name}).wrap(err)) },
	}
	if isFolder {
		err = f.walker.Folder(ctx, origin.Name)
	} else {
		err = origin.read(func(raw io.Reader) error {
			return f.walker.Stream(ctx, bundle.Member{Name: origin.String(), Modified: origin.modified, Size: origin.Size}, raw)
		})
	}
	s.Notes = append(s.Notes, f.summary())
	return f.logs, origin.wrap(err)
}

func (f *search) summary() string {
	found := fmt.Sprintf("%s: found %s", f.origin, plaintext.Count(len(f.logs), "log"))
	if f.walker.Skipped == 0 {
		return found + ", and skipped nothing."
	}
	return fmt.Sprintf("%s, and skipped %s (%.1f MB) with no control-plane or election log.",
		found, plaintext.Count(f.walker.Skipped, "other item"), float64(f.walker.SkippedBytes)/1e6)
}

func (f *search) visit(ctx context.Context, m bundle.Member, source io.Reader) (bool, error) {
	log := &Log{
		Name: m.Name, Container: m.Container, Size: m.Size, modified: m.Modified, isPart: m.IsPart, linesBefore: m.LinesBefore,
		argument: f.origin.argument, nameless: f.origin.nameless && m.Name == f.origin.String(),
	}
	log.Container = cmp.Or(log.Container, podlog.ParseSavedPath(log.Path()))
	packed := &f.set.packed
	start := packed.Len()
	if !m.OnDisk {
		f.packer.Reset(packed)
		source = io.TeeReader(source, f.packer)
	}

	found, err := f.recognise(ctx, log, source, m.IsObjects)
	switch {
	case !found && m.OnDisk:
		return false, err
	case !found:
		packed.Truncate(start)
		return false, err
	case !m.OnDisk:
		_, err = io.Copy(io.Discard, source)
		err = cmp.Or(err, f.packer.Close())
		log.Size = packed.Len() - start
		log.given = io.NewSectionReader(packed, start, log.Size)
	default:
		err = nil // it shows again when the file is decoded
	}
	f.logs = append(f.logs, log)
	return true, err
}

func (f *search) recognise(ctx context.Context, log *Log, source io.Reader, isOnlyObjects bool) (bool, error) {
	r := newRecogniser(log)
	text, err := unbufferedTextOf(source)
	if err == nil {
		f.text.Reset(text)
		// kubectl puts these in place of a log that it could not get.
		head, _ := f.text.Peek(len("Create log request error"))
		isRefusal := bytes.HasPrefix(head, []byte("Request log error")) || bytes.HasPrefix(head, []byte("Create log request error"))
		if isRefusal && isControlPlane(log.Container) {
			f.set.Missing = append(f.set.Missing, fmt.Sprintf("%s: kubectl could not get the log of %s.", log, log.Container.Pod))
		}
		switch head, _ = f.text.Peek(headSize); {
		case status.StartsGaps(head):
			err = f.set.Objects.ReadGaps(f.text)
		case isObjects(head) && status.Starts(head):
			f.set.Objects.Read(log.String(), f.text)
		case !isOnlyObjects:
			err = r.read(ctx, log.Name, f.text)
		}
	}
	log.program = r.program
	if errors.Is(err, logfile.ErrNotText) || errors.Is(err, errEmptyLines) {
		return r.found, nil
	}
	return r.found, err
}
