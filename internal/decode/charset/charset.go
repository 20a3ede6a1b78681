// Package charset turns the bytes of a file into UTF-8, and tells text from other data.
package charset

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

const (
	utf8Name    = "utf-8"
	utf16LEName = "utf-16le"
	utf16BEName = "utf-16be"
)

// Decoder converts one file, fed in pieces from its start. Its fields are stored in checkpoints.
type Decoder struct {
	// Name is the encoding, once the first two bytes have shown it.
	Name string `json:"name,omitempty"`
	// Held is the start of a character that the last piece cut, of at most three bytes.
	Held []byte `json:"held,omitempty"`
}

// Decode returns p as UTF-8. A byte order mark comes out as U+FEFF.
func (d *Decoder) Decode(p []byte) []byte {
	if d.Name == utf8Name {
		return p
	}
	if len(d.Held) > 0 {
		p, d.Held = append(slices.Clip(d.Held), p...), nil
	}
	if d.Name == "" {
		switch {
		case len(p) == 0, len(p) == 1 && p[0] >= 0xfe:
			d.Held = bytes.Clone(p)
			return nil
		case bytes.HasPrefix(p, []byte{0xff, 0xfe}):
			d.Name = utf16LEName
		case bytes.HasPrefix(p, []byte{0xfe, 0xff}):
			d.Name = utf16BEName
		default:
			d.Name = utf8Name
			return p
		}
	}
	order := unicode.LittleEndian
	if d.Name == utf16BEName {
		order = unicode.BigEndian
	}
	text := make([]byte, len(p)/2*3+utf8.UTFMax)
	// With room for the worst case, the only error is a cut character, which is kept for later.
	written, read, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Transform(text, p, false)
	d.Held = bytes.Clone(p[read:])
	return text[:written]
}

// SampleSize is how much of a file's start IsText wants to see.
const SampleSize = 64 << 10

// IsText reports whether a file that starts with head can be a log.
// Leading zeros say nothing: copytruncate leaves them when the writer does not append.
func IsText(head []byte) bool {
	sample := bytes.TrimLeft(new(Decoder).Decode(head[:min(len(head), SampleSize)]), "\x00")
	odd := 0
	for _, r := range string(sample) {
		if r == utf8.RuneError || r < ' ' && (r < '\t' || r > '\r') && r != '\x1b' {
			odd++
		}
	}
	return odd*10 <= len(sample) || klog.IndexHeader(string(sample)) >= 0
}
