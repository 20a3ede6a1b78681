package kubeapiserverlogreceiver

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCursorStoredAsBinaryStaysSo(t *testing.T) {
	attributes := map[string]any{cursorKey: `{"id":"A","head":"f0VMRg==","taken":0,"binary":true}`}
	for range 2 {
		c := loadCursor(attributes, "0.log", [][]byte{[]byte(plainLine)}, 100, new(skippedFiles))
		assert.True(t, c.Binary)
		c.store(attributes)
	}
}

func TestNewCursorKeepsTheFirst64Bytes(t *testing.T) {
	zeros := make([]byte, 40)
	c := loadCursor(map[string]any{}, "0.log", [][]byte{zeros, zeros, zeros}, 0, new(skippedFiles))
	assert.Equal(t, strings.Repeat("\x00", 64), string(c.Head))
	assert.False(t, c.Binary)
}
