package decode

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/klogtrace/klogtrace/internal/format/traceblock"
)

// IDs derives a block's ids from its number, name and printed start, which no wrapper,
// setting or damage to its later lines changes. docs/telemetry.md gives the recipe, which is fixed.
type IDs struct {
	key string
}

func newIDs(b *traceblock.Block) IDs {
	key := strconv.AppendInt(make([]byte, 0, 96), b.Number, 10)
	key = append(append(append(key, '|'), b.Items[0].Name...), '|')
	if b.Anchor != traceblock.EndsAtPrint {
		key = append(appendStart(key, b.Start), '|')
	}
	return IDs{key: string(key)}
}

// appendStart writes "2006-01-02 15:04:05.000" by way of RFC 3339, the one layout that package time formats fast.
func appendStart(key []byte, start time.Time) []byte {
	at, millis := len(key), 1000+int64(start.Nanosecond()/1e6)
	key = strconv.AppendInt(start.AppendFormat(key, time.RFC3339)[:at+len(time.DateTime)], millis, 10)
	key[at+len(time.DateOnly)], key[at+len(time.DateTime)] = ' ', '.'
	return key
}

func (ids IDs) sum(what string) [sha256.Size]byte {
	var buf [128]byte
	return sha256.Sum256(append(append(buf[:0], ids.key...), what...))
}

// Span returns the id of the block's item at index i.
func (ids IDs) Span(i int) [8]byte {
	sum := ids.sum(strconv.Itoa(i))
	return [8]byte(sum[:])
}

// Timeout returns the id of the block's "timed out" span.
func (ids IDs) Timeout() [8]byte {
	sum := ids.sum("timeout")
	return [8]byte(sum[:])
}

func (ids IDs) trace(auditID string) [16]byte {
	if id, ok := parseUUID(auditID); ok {
		return id
	}
	sum := ids.sum("trace")
	return [16]byte(sum[:])
}

// parseUUID accepts the canonical form, but not all zeros, which is no valid trace id.
func parseUUID(s string) (id [16]byte, ok bool) {
	if len(s) != 36 || s[8] != '-' || s[13] != '-' || s[18] != '-' || s[23] != '-' {
		return id, false
	}
	digits := make([]byte, 0, 32)
	for _, group := range [...]string{s[:8], s[9:13], s[14:18], s[19:23], s[24:]} {
		digits = append(digits, group...)
	}
	if _, err := hex.Decode(id[:], digits); err != nil {
		return [16]byte{}, false
	}
	return id, id != [16]byte{}
}
