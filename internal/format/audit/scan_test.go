package audit

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var jsonSamples = []string{
	``, ` `, `{}`, `[]`, ` { "a" : [ 1 , { } , null ] , "b" : true } `, "{\r\n\t}", "{}\x00", "{\v}", `{} {}`,
	`{`, `[`, `{]`, `[}`, `[1}`, `{"a"}`, `{"a":}`, `{"a" 1}`, `{"a":1,}`, `{,}`, `{a:1}`, `{1:1}`, `{"a":1 "b":2}`, `[1,]`, `[,1]`, `[1 2]`,
	`0`, `-0.5E+10`, `1e-2`, `01`, `1.`, `+1`, `-`, `false`, `nul`, `trues`, `NaN`,
	`""`, `"`, `"a`, `"\`, `"\"`, `"\"\\\/\b\f\n\r\t"`, `"\x"`, `"\u00eF"`, `"\u00e"`, `"\u00eg"`, `"\u00`, "\"\xff\x7f\"",
}

func FuzzValidityIsThatOfTheStandardLibrary(f *testing.F) {
	for _, text := range jsonSamples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.Equal(t, json.Valid([]byte(text)), isValid(text))
	})
}

func TestEveryByteAtEveryPlaceInAString(t *testing.T) {
	const length = 20 // two words of eight, and a rest
	for c := range 256 {
		for at := range length {
			text := []byte(`"` + strings.Repeat("a", length) + `"`)
			text[1+at] = byte(c)
			require.Equal(t, json.Valid(text), isValid(string(text)), "%q", text)
		}
	}
}

func TestNestingIsBounded(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	assert.True(t, isValid(nested(10_000)))
	assert.False(t, isValid(nested(10_001)))
	assert.True(t, isValid("["+strings.Repeat("[1],", 20_000)+"1]"), "brackets side by side")
}
