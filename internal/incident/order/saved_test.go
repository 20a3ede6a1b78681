package order

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

func TestWhatDoesNotFitInMemoryComesBackWholeAndInOrder(t *testing.T) {
	const items, ahead = 5000, time.Hour
	noon, text := time.Date(2026, time.April, 7, 12, 0, 0, 0, time.UTC), strings.Repeat("x", 20<<10)
	right, wrong := evidence.Clock{Writer: new(evidence.Writer)}, evidence.Clock{Writer: new(evidence.Writer)}
	var s Saved
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(items) {
		clock, at := right, noon.Add(time.Duration(n)*10*time.Millisecond)
		if n%2 == 1 {
			clock, at = wrong, at.Add(ahead)
		}
		s.Put(clock, Item{Request: &evidence.Request{Fact: evidence.Fact{ID: uint64(n), Period: evidence.Instant(at), Line: evidence.Line{Number: n, Text: text}}}})
	}
	require.Positive(t, s.spilled)

	var numbers []int
	correct := func(clock evidence.Clock) (*evidence.Writer, time.Duration) {
		return clock.Writer, map[evidence.Clock]time.Duration{wrong: -ahead}[clock]
	}
	require.NoError(t, s.Drain(correct, func(item Item) {
		require.Len(t, item.Request.Line.Text, len(text))
		numbers = append(numbers, item.Request.Line.Number)
	}))
	assert.Len(t, numbers, items)
	assert.True(t, slices.IsSorted(numbers))
}
