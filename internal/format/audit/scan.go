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

// firstKey enters an object, and reads up to its first value. Each value must be taken before nextKey is called.
func (s *scanner) firstKey() (key string, ok bool) {
	if key, ok := s.compactKey('{'); ok && s.depth < maxDepth {
		s.at += len(key) + len(`{"":`)
		s.depth++
		return key, true
	}
	if !s.enter('{', '}') {
		return "", false
	}
	return s.key(), true
}

// nextKey reads up to an object's next value, or else past its end.
func (s *scanner) nextKey() (key string, ok bool) {
	if key, ok := s.compactKey(','); ok {
		s.at += len(key) + len(`,"":`)
		return key, true
	}
	if !s.next('}') {
		return "", false
	}
	return s.key(), true
}

// compactKey looks for lead and a key with no space or escape, as the server writes them.
func (s *scanner) compactKey(lead byte) (key string, ok bool) {
	rest := s.text[s.at:]
	if len(rest) < 2 || rest[0] != lead || rest[1] != '"' {
		return "", false
	}
	end := endOfPlain(rest, 2)
	return rest[2:end], end+1 < len(rest) && rest[end] == '"' && rest[end+1] == ':'
}

func (s *scanner) key() string {
	if s.peek() != '"' {
		s.fail()
	}
	key := s.str()
	if !s.take(':') {
		s.fail()
	}
	return key
}

// skipItems passes over the rest of an array, after an item.
func (s *scanner) skipItems() {
	for s.next(']') {
		s.skip()
	}
}

// str reads a string, or gives "".
func (s *scanner) str() string {
	if s.peek() != '"' {
		s.skip()
		return ""
	}
	start, end := s.at, endOfPlain(s.text, s.at+1)
	if end < len(s.text) && s.text[end] == '"' {
		s.at = end + 1
		return s.text[start+1 : end]
	}
	s.skipString(end)
	if s.failed {
		return ""
	}
	return gjson.Parse(s.text[start:s.at]).Str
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
		s.skipString(s.at + 1)
	case '{':
		for _, ok := s.firstKey(); ok; _, ok = s.nextKey() {
			s.skip()
		}
	case '[':
		if s.enter('[', ']') {
			s.skip()
			s.skipItems()
		}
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

// skipString goes on from a place inside a string.
func (s *scanner) skipString(at int) {
	for {
		at = endOfPlain(s.text, at)
		if at < len(s.text) && s.text[at] == '"' {
			s.at = at + 1
			return
		}
		length := escapeLength(s.text[at:])
		if length == 0 {
			s.fail()
			return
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
	case text[1] == '"' || strings.IndexByte(`\/bfnrt`, text[1]) >= 0:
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
	for ; at <= len(text)-8; at += 8 {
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
