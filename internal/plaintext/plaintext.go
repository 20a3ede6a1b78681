// Package plaintext prepares text for a terminal, or for a bound on its length.
package plaintext

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line spells out each character that could move the cursor, change colours or reorder the text.
func Line(s string) string {
	var safe strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return safe.String()
}

// Count writes a number with its noun, as in "1 file" and "1,787 records".
func Count[N int | int64](n N, noun string) string {
	digits := strconv.FormatInt(int64(n), 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	if n == 1 {
		return digits + " " + noun
	}
	return digits + " " + noun + "s"
}

// Some lists the first n names, and counts the rest.
func Some(names []string, n int) string {
	if len(names) > n {
		return strings.Join(names[:n], ", ") + " and " + strconv.Itoa(len(names)-n) + " more"
	}
	return strings.Join(names, ", ")
}

// Shorten returns a copy of s that has at most n characters.
func Shorten(s string, n int) string {
	if len(s) <= n || utf8.RuneCountInString(s) <= n {
		return strings.Clone(s)
	}
	end := 0
	for range n - 1 {
		_, size := utf8.DecodeRuneInString(s[end:])
		end += size
	}
	return s[:end] + "…"
}

// Clip cuts s to at most n bytes, between characters.
func Clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// Fold returns a line that is safe for a terminal, broken between words and ended.
func Fold(indent, text string, most int) string {
	var out strings.Builder
	width := 0
	for word := range strings.SplitSeq(Line(text), " ") {
		word = Shorten(word, most-len(indent))
		n := utf8.RuneCountInString(word)
		switch {
		case width == 0:
			width, _ = out.WriteString(indent)
		case width+1+n > most:
			out.WriteByte('\n')
			width, _ = out.WriteString(indent + "  ")
		default:
			out.WriteByte(' ')
			width++
		}
		out.WriteString(word)
		width += n
	}
	return out.String() + "\n"
}
