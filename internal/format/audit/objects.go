package audit

import "strings"

// objectKeys start the objects that an event or a Google entry can carry, and a webhook's patch to one.
// Each is listed under a letter that it has, and that the rest of an event has few of.
var objectKeys = [...]keysWith{
	newKeysWith('q', `"requestObject"`, `"request"`),
	newKeysWith('p', `"responseObject"`, `"response"`, `"`+patchPrefix),
}

// WithoutObjects returns the front of an event's text, up to the first object that it carries.
func WithoutObjects(text string) string {
	for i := range objectKeys {
		text = objectKeys[i].cut(text)
	}
	return text
}

// WithoutObjects is the function of that name for the event's own text. Most events need no search.
func (e *Event) WithoutObjects(text string) string {
	if !e.hasOther {
		return text
	}
	return WithoutObjects(text)
}

// keysWith finds keys by one letter. strings.Index goes by the first byte, and JSON is full of quotes.
type keysWith struct {
	letter byte
	keys   []string
	// places holds that of the letter in each key.
	places []int
}

func newKeysWith(letter byte, keys ...string) keysWith {
	k := keysWith{letter: letter, keys: keys}
	for _, key := range keys {
		k.places = append(k.places, strings.IndexByte(key, letter))
	}
	return k
}

// cut returns the text before the first of the keys.
func (k *keysWith) cut(text string) string {
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], k.letter)
		if next < 0 {
			return text
		}
		at += next
		for i, place := range k.places {
			start := at - place
			if start >= 0 && text[start] == '"' && strings.HasPrefix(text[start:], k.keys[i]) {
				return text[:start]
			}
		}
	}
}
