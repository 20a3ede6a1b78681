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
