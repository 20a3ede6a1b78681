package requests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

func TestVeryLongNamesAreBounded(t *testing.T) {
	list, groups := NewCollector(Filter{}, ""), NewCollector(Filter{}, "client")
	agent := strings.Repeat("x", 1<<20)
	for n := range uint64(100) {
		r := &evidence.Request{Fact: evidence.Fact{ID: n, Writer: new(evidence.Writer)}, Seen: evidence.AsBlock, UserAgent: agent}
		list.add(r)
		groups.add(r)
	}
	listed, err := list.Finish()
	require.NoError(t, err)
	grouped, err := groups.Finish()
	require.NoError(t, err)
	assert.Contains(t, listed.Notes, "The list stops at 80 requests, and leaves out 20. Narrow it, or use --by.")
	assert.Len(t, []rune(grouped.Groups[0].Name), 512)
}
