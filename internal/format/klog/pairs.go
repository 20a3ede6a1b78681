package klog

import "strings"

// MaxPairs bounds the pairs read from one record. The rest stay in its body.
const MaxPairs = 256

// Pair is one key and value of a structured record.
type Pair struct {
	Key   string
	Value string
	// Bare says that Value was printed unquoted: JSON from 1.28, Go's %+v before.
	Bare bool
}

// AppendPairs reads a structured body, `"message" key=value ...`, and appends its pairs to dst.
// It reports false, and leaves dst as it was, for free text that merely starts with a quote.
func AppendPairs(dst []Pair, body string) (message string, pairs []Pair, ok bool) {
	message, rest, ok := CutQuoted(body)
	if !ok {
		return "", dst, false
	}
	pairs = dst
	for len(pairs)-len(dst) < MaxPairs {
		rest = strings.TrimLeft(rest, " ")
		if rest == "" {
			break
		}
		n := keyLen(rest)
		if n <= 0 && len(pairs) > len(dst) {
			n = spacedKeyLen(rest)
		}
		if n <= 0 {
			return message, pairs, len(pairs) > len(dst)
		}
		pair := Pair{Key: rest[:n]}
		pair.Value, pair.Bare, rest = cutValue(rest[n+1:])
		pairs = append(pairs, pair)
	}
	return message, pairs, true
}

// Lookup returns the value of the first pair with the given key.
func Lookup(pairs []Pair, key string) string {
	for i := range pairs {
		if pairs[i].Key == key {
			return pairs[i].Value
		}
	}
	return ""
}

// OpensValue reports whether the next line belongs to a multi-line value that this line starts.
func OpensValue(line string) bool {
	return strings.HasSuffix(strings.TrimRight(line, " "), "=<")
}

const maxKeyLen = 128

// keyLen returns the length of the key that starts s, which is not positive if there is none.
func keyLen(s string) int {
	for i := range min(len(s), maxKeyLen) {
		switch s[i] {
		case '=':
			return i
		case ' ', '"', '\n', '{', '[':
			return -1
		}
	}
	return -1
}

// spacedKeyLen accepts a key of several words, since klog does not check keys.
func spacedKeyLen(s string) int {
	n := strings.IndexAny(s[:min(len(s), maxKeyLen)], "=\"\n")
	if n <= 0 || s[n] != '=' {
		return -1
	}
	return n
}

func cutValue(s string) (value string, bare bool, rest string) {
	if value, rest, ok := CutQuoted(s); ok {
		return value, false, rest
	}
	if value, rest, ok := cutMultiline(s); ok {
		return value, false, rest
	}
	n := bareLen(s)
	return strings.TrimRight(s[:n], " "), true, s[n:]
}

// cutMultiline reads "<", lines behind one tab each, and " >".
func cutMultiline(s string) (value, rest string, ok bool) {
	s, ok = strings.CutPrefix(s, "<")
	if !ok {
		return "", "", false
	}
	lines, ok := strings.CutPrefix(strings.TrimLeft(s, " "), "\n")
	if !ok {
		// In a flattened copy the line breaks are spaces.
		if !strings.HasPrefix(s, " ") {
			return "", "", false
		}
		value, rest, _ = strings.Cut(s, " >")
		return strings.TrimSpace(value), rest, true
	}
	var text strings.Builder
	for line := range strings.Lines(lines) {
		if after, closed := strings.CutPrefix(strings.TrimLeft(line, " "), ">"); closed {
			rest = lines[len(line)-len(after):]
			break
		}
		text.WriteString(strings.TrimPrefix(line, "\t"))
		lines = lines[len(line):]
	}
	return strings.TrimSuffix(text.String(), "\n"), rest, true
}

// bareLen finds the next " key=" that is outside brackets and quotes.
func bareLen(s string) int {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case '"':
			n := QuotedLen(s[i:])
			if n < 0 {
				return len(s)
			}
			i += n - 1
		case ' ':
			if depth <= 0 && keyLen(s[i+1:]) > 0 {
				return i
			}
		case '\n':
			return i
		}
	}
	return len(s)
}
