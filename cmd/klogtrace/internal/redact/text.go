package redact

import (
	_ "embed"
	"net/netip"
	"regexp"
	"strings"
)

const leftOut = "…"

var (
	//go:embed names.txt
	namesFile string
	//go:embed words.txt
	wordsFile string

	// ownNames are Kubernetes' own, and the same in every cluster. plainWords are those of its messages.
	ownNames, plainWords = setOf(namesFile), setOf(wordsFile)

	// token matches an IPv6 address, or else a name.
	token = regexp.MustCompile(`\b[[:xdigit:]]{1,4}(?::[[:xdigit:]]{1,4}){7}\b|(?:\b[[:xdigit:]]{1,4}(?::[[:xdigit:]]{1,4})*)?::[[:xdigit:]][[:xdigit:]:.]*|` +
		`[\pL\pN\pM\p{So}_]+(?:[-.@]+[\pL\pN\pM_]+)*`)
	// measure matches a short number, a length of time, a date, or a version of Kubernetes or of an API.
	measure = regexp.MustCompile(`^(\d{1,6}|(\d+[hm])*\d{1,9}(\.\d+)?(s|ms|µs|ns)|\d{4}-\d\d-\d\d(T\d\d)?|\d\d-[A-Z][a-z]{2}-\d{4}|\d\d(\.\d+)?Z?|v\d((alpha|beta)\d|\.\d+\.\d+)?)$`)
)

func setOf(file string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(strings.ToLower(file)) {
		set[word] = true
	}
	return set
}

func isOwnName(name string) bool {
	return ownNames[name]
}

func isPlain(word string) bool {
	return plainWords[strings.ToLower(word)] || isOwnName(word) || measure.MatchString(word)
}

// Text keeps the plain words of text, gives each name that it knows its pseudonym, and leaves out the rest.
func (r *Redactor) Text(text string) string {
	return token.ReplaceAllStringFunc(text, r.token)
}

func (r *Redactor) token(found string) string {
	if _, err := netip.ParseAddr(found); err == nil {
		return r.address(found)
	}
	if pseudonym, ok := r.pseudonyms[found]; ok && !measure.MatchString(found) {
		return pseudonym
	}
	if isPlain(found) {
		return found
	}
	return leftOut
}
