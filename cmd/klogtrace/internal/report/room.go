package report

import (
	"encoding/json"
	"fmt"
	"html/template"
	"strings"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// The page stays under 20 MB: its script, style and headline take less than pageBytes leaves.
// Each part has a share, and the requests get what the others do not use.
const (
	pageBytes         = 19_500_000
	pageIncidentBytes = 8_000_000
	pageLeaseBytes    = 4_000_000
	pageMarkBytes     = 4_000_000
	// pageClaimBytes is the share of the standing problems, and that of the planned work.
	pageClaimBytes = 800_000
	// pageListBytes is the share of each of the small lists.
	pageListBytes = 300_000
	// maxSentence bounds, in characters, each sentence above the incidents.
	maxSentence = 2000
)

// room is the bytes that the page, or a part of it, has left.
type room int

// take reports whether the value's JSON fits, and if so makes room for it.
func (r *room) take(value any) bool {
	text, err := json.Marshal(value)
	return err == nil && r.takeBytes(len(text)+len(","))
}

func (r *room) takeBytes(n int) bool {
	if n > int(*r) {
		return false
	}
	*r -= room(n)
	return true
}

// fit returns the first items, as far as they fit into a share of the room.
func fit[T any](r *room, share room, items []T) []T {
	left, n := min(share, *r), 0
	*r -= left
	for n < len(items) && left.take(items[n]) {
		n++
	}
	*r += left
	return append([]T{}, items[:n]...)
}

// fitSentences is fit for paragraphs. The last says how many are left out.
func (r *room) fitSentences(sentences []string) (shown []string) {
	const tags = len(`<p class="note"></p>`)
	*r -= pageListBytes
	left := room(pageListBytes)
	for n, sentence := range sentences {
		sentence = plaintext.Shorten(sentence, maxSentence)
		// A template also escapes the plus sign.
		if !left.takeBytes(tags + len(template.HTMLEscapeString(plaintext.Line(sentence))) + 4*strings.Count(sentence, "+")) {
			shown = append(shown, fmt.Sprintf("The page leaves out %d more of these. --format json has them all.", len(sentences)-n))
			break
		}
		shown = append(shown, sentence)
	}
	*r += left
	return shown
}
