package bundle

import (
	"fmt"
	"io"
)

// Limits bound the work and the temporary files that a small input can cause.
type Limits struct {
	// Depth counts layers of archive and compression, so a tar.gz is two.
	Depth, Entries int
	// What comes out of compression can be Ratio times the size of the input, and Grace bytes more.
	Ratio, Grace int64
}

// DefaultLimits are the command's. docs/limits.md states them.
var DefaultLimits = Limits{Depth: 10, Entries: 200_000, Ratio: 200, Grace: 512 << 20}

// LimitError refuses an input that is past one of the Limits.
type LimitError string

func (e LimitError) Error() string {
	return "refused: " + string(e) + "; unpack the logs that matter, and name those"
}

// refuse remembers its error, since a decompressor may pass on another in its place.
func (w *Walker) refuse(format string, args ...any) error {
	if w.refusal == nil {
		w.refusal = LimitError(fmt.Sprintf(format, args...))
	}
	return w.refusal
}

func (w *Walker) enter(depth, entries int) error {
	w.entries += entries
	switch {
	case depth > w.Limits.Depth:
		return w.refuse("archives and compression are nested past the limit of %d deep", w.Limits.Depth)
	case w.entries > w.Limits.Entries:
		return w.refuse("it is past the limit of %d entries", w.Limits.Entries)
	default:
		return w.refusal
	}
}

func (w *Walker) expand(n int) error {
	w.expanded += int64(n)
	if w.expanded > w.Limits.Grace+w.Limits.Ratio*w.in {
		return w.refuse("it expands past the limit of %d times its size plus %d MiB", w.Limits.Ratio, w.Limits.Grace>>20)
	}
	return nil
}

// counted tells took of each read, and stops at its error.
type counted struct {
	r    io.Reader
	took func(n int) error
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if stop := c.took(n); stop != nil {
		return n, stop
	}
	return n, err
}

type countedAt struct {
	r    io.ReaderAt
	took func(n int) error
}

func (c countedAt) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.r.ReadAt(p, offset)
	if stop := c.took(n); stop != nil {
		return n, stop
	}
	return n, err
}
