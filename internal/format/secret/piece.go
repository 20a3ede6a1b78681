package secret

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/format/audit"
)

// An event can come in pieces, or inside a wrapper that no one removed. Its objects lie between its id and its times.

const (
	idKey    = "auditID"
	timesKey = "requestReceivedTimestamp"

	plainKeyEnd, escapedKeyEnd = `":`, `\`
)

// mentionsEvent is a quick test. Each text starts with a byte that most lines lack.
func mentionsEvent(text string) bool {
	for _, mark := range [...]string{"Object", "Timestamp", "Payload", `Status":`, "/round_"} {
		if strings.Contains(text, mark) {
			return true
		}
	}
	return false
}

// bareObjectKey is an object's key in another notation than JSON, such as logfmt, YAML or Python's.
var bareObjectKey = regexp.MustCompile(`(?:^|[^"])(?:request|response)Object\b`)

func outOfPiece(text string) (clean string, endsInObject bool) {
	// An object can quote another event, whose keys are then escaped. So plain keys come first.
	if HasLostStart(text) || !strings.Contains(text, idKey+plainKeyEnd) && hasLostStart(text, escapedKeyEnd) {
		times := strings.LastIndex(text, `"`+timesKey+plainKeyEnd)
		if times < 0 {
			return Mark, strings.Contains(text, `Object":`)
		}
		text = Mark + text[times:]
	}
	isRead := audit.IsRead(gjson.Get(text, "verb").Str)
	text, endsInObject = withoutMembers(text, isRead, false)
	if !strings.Contains(text, idKey) || !strings.Contains(text, "Object") { // the pattern is slow
		return text, endsInObject
	}
	if key := bareObjectKey.FindStringIndex(text); key != nil {
		return text[:key[0]] + Mark, endsInObject
	}
	return text, endsInObject
}

// HasLostStart reports whether text is a later piece of an event, and so may start inside an object.
func HasLostStart(text string) bool {
	return mentionsEvent(text) && hasLostStart(text, plainKeyEnd)
}

func hasLostStart(text, keyEnd string) bool {
	if beforeID, _, _ := strings.Cut(text, idKey+keyEnd); !mentionsEvent(beforeID) {
		return false
	}
	for _, key := range [...]string{timesKey, "responseObject", "requestObject"} {
		if before, _, found := strings.Cut(text, `"`+key+keyEnd); found {
			return !strings.Contains(before, idKey+keyEnd) && (key != timesKey || strings.TrimSpace(before) != "")
		}
	}
	return false
}

// EndsEvent reports whether a piece of an event has all of it from its times on.
func EndsEvent(text string) bool {
	times := strings.LastIndex(text, `"`+timesKey+plainKeyEnd)
	return times >= 0 && audit.ValueLen("{"+text[times:]) > 0
}
