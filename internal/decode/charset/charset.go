// Package charset turns the bytes of a file into UTF-8. A byte order mark at the start names the encoding,
// and is removed. A file without one passes unchanged, invalid bytes included.
package charset

import (
	"bytes"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const utf8Name = "utf-8"

// marks holds each encoding's byte order mark, under the name that checkpoints store.
var marks = map[string][]byte{
	utf8Name:   {0xef, 0xbb, 0xbf},
	"utf-16le": {0xff, 0xfe},
	"utf-16be": {0xfe, 0xff},
}

// Decoder converts one file, fed in pieces from its start. Its fields are stored in checkpoints.
type Decoder struct {
	// Name is the encoding, once the first bytes have shown it.
	Name string `json:"name,omitempty"`
	// Held is the start of a character that the last piece cut, of at most three bytes.
	Held []byte `json:"held,omitempty"`
}

// Decode returns p as UTF-8.
func (d *Decoder) Decode(p []byte) []byte {
	if d.Name == utf8Name {
		return p
	}
	// A transformer cannot be stored, so each piece gets a new one, which is shown the file's mark again.
	raw := slices.Concat(marks[d.Name], d.Held, p)
	d.Name = nameOf(raw)
	if d.Name == "" {
		d.Held = raw
		return nil
	}
	text := make([]byte, 2*len(raw))
	// With room for the worst case, the only error is a cut UTF-16 character, which is held.
	written, read, _ := unicode.BOMOverride(transform.Nop).Transform(text, raw, d.Name == utf8Name)
	d.Held = bytes.Clone(raw[read:])
	return text[:written]
}

// nameOf returns "" while start could be a mark and no more.
func nameOf(start []byte) string {
	for name, mark := range marks {
		if bytes.HasPrefix(mark, start) {
			return ""
		}
		if bytes.HasPrefix(start, mark) {
			return name
		}
	}
	return utf8Name
}

// NewReader returns r as UTF-8. Unlike transform.NewReader, it adds no U+FFFD for half a character
// at the end, which would spoil the last line: head and grep cut UTF-16 inside its newline.
func NewReader(r io.Reader) io.Reader {
	return &reader{raw: r}
}

type reader struct {
	raw     io.Reader
	decoder Decoder
	// text is decoded and not yet read. Where it is a part of the caller's buffer it fits there, so none of that is kept.
	text []byte
	err  error
}

func (r *reader) Read(p []byte) (int, error) {
	for len(r.text) == 0 && len(p) > 0 {
		if r.err != nil {
			return 0, r.err
		}
		n, err := r.raw.Read(p)
		r.text, r.err = r.decoder.Decode(p[:n]), err
	}
	n := copy(p, r.text)
	r.text = r.text[n:]
	return n, nil
}
