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

// Text returns the text in r, without its compression or any zeros before it.
func Text(r io.Reader) (*bufio.Reader, error) {
	text := bufio.NewReaderSize(r, charset.SampleSize)
	if magic, _ := text.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) { // a short read shows again below
		unzipped, err := gzip.NewReader(text)
		if err != nil {
			return nil, err
		}
		text = bufio.NewReaderSize(&stickyError{Reader: unzipped}, charset.SampleSize)
	}
	for padded := false; ; padded = true {
		head, err := text.Peek(charset.SampleSize)
		zeros := len(head) - len(bytes.TrimLeft(head, "\x00"))
		switch {
		case len(head) == 0 && !errors.Is(err, io.EOF):
			return nil, err
		case len(head) == 0 && padded, zeros == 0 && !charset.IsText(head):
			return nil, ErrNotText
		case zeros == 0:
			return text, nil
		}
		_, _ = text.Discard(zeros) // they are buffered
	}
}

// stickyError repeats an error, which bufio would report to Peek alone.
type stickyError struct {
	io.Reader
	err error
}

func (s *stickyError) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.Reader.Read(p)
	}
	return n, s.err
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
