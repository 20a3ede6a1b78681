package traceblock

import (
	"slices"
	"strings"
)

// maxFields bounds the fields of one item. The last one keeps the rest of the text.
const maxFields = 64

// splitFields reads "key:value,key:value". Values are printed unescaped, so where a client chooses
// them only the server's fixed key order can tell a real key from an imitation.
func splitFields(text string) []Field {
	text = strings.TrimPrefix(text, " ")
	if text == "" {
		return nil
	}
	if fields := matchLayouts(text); fields != nil {
		return fields
	}
	return splitUnknownFields(text)
}

// splitUnknownFields cuts at each ",key:" that is outside braces and names a new key.
func splitUnknownFields(text string) []Field {
	var fields []Field
	for text != "" {
		n := strings.IndexByte(text, ':')
		if n <= 0 {
			break
		}
		key, value := text[:n], text[n+1:]
		fields = append(fields, Field{Key: key})
		end := len(value)
		// Error text is free-form, and always comes last.
		if !isErrorKey(key) && len(fields) < maxFields {
			end = valueLen(value, fields)
		}
		fields[len(fields)-1].Value = value[:end]
		text = value[min(end+len(","), len(value)):]
	}
	return fields
}

func valueLen(value string, seen []Field) int {
	depth := 0
	for i := range len(value) {
		switch value[i] {
		case '{':
			depth++
		case '}':
			depth--
		case ',':
			key := leadingKey(value[i+1:])
			if depth <= 0 && key != "" && !slices.ContainsFunc(seen, func(f Field) bool { return f.Key == key }) {
				return i
			}
		}
	}
	return len(value)
}

// leadingKey returns the identifier before the colon that s starts with, or "".
func leadingKey(s string) string {
	const maxKeyLen = 64
	for i := range min(len(s), maxKeyLen) {
		switch c := s[i]; {
		case c == ':':
			return s[:i]
		case c|0x20 >= 'a' && c|0x20 <= 'z':
		case i > 0 && strings.IndexByte("0123456789-_.", c) >= 0:
		default:
			return ""
		}
	}
	return ""
}

// cutUnquotedMessage splits an old step, whose fields follow its message after a space.
func cutUnquotedMessage(text string) (message string, fields []Field) {
	for i := range len(text) {
		if text[i] != ' ' {
			continue
		}
		rest := text[i+1:]
		if key := leadingKey(rest); key != "" && len(rest) > len(key)+1 && rest[len(key)+1] != ' ' {
			return text[:i], splitUnknownFields(rest)
		}
	}
	return text, nil
}

func isErrorKey(key string) bool {
	return key == "err" || key == "error"
}
