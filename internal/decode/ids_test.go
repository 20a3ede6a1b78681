package decode

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseUUIDTakesOnlyTheCanonicalForm(t *testing.T) {
	const canonical = "0123abcd-4567-89AB-cdef-0123456789ab"
	id, ok := parseUUID(canonical)
	assert.True(t, ok)
	assert.Equal(t, "0123abcd456789abcdef0123456789ab", hex.EncodeToString(id[:]))

	for _, text := range []string{
		"",
		"{" + canonical + "}",
		"urn:uuid:" + canonical,
		"0123abcd456789abcdef0123456789ab",
		"0123abcd-4567-89ab-cdef-0123456789ag",
		"0123abcd_4567-89ab-cdef-0123456789ab",
		"00000000-0000-0000-0000-000000000000",
	} {
		id, ok := parseUUID(text)
		assert.False(t, ok, text)
		assert.Zero(t, id, text)
	}
}
