package unwrap

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

const (
	maxPrefixLen = 512
	maxShapes    = 64
)

// Prefixes removes prefixes of no known shape, such as stern's or minikube's. It finds one by the
// payload behind it, and remembers it for the lines in between, which have no mark of their own.
type Prefixes struct {
	shapes []string // newest last
}

// Peel removes a prefix, and reports whether it found one.
func (p *Prefixes) Peel(l *Line) bool {
	if l.Text == "" || l.Text[0] == '{' {
		return false
	}
	// What is remembered comes first, so that a line that quotes a header is not cut there.
	n := p.remembered(l.Text)
	if n < 0 || strings.TrimSpace(l.Text[:n]) == "" {
		if found := payloadOffset(l.Text); found > 0 {
			n = found
			p.remember(l.Text[:n])
		}
	}
	if n <= 0 {
		return false
	}
	l.Prefix, l.Text = l.Text[:n], l.Text[n:]
	l.readPrefix()
	return true
}

// remembered returns the length of the longest known prefix that text starts with, or -1.
func (p *Prefixes) remembered(text string) int {
	longest := -1
	for _, shape := range p.shapes {
		longest = max(longest, matchShape(shape, text))
	}
	return longest
}

func (p *Prefixes) remember(prefix string) {
	if slices.Contains(p.shapes, prefix) {
		return
	}
	if len(p.shapes) == maxShapes {
		p.shapes = slices.Delete(p.shapes, 0, 1)
	}
	p.shapes = append(p.shapes, strings.Clone(prefix))
}

// matchShape returns how much of text equals shape, where any number equals any other, or -1.
func matchShape(shape, text string) int {
	rest := text
	for shape != "" {
		switch {
		case rest == "" && shape == " ": // an empty line whose last space was trimmed
			return len(text)
		case rest == "":
			return -1
		case isNumber(shape[:1]) && isNumber(rest[:1]):
			shape, rest = skipDigits(shape), skipDigits(rest)
		case shape[0] == rest[0]:
			shape, rest = shape[1:], rest[1:]
		default:
			return -1
		}
	}
	return len(text) - len(rest)
}

// payloadOffset returns where a payload, or a wrapper that may hold one, starts within text, or -1.
func payloadOffset(text string) int {
	for at := 1; at < min(len(text), maxPrefixLen); at++ {
		switch before := text[at-1]; {
		case before < ' ' && before != '\t':
			return -1
		case before == '"', before < utf8.RuneSelf && unicode.IsLetter(rune(before)):
			continue
		}
		rest := text[at:]
		if IsPayload(rest) || text[at-1] == ' ' && startsWrapper(rest) {
			if !utf8.ValidString(text[:at]) {
				return -1
			}
			return at
		}
	}
	return -1
}

func startsWrapper(text string) bool {
	const longestStart = len("2006-01-02T15:04:05.999999999+00:00 stderr F ")
	return strings.HasPrefix(text, `{"log":"`) || strings.HasPrefix(text, `time="`) ||
		peelCRI(&Line{Text: text[:min(len(text), longestStart)]})
}

// readPrefix takes a timestamp from the prefix, and as its source the words that do not change from line to line.
func (l *Line) readPrefix() {
	var names []string
	previous := ""
	for word := range strings.FieldsSeq(l.Prefix) {
		bare := strings.Trim(word, "[]():|,<>")
		switch t, ok := klog.ParseTimestamp(bare); {
		case ok:
			l.Time = t
		case isTime(bare):
			if t, ok := klog.ParseTimestamp(previous + " " + bare); ok {
				l.Time = t
			} else if len(previous) <= 2 && isNumber(previous) && len(names) > 0 {
				names = names[:len(names)-1] // the month's name
			}
		case !strings.ContainsFunc(bare, unicode.IsLetter), isLevel(bare), strings.Contains(bare, ".go:"):
		default:
			// grep -n puts a line number after the file's name.
			if name, number := cutLast(bare, ':'); isNumber(number) {
				bare = name
			}
			names = append(names, bare)
		}
		previous = bare
	}
	l.addSource(strings.Join(names, " "))
}

func cutLast(s string, sep byte) (before, after string) {
	if at := strings.LastIndexByte(s, sep); at >= 0 {
		return s[:at], s[at+1:]
	}
	return "", s
}

func isLevel(word string) bool {
	switch strings.ToUpper(word) {
	case "DEBUG", "DEFAULT", "INFO", "NOTICE", "WARN", "WARNING", "ERROR", "FATAL", "STDOUT", "STDERR":
		return true
	}
	return false
}
