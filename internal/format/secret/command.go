package secret

import (
	"regexp"
	"strings"
)

const commandParameter = "command="

// parameterEnd is an ampersand, as a URL, a web page or JSON spells it.
var parameterEnd = regexp.MustCompile(`&(?:amp;)?|\\+u0026`)

// WithoutCommands leaves out the value of "command" in each URL. An exec or attach sends each of its arguments so.
func WithoutCommands(text string) string {
	if !mayHaveCommand(text) {
		return text
	}
	var clean strings.Builder
	for {
		before, after, found := strings.Cut(text, "?")
		clean.WriteString(before)
		if !found {
			return clean.String()
		}
		query := after[:queryLen(before, after)]
		clean.WriteByte('?')
		writeQuery(&clean, query)
		text = after[len(query):]
	}
}

// mayHaveCommand goes by the equals signs, which are far rarer than the word's first letter.
func mayHaveCommand(text string) bool {
	_, queries, _ := strings.Cut(text, "?")
	for piece := range strings.SplitAfterSeq(queries, "=") {
		if strings.HasSuffix(piece, commandParameter) {
			return true
		}
	}
	return false
}

// queryLen takes the text on either side of a question mark.
func queryLen(before, after string) int {
	opener := strings.LastIndexAny(before, "\" \t\n")
	if opener >= 0 && before[opener] == '"' && !isEscaped(before, opener) {
		line, _, _ := strings.Cut(after, "\n")
		return quotedLen(line)
	}
	if end := strings.IndexAny(after, "\" \t\n"); end >= 0 {
		after = after[:end]
	}
	return len(strings.TrimRight(after, `\:`))
}

func writeQuery(clean *strings.Builder, query string) {
	for query != "" {
		parameter, next := query, len(query)
		if end := parameterEnd.FindStringIndex(query); end != nil {
			parameter, next = query[:end[0]], end[1]
		}
		if strings.HasPrefix(parameter, commandParameter) {
			clean.WriteString(commandParameter + Mark)
		} else {
			clean.WriteString(parameter)
		}
		clean.WriteString(query[len(parameter):next])
		query = query[next:]
	}
}
