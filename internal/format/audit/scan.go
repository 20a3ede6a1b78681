package audit

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// maxDepth bounds the nesting, and so the recursion. It is encoding/json's bound.
const maxDepth = 10_000

// scanner checks JSON and reads it in one pass, where gjson takes one to check and one more for each level.
// Each method that reads a value passes over one of another type. After an error, none reads anything.
type scanner struct {
	text      string
	at, depth int
	failed    bool
}

func (s *scanner) fail() {
	s.at, s.failed = len(s.text), true
}

// finish reports whether what was read is valid, and is all of the text.
func (s *scanner) finish() bool {
	s.peek()
	return !s.failed && s.at == len(s.text)
}

// peek passes over white space, and returns the next byte, or zero at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c > ' ' || c != ' ' && c != '\t' && c != '\n' && c != '\r' {
			return c
		}
	}
	return 0
}

// take passes over c, if that comes next.
func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

// enter reports whether an object or array with these brackets comes next, and has a first item.
func (s *scanner) enter(opener, closer byte) bool {
	if !s.take(opener) {
		s.skip()
		return false
	}
	if s.depth == maxDepth {
		s.fail()
		return false
	}
	if s.take(closer) {
		return false
	}
	s.depth++
	return true
}

// next reports whether another item follows the one that was read.
func (s *scanner) next(closer byte) bool {
	if s.take(',') {
		return true
	}
	if !s.take(closer) {
		s.fail()
	}
	s.depth--
	return false
}

// object calls read with each key of an object. read must take the value.
func (s *scanner) object(read func(key string)) {
	for more := s.enter('{', '}'); more; more = s.next('}') {
		if s.peek() != '"' {
			s.fail()
		}
		key := s.str()
		if !s.take(':') {
			s.fail()
		}
		read(key)
	}
}

// array calls read with the index of each item of an array. read must take the item.
func (s *scanner) array(read func(i int)) {
	for i, more := 0, s.enter('[', ']'); more; i, more = i+1, s.next(']') {
		read(i)
	}
}

// str reads a string, or gives "".
func (s *scanner) str() string {
	if s.peek() != '"' {
		s.skip()
		return ""
	}
	start := s.at
	escaped := s.skipString()
	switch {
	case s.failed:
		return ""
	case escaped:
		return gjson.Parse(s.text[start:s.at]).Str
	default:
		return s.text[start+1 : s.at-1]
	}
}

// raw returns the text of any value.
func (s *scanner) raw() string {
	s.peek()
	start := s.at
	s.skip()
	return s.text[start:s.at]
}

// skip passes over any value.
func (s *scanner) skip() {
	switch s.peek() {
	case '"':
		s.skipString()
	case '{':
		s.object(func(string) { s.skip() })
	case '[':
		s.array(func(int) { s.skip() })
	default:
		s.skipWord()
	}
}

// skipWord passes over a number, true, false or null.
func (s *scanner) skipWord() {
	start := s.at
	for s.at < len(s.text) && isInWord(s.text[s.at]) {
		s.at++
	}
	if !gjson.Valid(s.text[start:s.at]) {
		s.fail()
	}
}

func isInWord(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || c == '-' || c == '+' || c == '.' || c == 'E'
}

// skipString starts at the opening quote, and reports whether the string has an escape.
func (s *scanner) skipString() (escaped bool) {
	for at := s.at + 1; ; escaped = true {
		at = endOfPlain(s.text, at)
		if at < len(s.text) && s.text[at] == '"' {
			s.at = at + 1
			return escaped
		}
		length := escapeLength(s.text[at:])
		if length == 0 {
			s.fail()
			return false
		}
		at += length
	}
}

// escapeLength returns the length of the escape that text starts with, or zero.
func escapeLength(text string) int {
	const short, long = len(`\n`), len(`\u0026`)
	switch {
	case len(text) < short || text[0] != '\\':
		return 0
	case strings.IndexByte(`"\/bfnrt`, text[1]) >= 0:
		return short
	case text[1] == 'u' && len(text) >= long && isHex(text[short:long]):
		return long
	default:
		return 0
	}
}

func isHex(digits string) bool {
	return !strings.ContainsFunc(digits, func(r rune) bool { return !unicode.Is(unicode.ASCII_Hex_Digit, r) })
}

// endOfPlain returns the place of the first quote, backslash or control character from at, or else the text's length.
func endOfPlain(text string, at int) int {
	// Eight bytes at a time. A byte's top bit is set by the subtraction if it was below what is subtracted.
	const each, tops = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64([]byte(text[at : at+8]))
		quotes, backslashes, controls := (word^each*'"')-each, (word^each*'\\')-each, word-each*' '
		if found := (quotes | backslashes | controls) &^ word & tops; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at
}
