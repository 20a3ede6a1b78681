package secret

import "strings"

// isEscaped reports whether an odd number of backslashes stands before the byte at that place.
func isEscaped(text string, at int) bool {
	return (at-len(strings.TrimRight(text[:at], `\`)))%2 == 1
}

// quotedLen takes the rest of a quoted string, and returns the place of its closing quote, or else the text's length.
func quotedLen(text string) int {
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			return at
		}
	}
	return len(text)
}

// endsInQuotes reports whether what follows the text is inside a quoted value. It goes by the nearest quote,
// since free text leaves its own unescaped, and they cannot be counted.
func endsInQuotes(text string) bool {
	line := text[strings.LastIndexByte(text, '\n')+1:]
	at := strings.LastIndexByte(line, '"')
	if at < 0 {
		return false
	}
	return at == 0 || isEscaped(line, at) || line[at-1] == '=' || line[at-1] == ':' || strings.HasSuffix(line[:at], `": `)
}
