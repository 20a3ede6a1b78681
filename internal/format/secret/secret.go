// Package secret takes out of a log's text what a request or its response can have put there:
// their objects, the errors that quote those, and the command of an exec.
package secret

import (
	"strconv"

	"github.com/klogtrace/klogtrace/internal/format/audit"
)

// Mark stands where text was left out.
const Mark = "…"

// OutOfEvent cleans the text of an event that was parsed. The result is valid JSON.
func OutOfEvent(text string, e *audit.Event) string {
	if e.Query != "" || e.Message != "" {
		text = WithoutCommands(text)
	}
	if !e.MayHoldObjects() {
		return text
	}
	text, _ = withoutMembers(text, audit.IsRead(e.Verb), true)
	return text
}

// OutOfText cleans any other text, which may be a piece of an event. Cleaning it again changes nothing.
// endsInObject says that the text ended inside an object, whose rest may follow.
func OutOfText(text string) (clean string, endsInObject bool) {
	text = withoutEchoes(withoutStoredValue(WithoutCommands(text)))
	if !mentionsEvent(text) {
		return text, false
	}
	return outOfPiece(text)
}

// OutOfCutEvent cleans text that starts as an event, and cannot be parsed.
func OutOfCutEvent(text string) string {
	text, _ = outOfPiece(WithoutCommands(text))
	return withoutEchoes(text)
}

// IsIn reports whether OutOfText would change the text.
func IsIn(text string) bool {
	clean, _ := OutOfText(text)
	return clean != text
}

// IsInMember is IsIn for one member of an event. Its value is JSON.
func IsInMember(key, value string) bool {
	member := "{" + strconv.Quote(key) + ":" + value + "}"
	clean, _ := withoutMembers(member, false, true)
	return clean != member || IsIn(member)
}
