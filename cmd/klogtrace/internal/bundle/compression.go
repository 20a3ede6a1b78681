package bundle

import (
	"bufio"
	"bytes"
	"context"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// maxWindow bounds the memory that a zstd stream can ask for. It is the zstd command's own bound.
const maxWindow = 128 << 20

// pastGzip bounds the expansion of a single log. gzip cannot reach it, but zstd can go thirty times as far.
const pastGzip = 1100

// With one goroutine, a zstd reader starts none of its own, and needs no Close.
var zstdOptions = []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)}

type decompressor func(io.Reader) (io.Reader, error)

func decompressorFor(head []byte) decompressor {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		return func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstdOptions...) }
	case bytes.HasPrefix(head, []byte("\xfd7zX")):
		return func(r io.Reader) (io.Reader, error) { return xz.NewReader(bufio.NewReader(r)) } // it asks for one byte at a time
	default:
		return nil
	}
}

// Decompress removes one layer of gzip, zstd or xz from r, if it has one.
func Decompress(r io.Reader) (io.Reader, error) {
	const longestMagic = 4
	buffered := bufio.NewReader(r)
	magic, err := buffered.Peek(longestMagic)
	if err != nil {
		return io.MultiReader(bytes.NewReader(magic), failed{err}), nil //nolint:nilerr // it shows after the bytes before it
	}
	open := decompressorFor(magic)
	if open == nil {
		return buffered, nil
	}
	budget := Walker{Limits: Limits{Ratio: pastGzip, Grace: DefaultLimits.Grace}}
	plain, err := open(counted{buffered, func(n int) error {
		budget.in += int64(n)
		return nil
	}})
	if err != nil {
		return nil, err
	}
	return counted{plain, budget.expand}, nil
}

func (w *Walker) compressed(ctx context.Context, m Member, r io.Reader, open decompressor) error {
	m.depth++
	m.OnDisk = m.OnDisk && m.depth == 1 // Decompress removes only one layer
	if err := w.enter(m.depth, 0); err != nil {
		return err
	}
	plain, err := open(r)
	if err != nil {
		return err
	}
	return w.content(ctx, m, w.expanding(ctx, plain))
}

func (w *Walker) expanding(ctx context.Context, r io.Reader) io.Reader {
	return counted{r, func(n int) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return w.expand(n)
	}}
}
