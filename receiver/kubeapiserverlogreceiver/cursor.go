package kubeapiserverlogreceiver

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"os"

	"github.com/klogtrace/klogtrace/internal/decode/logfile"
)

// cursorKey is where a cursor lives among a file's attributes. fileconsumer keeps those with the
// file through renames, compression and restarts, and offers no other way to tell files apart.
const cursorKey = "klogtrace.cursor"

const headSize = 64

// cursor identifies a file, and says how much of its text has been taken. It is stored in checkpoints.
type cursor struct {
	ID   string `json:"id"`
	Head []byte `json:"head"`
	// Taken counts bytes of text, after decompression. Repeat counts those that are coming a second time.
	Taken  int64 `json:"taken"`
	Repeat int64 `json:"repeat,omitempty"`
	// Binary comes only from a stored cursor. Its file was skipped from the start, and stays so.
	Binary bool `json:"binary,omitempty"`
}

// loadCursor returns the cursor of the file that tokens come from.
func loadCursor(attributes map[string]any, path string, tokens [][]byte, offset int64, skipped *skippedFiles) (c cursor) {
	stored, _ := attributes[cursorKey].(string)
	known := json.Unmarshal([]byte(stored), &c) == nil
	switch {
	case known && offset > 0:
		return c
	case known && logfile.IsGzip(path):
		// fileconsumer takes a file that shrank by compression for a truncated one, and starts over.
		info, err := os.Stat(path)
		if err == nil && info.Size() < c.Taken && bytes.HasPrefix(tokens[0], c.Head) {
			c.Repeat = c.Taken
		}
		return c
	case offset > 0:
		return cursor{ID: rand.Text(), Taken: offset}
	}
	passed := skipped.claim(path, tokens)
	return cursor{ID: rand.Text(), Head: firstBytes(tokens, headSize), Taken: passed, Repeat: passed}
}

// firstBytes returns a copy of the first n bytes of tokens, or of all that they hold.
func firstBytes(tokens [][]byte, n int) (first []byte) {
	for _, token := range tokens {
		first = append(first, token[:min(len(token), n-len(first))]...)
	}
	return first
}

// take returns the part of token that has not been taken before.
func (c *cursor) take(token []byte) []byte {
	repeated := min(c.Repeat, int64(len(token)))
	c.Repeat -= repeated
	c.Taken += int64(len(token)) - repeated
	return token[repeated:]
}

func (c *cursor) store(attributes map[string]any) {
	data, _ := json.Marshal(c) // its fields cannot fail to encode
	attributes[cursorKey] = string(data)
}
