package traceblock

import "strings"

// extent says where a value can end, given who chooses it.
type extent uint8

const (
	word     extent = iota // the server's: no comma
	protocol               // a word that starts with "HTTP/"
	segment                // part of the URL path: no slash
	auditID                // the client's, cut to maxAuditIDLen
	shortest               // the client's: ends at the first place where the next key stands
	longest                // the client's: ends at the last place from which the rest still matches
)

// maxAuditIDLen is where apiserver/pkg/audit cuts an id, plus the "..." that marks the cut.
const maxAuditIDLen = 64 + len("...")

type slot struct {
	key    string
	extent extent
}

// layouts are the key orders of kube-apiserver's spans that hold text a client chooses.
var layouts = [][]slot{
	{ // handlers, from 1.29
		{"accept", shortest},
		{"audit-id", auditID},
		{"client", word},
		{"api-group", word},
		{"api-version", word},
		{"name", segment},
		{"subresource", segment},
		{"namespace", segment},
		{"protocol", protocol},
		{"resource", word},
		{"scope", word},
		{"url", shortest},
		{"user-agent", longest},
		{"verb", word},
	},
	{ // handlers, 1.26 to 1.28
		{"accept", shortest},
		{"audit-id", auditID},
		{"client", word},
		{"protocol", protocol},
		{"resource", word},
		{"scope", word},
		{"url", shortest},
		{"user-agent", longest},
		{"verb", word},
	},
	// handlers, 1.22 to 1.25; 1.21; 1.17 to 1.20
	{{"url", shortest}, {"user-agent", longest}, {"audit-id", auditID}, {"client", word}, {"accept", longest}, {"protocol", protocol}},
	{{"url", shortest}, {"user-agent", longest}, {"client", word}, {"accept", longest}, {"protocol", protocol}},
	{{"url", shortest}, {"user-agent", longest}, {"client", word}},
	// SerializeObject
	{{"audit-id", auditID}, {"method", word}, {"url", longest}, {"protocol", protocol}, {"mediaType", longest}, {"encoder", longest}},
	// etcd3 and the cacher
	{{"audit-id", auditID}, {"key", longest}, {"type", word}, {"group", word}, {"resource", word}},
	{{"audit-id", auditID}, {"key", longest}, {"type", word}, {"resource", word}},
	{{"audit-id", auditID}, {"key", longest}, {"group", word}, {"resource", word}},
	{{"audit-id", auditID}, {"key", longest}, {"type", word}},
	{{"audit-id", auditID}, {"key", longest}, {"resource-version", word}},
	{{"audit-id", auditID}, {"key", longest}, {"resourceVersion", word}, {"resourceVersionMatch", word}, {"limit", word}, {"continue", longest}},
	{{"audit-id", auditID}, {"type", word}},
}

// maxTries bounds the search, which text full of imitated keys could make exponential.
const maxTries = 512

// matchLayouts returns the fields of the first layout that fits text, or nil.
func matchLayouts(text string) []Field {
	var m matcher
	for _, layout := range layouts {
		if !startsWithKey(text, layout[0].key) {
			continue
		}
		m.layout, m.tries = layout, 0
		if m.match(0, text) {
			return append(make([]Field, 0, len(layout)), m.fields[:len(layout)]...)
		}
	}
	return nil
}

type matcher struct {
	layout []slot
	fields [16]Field
	tries  int
}

// match fills fields from slot i on. text starts with that slot's key.
func (m *matcher) match(i int, text string) bool {
	m.tries++
	if m.tries > maxTries {
		return false
	}
	s := m.layout[i]
	text = text[len(s.key)+len(":"):]
	if s.extent == protocol && !strings.HasPrefix(text, "HTTP/") {
		return false
	}
	limit := s.extent.limit(text)
	if i == len(m.layout)-1 {
		m.fields[i] = Field{s.key, text}
		return limit == len(text)
	}

	nextKey := m.layout[i+1].key
	endsAt := func(end int) bool {
		m.fields[i] = Field{s.key, text[:end]}
		return m.match(i+1, text[end+len(","):])
	}
	if s.extent == shortest {
		end := indexKey(text, nextKey, m.imitations(i, nextKey))
		return end >= 0 && endsAt(end)
	}
	for end := min(limit, len(text)-1); end >= 0; end = strings.LastIndexByte(text[:end], ',') {
		if text[end] == ',' && startsWithKey(text[end+1:], nextKey) && endsAt(end) {
			return true
		}
	}
	return false
}

// imitations counts key's appearances in the path segments before slot i. The URL repeats them.
func (m *matcher) imitations(i int, key string) int {
	n := 0
	for j, s := range m.layout[:i] {
		if value := m.fields[j].Value; s.extent == segment && strings.Contains(value, ",") {
			n += strings.Count(value, ","+key+":")
		}
	}
	return n
}

// limit is the most of text that a value can take.
func (e extent) limit(text string) int {
	n := -1
	switch e {
	case word, protocol:
		n = strings.IndexByte(text, ',')
	case segment:
		n = strings.IndexByte(text, '/')
	case auditID:
		n = min(len(text), maxAuditIDLen)
	}
	if n < 0 {
		return len(text)
	}
	return n
}

// indexKey finds ",key:" in text, passing over skip of them.
func indexKey(text, key string, skip int) int {
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], ',')
		if next < 0 {
			return -1
		}
		at += next
		if startsWithKey(text[at+1:], key) {
			if skip == 0 {
				return at
			}
			skip--
		}
	}
}

func startsWithKey(text, key string) bool {
	return len(text) > len(key) && text[len(key)] == ':' && text[:len(key)] == key
}
