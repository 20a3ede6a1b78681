package decode

import (
	"crypto/sha256"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
)

// IDs derives a block's ids from its number, name and printed start, which no wrapper,
// setting or damage to its later lines changes. docs/telemetry.md gives the recipe, which is fixed.
type IDs struct {
	key string
}

func newIDs(b *traceblock.Block) IDs {
	key := strconv.AppendInt(make([]byte, 0, 96), b.Number, 10)
	key = append(key, "|"+b.Items[0].Name+"|"...)
	if b.Anchor != traceblock.EndsAtPrint {
		key = append(appendStart(key, b.Start), '|')
	}
	return IDs{key: string(key)}
}

func newEventIDs(event *audit.Event) IDs {
	received := event.Received.AppendFormat(make([]byte, 0, len(time.RFC3339Nano)), time.RFC3339Nano)
	return IDs{key: "audit|" + event.ID + "|" + string(received) + "|"}
}

// appendStart writes the layout "2006-01-02 15:04:05.000". It goes by way of RFC 3339, which alone Go formats fast.
func appendStart(key []byte, start time.Time) []byte {
	from, millis := len(key), start.Nanosecond()/1e6
	key = start.AppendFormat(key, time.RFC3339)[:from+len(time.DateTime)]
	key[from+len(time.DateOnly)] = ' '
	const digits = "0123456789"
	return append(key, '.', digits[millis/100], digits[millis/10%10], digits[millis%10])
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
func parseUUID(s string) ([16]byte, bool) {
	const canonicalLen = 36 // uuid.Parse takes three other forms too
	if len(s) != canonicalLen {
		return uuid.Nil, false
	}
	id, err := uuid.Parse(s)
	if err != nil {
		return uuid.Nil, false
	}
	return id, id != uuid.Nil
}
