package secret

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/format/audit"
)

// knownReasons are the server's own. A webhook can put any text there.
var knownReasons = []string{"BadRequest", "Conflict", "Forbidden", "InternalError", "Invalid"}

// cleanStatus takes an event's Status as JSON. Its details repeat its message, so they go with any part of that.
func cleanStatus(text string, isRead bool) string {
	if !strings.Contains(text, `"message`) && !strings.Contains(text, `"reason`) {
		return text
	}
	status := gjson.Parse(text)
	if status.Type == gjson.String { // JSON in a table's cell
		status = gjson.Parse(status.Str)
	}
	code, message := int(status.Get("code").Int()), status.Get("message").Str
	clean := cleanMessage(message, audit.HTTPStatus(code), isRead)
	if clean == message && !strings.HasSuffix(message, Mark) && !strings.Contains(message, " denied the request") {
		return text
	}
	kept := struct {
		Status  string `json:"status"`
		Message string `json:"message"`
		Reason  string `json:"reason,omitempty"`
		Code    int    `json:"code"`
	}{Status: "Failure", Message: clean, Code: code}
	if reason := status.Get("reason").Str; slices.Contains(knownReasons, reason) {
		kept.Reason = reason
	}
	encoded, _ := json.Marshal(kept) // its fields cannot fail to encode
	return string(encoded)
}

// cleanMessage keeps of a refused write only what is known to quote nothing of it.
func cleanMessage(message string, status int, isRead bool) string {
	if found, at := findEcho(message); found != nil {
		if found.follows == callFailure {
			return endAt(message, at+knownCallError(message[at:]))
		}
		return endAt(message, at)
	}
	isAboutBody := status == http.StatusBadRequest || status == http.StatusUnprocessableEntity || status == http.StatusInternalServerError
	if isRead || !isAboutBody || audit.IsPlainFailure(message) {
		return message
	}
	rest := strings.TrimPrefix(message, "Internal error occurred: ")
	firstClause := strings.SplitAfterN(rest, clauseEnd, 2)[0]
	return endAt(message, len(message)-len(rest)+words.safeLen(firstClause))
}

func endAt(text string, end int) string {
	if end == len(text) {
		return text
	}
	return text[:end] + Mark
}
