package cloudexport

import (
	"bytes"
	"io"

	"github.com/klogtrace/klogtrace/internal/decode/charset"
)

const (
	byteOrderMark = "\uFEFF"
	bufferSize    = 64 << 10
)

// utf8Reader turns a file's bytes into UTF-8. It repeats an error, which a bufio.Reader reports only once.
type utf8Reader struct {
	raw     io.Reader
	charset charset.Decoder
	buf     []byte
	text    []byte // decoded and not yet read
	err     error
}

func (r *utf8Reader) Read(p []byte) (int, error) {
	if r.buf == nil {
		r.buf = make([]byte, bufferSize)
	}
	for len(r.text) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		var n int
		n, r.err = r.raw.Read(r.buf)
		r.text = r.charset.Decode(r.buf[:n])
	}
	n := copy(p, r.text)
	r.text = r.text[n:]
	return n, nil
}

func sampleText(head []byte) string {
	return string(bytes.TrimPrefix(new(charset.Decoder).Decode(head), []byte(byteOrderMark)))
}
