package secret

import (
	"bytes"
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/audit"
)

// member is a key of an event whose value can hold secrets.
type member struct {
	name string
	// isPrefix says that the key goes on after the name, and isGoogle that it is a Cloud Audit Logs entry's.
	// Those names are too common to count in any other text.
	isPrefix, isGoogle bool
	// isStatus says that the value is cleaned, and not left out.
	isStatus bool
}

var members = [...]member{
	{name: "requestObject"},
	{name: "responseObject"},
	{name: "responseStatus", isStatus: true},
	{name: "patch.webhook.admission.k8s.io/", isPrefix: true},
	{name: "request", isGoogle: true},
	{name: "response", isGoogle: true},
	{name: "status", isGoogle: true, isStatus: true},
	{name: "command.gke.io/command", isGoogle: true},
	// As Log Analytics names its columns.
	{name: "RequestObject"},
	{name: "ResponseObject"},
	{name: "ResponseStatus", isStatus: true},
}

const jsonSpace = " \t\r\n"

// mention is a member's name after a quote.
type mention struct {
	*member
	// quote is the place of that quote. value is that of the member's value, or zero if the name is no key of plain JSON.
	quote, value int
}

func isKey(m mention) bool {
	return m.value > 0
}

// withoutMembers leaves out or cleans each member. Where one's end cannot be found, it leaves out all the rest.
// In an event that is known to be whole only keys count, so that a client's text cannot pass for one.
func withoutMembers(text string, isRead, isWhole bool) (clean string, endsInObject bool) {
	isGoogle := isWhole || strings.Contains(text, "protoPayload")
	var kept []byte
	rest := text
	for at := 0; ; {
		m, found := nextMention(rest, at, isGoogle)
		switch {
		case !found && len(rest) == len(text):
			return text, false
		case !found:
			return string(kept) + rest, false
		case isWhole && !isKey(m):
			at = m.quote + 1
			continue
		}
		end := m.valueEnd(rest)
		if end == 0 {
			return string(kept) + strings.TrimRight(rest[:m.quote], `\`) + Mark, isKey(m)
		}
		if !m.isStatus {
			kept, rest = dropComma(append(kept, rest[:m.quote]...), rest[end:])
			at = 0
			continue
		}
		at = end
		if status := cleanStatus(rest[m.value:end], isRead); status != rest[m.value:end] {
			kept = append(append(kept, rest[:m.value]...), status...)
			rest, at = rest[end:], 0
		}
	}
}

func nextMention(text string, from int, isGoogle bool) (m mention, found bool) {
	for {
		next := strings.IndexByte(text[from:], '"')
		if next < 0 {
			return mention{}, false
		}
		from += next + 1
		if named := memberAt(text[from:], isGoogle); named != nil {
			return mention{member: named, quote: from - 1, value: valueOfKey(text, from-1)}, true
		}
	}
}

func memberAt(text string, isGoogle bool) *member {
	if text == "" || strings.IndexByte("rRpsc", text[0]) < 0 {
		return nil
	}
	for i := range members {
		m := &members[i]
		rest, isNamed := strings.CutPrefix(text, m.name)
		if isNamed && (isGoogle || !m.isGoogle) && (m.isPrefix || rest == "" || rest[0] == '"' || rest[0] == '\\') {
			return m
		}
	}
	return nil
}

// valueOfKey returns the place of the value, if the quote opens a key of plain JSON, and else zero.
func valueOfKey(text string, quote int) int {
	closer := quote + 1 + quotedLen(text[quote+1:])
	if isEscaped(text, quote) || closer >= len(text) {
		return 0
	}
	value, isKey := strings.CutPrefix(strings.TrimLeft(text[closer+1:], jsonSpace), ":")
	if !isKey {
		return 0
	}
	return len(text) - len(strings.TrimLeft(value, jsonSpace))
}

// valueEnd returns zero unless a whole value is there, and its object goes on or ends after it.
func (m mention) valueEnd(text string) int {
	if !isKey(m) {
		return 0
	}
	end := m.value + audit.ValueLen(text[m.value:])
	after := strings.TrimLeft(text[end:], jsonSpace)
	if end == m.value || after == "" || after[0] != ',' && after[0] != '}' {
		return 0
	}
	return end
}

// dropComma takes what stands on either side of a member that is left out.
func dropComma(before []byte, after string) ([]byte, string) {
	if rest, found := strings.CutPrefix(strings.TrimLeft(after, jsonSpace), ","); found {
		return before, strings.TrimLeft(rest, jsonSpace)
	}
	return bytes.TrimSuffix(bytes.TrimRight(before, jsonSpace), []byte(",")), after
}
