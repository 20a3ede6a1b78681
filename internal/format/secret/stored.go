package secret

import (
	"regexp"
	"strings"
)

// storedValue runs from the value of etcd's PutRequest, in protobuf's old or new text, to the error after the request.
// Quotes cannot show its end, since each wrapper escapes them once more.
var storedValue = regexp.MustCompile(`(?s)(_put:[<{].*?value:)\\*"(?:.*([>}] ?: )|.*)`)

// withoutStoredValue leaves out the object that kine prints, whole, with a write that failed.
func withoutStoredValue(text string) string {
	if !strings.Contains(text, "_put:") || !strings.Contains(text, "value:") {
		return text
	}
	return storedValue.ReplaceAllString(text, "${1}"+Mark+"${2}")
}
