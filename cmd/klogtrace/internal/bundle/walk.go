// Package bundle finds the texts in a folder, an archive or a dump. It unpacks nothing by name,
// and leaves it to its caller to say which of them are logs.
package bundle

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode/charset"
	"github.com/klogtrace/klogtrace/internal/kube/podlog"
)

// headSize is how much of a file shows what it is.
const headSize = 64 << 10

// shortestRecord is less than any header of a log line takes.
const shortestRecord = 20

// Member is one file, or one container's part of a dump.
type Member struct {
	// Name is its path. Inside an archive, that is ARCHIVE/inner/path.
	Name     string
	Modified time.Time
	// Size is what it takes where it lies, and OnDisk says that it can be opened again by its name.
	Size   int64
	OnDisk bool
	// IsPart marks a part of a dump. Its marker names Container, and LinesBefore lines of the dump come before it.
	IsPart      bool
	Container   podlog.Container
	LinesBefore uint64
	// IsObjects marks the lists with which a dump starts, which are no log.
	IsObjects bool

	depth int
}

// Walker visits each text in its inputs. It is not safe for concurrent use.
type Walker struct {
	Limits Limits
	// Visit is given a member's text as UTF-8, and reports whether it took it. The walk goes on after any error but a LimitError.
	Visit func(m Member, text io.Reader) (taken bool, err error)
	// Damaged is told of what could not be read to its end.
	Damaged func(name string, err error)
	// Progress counts the bytes read from the inputs themselves.
	Progress *atomic.Int64

	// Skipped counts the members that were not taken, and SkippedBytes adds up their sizes.
	Skipped      int
	SkippedBytes int64

	entries      int
	in, expanded int64
	refusal      error
}

// Folder follows links to files, as the kubelet makes them, but leaves out pipes and devices, which could block.
func (w *Walker) Folder(ctx context.Context, folder string) error {
	files := 0
	err := filepath.WalkDir(folder+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return w.settle(ctx, path, err)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files++
			return w.settle(ctx, path, w.file(ctx, Member{Name: path, Modified: info.ModTime(), Size: info.Size(), OnDisk: true}))
		}
		return nil
	})
	if err == nil && files == 0 {
		return errors.New("the folder holds no file")
	}
	return err
}

func (w *Walker) file(ctx context.Context, m Member) error {
	file, err := os.Open(m.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	return w.input(ctx, m, file)
}

// Stream walks an archive or a dump. If r is an io.ReaderAt, m must have its size.
func (w *Walker) Stream(ctx context.Context, m Member, r io.Reader) error {
	return w.settle(ctx, m.Name, w.input(ctx, m, r))
}

func (w *Walker) input(ctx context.Context, m Member, r io.Reader) error {
	w.in += m.Size
	took := func(n int) error {
		w.Progress.Add(int64(n))
		if m.Size == 0 { // a pipe
			w.in += int64(n)
		}
		return context.Cause(ctx)
	}
	if at, ok := r.(io.ReaderAt); ok && startsZip(at) {
		return w.zip(ctx, m, countedAt{at, took}, m.Size)
	}
	return w.member(ctx, m, counted{r, took})
}

// settle returns an error only if the walk must end.
func (w *Walker) settle(ctx context.Context, name string, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if w.refusal == nil && err != nil {
		w.Damaged(name, err)
	}
	return w.refusal
}

func (w *Walker) member(ctx context.Context, m Member, r io.Reader) error {
	if err := w.enter(m.depth, 1); err != nil {
		return err
	}
	return w.content(ctx, m, r)
}

func (w *Walker) content(ctx context.Context, m Member, r io.Reader) error {
	head, r := peek(r)
	if open := decompressorFor(head); open != nil {
		return w.compressed(ctx, m, r, open)
	}
	switch {
	case isTar(head):
		return w.tar(ctx, m, r)
	case isZip(head):
		return w.zipStream(ctx, m, r)
	case isBinary(m.Name, head):
		w.skip(m)
		return nil
	case len(head) < shortestRecord:
		w.skip(m)
		_, err := io.Copy(io.Discard, r) // it may be short for an error
		return err
	case isDump(head):
		return w.dump(ctx, m, charset.NewReader(r), head)
	}
	taken, err := w.Visit(m, charset.NewReader(r))
	if !taken {
		w.skip(m)
	}
	return err
}

func (w *Walker) skip(m Member) {
	w.Skipped++
	w.SkippedBytes += m.Size
}

// peek returns the first headSize bytes of r, and a reader that still has them, and any error that they met.
func peek(r io.Reader) (head []byte, whole io.Reader) {
	head, err := io.ReadAll(io.LimitReader(r, headSize))
	if err == nil && len(head) < headSize {
		return head, bytes.NewReader(head)
	}
	if err != nil {
		r = failed{err}
	}
	return head, io.MultiReader(bytes.NewReader(head), r)
}

type failed struct{ err error }

func (f failed) Read([]byte) (int, error) { return 0, f.err }

// isBinary lets zeros pass in a file that is called a log: a crash or copytruncate leaves them there.
func isBinary(name string, head []byte) bool {
	const sample = 512
	text := new(charset.Decoder).Decode(head[:min(len(head), sample)])
	return bytes.IndexByte(text, 0) >= 0 && !strings.Contains(filepath.Base(name), ".log")
}

// Holds reports whether r starts as an archive or a dump does, and not as one log.
func Holds(r io.Reader) bool {
	plain, err := Decompress(r)
	if err != nil {
		return false // whoever reads it as a log reports that
	}
	head, _ := peek(plain)
	return isTar(head) || isZip(head) || isDump(head) || decompressorFor(head) != nil
}
