// Package logfile knows what the receiver and the command both need of a log on disk:
// how to open it, and what its name says of its rotation.
package logfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/charset"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
)

// ErrNotText refuses a file that is no log.
var ErrNotText = errors.New("not a text file; a log is text in UTF-8 or UTF-16, which may be gzipped")

// Text returns the text in r as UTF-8, without its compression or any zeros before it.
func Text(r io.Reader) (io.Reader, error) {
	raw := bufio.NewReader(r)
	magic, _ := raw.Peek(2) // an error shows again below
	if bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, err
		}
		raw = bufio.NewReader(unzipped)
	}
	return charset.NewReader(raw), skipZeros(raw)
}

// skipZeros passes over the hole that copytruncate leaves when the writer does not append.
func skipZeros(r *bufio.Reader) error {
	for padded := false; ; padded = true {
		_, err := r.Peek(1)
		switch {
		case errors.Is(err, io.EOF) && padded:
			return ErrNotText
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		buffered, _ := r.Peek(r.Buffered())
		rest := bytes.TrimLeft(buffered, "\x00")
		if _, err := r.Discard(len(buffered) - len(rest)); err != nil || len(rest) > 0 {
			return err
		}
	}
}

// Survey looks for the year and zone of a file's text from offset on; see decode.Survey.
func Survey(ctx context.Context, path string, offset int64) wallclock.Hint {
	unknown := wallclock.Hint{NotAfter: time.Now()}
	file, err := os.Open(path)
	if err != nil {
		return unknown // it was rotated away, so it is recent
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()

	info, err := file.Stat()
	if err != nil {
		return unknown
	}
	text, err := Text(io.NewSectionReader(file, offset, info.Size()))
	if err != nil {
		return wallclock.Hint{NotAfter: info.ModTime()}
	}
	return decode.Survey(text, info.ModTime())
}
