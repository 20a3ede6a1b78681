package klog

import (
	"strconv"
	"strings"
)

// QuotedLen returns the length, quotes included, of the string literal that starts s, or -1.
func QuotedLen(s string) int {
	if s == "" || s[0] != '"' {
		return -1
	}
	for at := 1; ; at++ {
		next := strings.IndexByte(s[at:], '"')
		if next < 0 {
			return -1
		}
		at += next
		backslashes := 0
		for s[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at + 1
		}
	}
}

// CutQuoted removes the Go string literal that starts s, and returns its value.
// Escapes that spell invalid UTF-8 become U+FFFD.
func CutQuoted(s string) (value, rest string, ok bool) {
	n := QuotedLen(s)
	if n < 0 {
		return "", s, false
	}
	if strings.IndexByte(s[:n], '\\') < 0 {
		return s[1 : n-1], s[n:], true
	}
	value, err := strconv.Unquote(s[:n])
	if err != nil {
		return "", s, false
	}
	return strings.ToValidUTF8(value, "\uFFFD"), s[n:], true
}

// EachField visits the KEY=VALUE fields of a logfmt line, and reports whether the line holds nothing else.
func EachField(line string, visit func(key, value string)) bool {
	for rest := line; rest != ""; rest = strings.TrimLeft(rest, " ") {
		key, after, ok := strings.Cut(rest, "=")
		if !ok || strings.Contains(key, " ") {
			return false
		}
		value, after, ok := CutQuoted(after)
		if !ok {
			value, after, _ = strings.Cut(after, " ")
		}
		visit(key, value)
		rest = after
	}
	return true
}
