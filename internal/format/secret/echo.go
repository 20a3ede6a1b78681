package secret

import (
	"regexp"
	"strings"
)

// An error is a chain of clauses with ": " between them. After some clauses, it can repeat any part of a request.

const clauseEnd = ": "

// echo is such a clause.
type echo struct {
	// ends is how the clause ends, and holds is more of it.
	ends, holds string
	follows     sequel
}

// sequel is what can follow an echo's clause.
type sequel uint8

const (
	// values are the request's own.
	values sequel = iota
	// words are those of a policy or a validation, which an operator needs. They can quote values.
	words
	// callFailure is why a webhook's call failed, which can be its whole answer.
	callFailure
)

// echoes come from apiserver's admission plugins, apimachinery's api/errors, managedfields and strategicpatch, and client-go's request log.
var echoes = [...]echo{
	{" denied the request", "", words},
	{" denied request", "", words},
	{`" is invalid`, "", words},
	{`"`, "failed calling webhook ", callFailure},
	{`"`, "failed calling admission webhook ", callFailure},
	{" failed", "conversion webhook for ", callFailure},
	{" patch object", "failed to create typed ", values},
	{")", "failed to create typed ", values},
	{" to smd typed", "", values},
	{"Request Body", "", values},
	{"Response Body", "", values},
}

// echoEnds marks the last byte of each, so that most clauses need no look at the list.
var echoEnds = func() (marked [256]bool) {
	for _, e := range echoes {
		marked[e.ends[len(e.ends)-1]] = true
	}
	return marked
}()

// findEcho returns the first such clause, and where the rest of its error starts.
func findEcho(text string) (found *echo, rest int) {
	for start := 0; ; start = rest {
		length := strings.Index(text[start:], clauseEnd)
		if length < 0 {
			return nil, 0
		}
		clause := text[start : start+length]
		rest = start + length + len(clauseEnd)
		if strings.HasPrefix(text[rest:], "map[") && strings.HasSuffix(clause, "map") { // a failed merge prints the item
			return &echo{follows: values}, rest
		}
		if clause == "" || !echoEnds[clause[length-1]] {
			continue
		}
		for i := range echoes {
			if e := &echoes[i]; strings.HasSuffix(clause, e.ends) && strings.Contains(clause, e.holds) {
				return e, rest
			}
		}
	}
}

// withoutEchoes ends each such error where it may begin to repeat the request.
func withoutEchoes(text string) string {
	found, at := findEcho(text)
	if found == nil {
		return text
	}
	var clean strings.Builder
	errors, written := newErrorEnds(text), 0
	for found != nil {
		rest := text[at:errors.endOf(at)]
		if safe := found.follows.safeLen(rest); safe < len(rest) {
			clean.WriteString(text[written : at+safe])
			clean.WriteString(Mark)
			written = at + len(rest)
		}
		at += len(rest)
		var ahead int
		found, ahead = findEcho(text[at:])
		at += ahead
	}
	if written == 0 {
		return text
	}
	return clean.String() + text[written:]
}

// safeLen returns how much of the rest of an error repeats nothing.
func (s sequel) safeLen(rest string) int {
	switch s {
	case words:
		return len(plainWords.FindString(rest))
	case callFailure:
		known := knownCallError(rest)
		return known + words.safeLen(rest[known:])
	default:
		return 0
	}
}

// knownCallError returns how much of why a call failed is in client-go's own words.
func knownCallError(why string) int {
	if unanswered.MatchString(why) {
		return len(why)
	}
	return len(callError.FindString(why))
}

// plainWords matches words and names such as "readinessProbe" and "node-2". What has quotes, brackets,
// a number of its own, or digits among its letters may be a value.
var plainWords = regexp.MustCompile(`^(?:[A-Za-z][a-z]{0,19}(?:[A-Z][a-z]{2,19}|[-./'](?:[a-z]{1,20}|\d{1,4}))*[.,:;]?(?: +|$))*`)

// unanswered matches the start of the errors of a call that got no answer.
var unanswered = regexp.MustCompile(`^(?:failed to call webhook: )?(?:Post |context |dial |net/http: |http2: |x509: |tls: |client rate limiter |could not get REST client: )`)

// callError matches the fixed words of the others, after which client-go's rest package can repeat the answer's body.
var callError = regexp.MustCompile(`^(?:failed to call webhook: )?(?:(?:unexpected )?EOF|an error on the server |received invalid webhook response: |` +
	`the server (?:could not find the requested resource|is currently unable to handle the request|rejected our request for an unknown reason))?`)
