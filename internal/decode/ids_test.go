package decode

import (
	"encoding/hex"
	"math/rand/v2"
	"testing"
	"time"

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

func TestStartIsWrittenAsTheRecipeSays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		zone := time.FixedZone("", (random.IntN(48)-24)*1800)
		start := time.Unix(random.Int64N(1<<32), random.Int64N(1e9)>>random.IntN(12)).In(zone)
		assert.Equal(t, "7|"+start.Format("2006-01-02 15:04:05.000"), string(appendStart([]byte("7|"), start)))
	}
}
