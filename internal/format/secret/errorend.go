package secret

import (
	"regexp"
	"strings"
)

var (
	blockMarker = regexp.MustCompile(`Trace\[\d+\]:`)
	// stepTail follows a step's error: its length, its clock, and the line break in any spelling.
	stepTail = regexp.MustCompile(` \(?(?:total time: )?\d+ms(?: \(\d\d:\d\d:\d\d\.\d+\))?\]*(?:\s|\\n|\\r)*$`)
)

// longestTail bounds the search for a stepTail. A block is at most 256 deep.
const longestTail = 512

// errorEnds finds where the errors in one record end.
type errorEnds struct {
	text string
	// marker starts each line of the record's Trace block, if it has one, from the place first on.
	marker string
	first  int
	// passed is the end of the last error.
	passed int
}

func newErrorEnds(text string) *errorEnds {
	e := &errorEnds{text: text}
	if place := blockMarker.FindStringIndex(text); place != nil {
		e.marker, e.first = text[place[0]:place[1]], place[0]
	}
	return e
}

// endOf takes a place inside an error, after the last one. An error ends with its step, its quoted value, or else its record.
func (e *errorEnds) endOf(at int) int {
	rest := e.text[at:]
	switch {
	case e.marker != "" && e.first < at:
		e.passed = at + e.stepErrorLen(rest)
	case endsInQuotes(e.text[e.passed:at]):
		e.passed = at + quotedLen(rest)
	default:
		e.passed = len(e.text)
	}
	return e.passed
}

// stepErrorLen goes by the next marker, since an error can have line breaks, but cannot know the block's number.
func (e *errorEnds) stepErrorLen(rest string) int {
	step, _, _ := strings.Cut(rest, e.marker)
	searched := max(len(step)-longestTail, 0)
	if tail := stepTail.FindStringIndex(step[searched:]); tail != nil {
		return searched + tail[0]
	}
	return len(strings.TrimRight(step, " \n"))
}
