package spool

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(t *testing.T, s *Spool, p Part) string {
	t.Helper()
	text, err := io.ReadAll(s.Reader(p))
	require.NoError(t, err)
	return string(text)
}

func TestItTakesAFileFrom4MiBIfItCan(t *testing.T) {
	for dir, canMakeFile := range map[string]bool{t.TempDir(): true, filepath.Join(t.TempDir(), "missing"): false} {
		t.Setenv("TMPDIR", dir)
		var s Spool
		texts := []string{strings.Repeat("a", 4<<20-1), "b", "c"}
		var parts []Part
		for n, text := range texts {
			parts = append(parts, s.Add([]byte(text)))
			assert.Equal(t, canMakeFile && n > 0, s.file != nil)
		}
		for n, p := range parts {
			assert.Equal(t, texts[n], read(t, &s, p))
		}
		require.NoError(t, s.Close())
		left, _ := os.ReadDir(dir) // one is missing
		assert.Empty(t, left)
	}
}

func TestNothingIsLostIfTheFileTakesNoMore(t *testing.T) {
	var s Spool
	before, after := strings.Repeat("a", 4<<20), strings.Repeat("b", 4<<20)
	first := s.Add([]byte(before))
	readOnly, err := os.Open(fmt.Sprint("/dev/fd/", s.file.Fd()))
	require.NoError(t, err)
	defer s.file.Close()
	defer readOnly.Close()
	s.file = readOnly

	second := s.Add([]byte(after))
	require.Error(t, s.fileErr)
	require.NoError(t, s.Err())
	assert.Equal(t, before+after, read(t, &s, first)+read(t, &s, second))
}
