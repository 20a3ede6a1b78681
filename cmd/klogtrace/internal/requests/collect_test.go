package requests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/incident"
)

func TestVeryLongNamesAreBounded(t *testing.T) {
	list, groups := NewCollector(Filter{}, ""), NewCollector(Filter{}, "client")
	agent := strings.Repeat("x", 1<<20)
	for n := range uint64(100) {
		r := &incident.Request{Fact: incident.Fact{ID: n, Writer: new(incident.Writer)}, Seen: incident.AsBlock, UserAgent: agent}
		list.add(r)
		groups.add(r)
	}
	assert.Contains(t, list.Finish().Notes, "The list stops at 80 requests, and leaves out 20. Narrow it, or use --by.")
	assert.Len(t, []rune(groups.Finish().Groups[0].Name), 512)
}
