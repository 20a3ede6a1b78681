package problem

import (
	"slices"
	"strings"
	"sync"
)

// Match is a known error in a text.
type Match struct {
	*Problem
	pattern *Pattern
	text    string
}

// Find returns the first known error in a text that one of the speakers could have printed.
func Find(text string, speakers ...Speaker) (Match, bool) {
	var room [16]*candidate
	for _, c := range sieveOf().candidates(room[:0], text) {
		isTheirs := slices.ContainsFunc(speakers, func(s Speaker) bool { return slices.Contains(c.problem.PrintedBy, s) })
		if isTheirs && c.fits(text) {
			return Match{c.problem, c.Pattern, text}, true
		}
	}
	return Match{}, false
}

func (p *Pattern) fits(text string) bool {
	if strings.Contains(p.Has, `"`) {
		text = unescaped(text)
	}
	_, after, ok := strings.Cut(text, p.Has)
	switch {
	case !ok:
		return false
	case p.Then != nil:
		return slices.ContainsFunc(p.Then, func(words string) bool { return strings.Contains(after, words) })
	default:
		return p.Matches == nil || p.Matches.MatchString(unescaped(text))
	}
}

// An error is as often a quoted value as not.
func unescaped(text string) string {
	return strings.ReplaceAll(text, `\"`, `"`)
}

// Facts returns the words that tell the error, and the culprit's name if they give it. Both can be parts of the text.
func (m Match) Facts() (quote, culprit string) {
	matches := m.pattern.Matches
	if matches == nil {
		return m.pattern.Has, ""
	}
	groups := matches.FindStringSubmatch(unescaped(m.text))
	if groups == nil {
		return m.Title, ""
	}
	if at := matches.SubexpIndex("culprit"); at >= 0 {
		culprit = groups[at]
	}
	return groups[max(matches.SubexpIndex("quote"), 0)], culprit
}

// A search for each pattern in turn would cost more than parsing the line. But a text that has one of at least
// gram+stride-1 bytes has a gram of it at a multiple of stride, so only those places are looked up.
const gram, stride = 6, 6

type candidate struct {
	*Pattern
	problem *Problem
	order   int
}

type sieve struct {
	// mayBe has a bit for the hash of each key of byGram.
	mayBe  [1 << 16 / 64]uint64
	byGram map[string][]place
}

// place is where a gram lies in the end of a pattern.
type place struct {
	*candidate
	end string
	at  int
}

var sieveOf = sync.OnceValue(func() *sieve {
	s, order := &sieve{byGram: map[string][]place{}}, 0
	for _, p := range All() {
		for i := range p.Patterns {
			s.add(&candidate{&p.Patterns[i], p, order})
			order++
		}
	}
	return s
})

// add takes the end of a pattern, which unlike its start seldom has the words of all other errors.
func (s *sieve) add(c *candidate) {
	has := c.Has[strings.LastIndexByte(c.Has[:len(c.Has)-1], '"')+1:]
	has = strings.TrimSuffix(has, `"`) // a quote may be escaped in the text
	for from := range stride {
		at := len(has) - gram - from
		key := has[at:][:gram]
		s.byGram[key] = append(s.byGram[key], place{c, has, at})
		s.mayBe[hash(key)/64] |= 1 << (hash(key) % 64)
	}
}

func hash(key string) uint16 {
	const spread = 0x9E3779B97F4A7C15
	_ = key[gram-1]
	word := uint64(key[0]) | uint64(key[1])<<8 | uint64(key[2])<<16 | uint64(key[3])<<24 | uint64(key[4])<<32 | uint64(key[5])<<40
	return uint16(word * spread >> 48)
}

// candidates appends the patterns that text may have, in the catalogue's order.
func (s *sieve) candidates(found []*candidate, text string) []*candidate {
	for at := 0; at+gram <= len(text); at += stride {
		key := text[at : at+gram]
		if h := hash(key); s.mayBe[h/64]&(1<<(h%64)) == 0 {
			continue
		}
		for _, p := range s.byGram[key] {
			if at >= p.at && strings.HasPrefix(text[at-p.at:], p.end) {
				found = append(found, p.candidate)
			}
		}
	}
	slices.SortFunc(found, func(a, b *candidate) int { return a.order - b.order })
	return slices.Compact(found)
}
