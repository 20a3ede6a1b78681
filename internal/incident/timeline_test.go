package incident

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTimelineIsTheSameInAnyOrder(t *testing.T) {
	const gap = 3
	build := func(seconds []int64) (stretches [][4]int64) {
		var line timeline
		for _, s := range seconds {
			line.add(&Fact{ID: uint64(s)}, time.Unix(s, 0), gap*time.Second)
		}
		for _, s := range line {
			stretches = append(stretches, [4]int64{s.Start.Unix(), int64(s.first.ID), s.End.Unix(), int64(s.ID)})
		}
		return stretches
	}
	seconds := []int64{1, 2, 2 + gap, 6 + gap, 20, 21, 23, 25, 27, 27 + gap, 31 + gap}
	want := [][4]int64{{1, 1, 5, 5}, {9, 9, 9, 9}, {20, 20, 30, 30}, {34, 34, 34, 34}}
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		require.Equal(t, want, build(seconds), seconds)
		random.Shuffle(len(seconds), func(i, j int) { seconds[i], seconds[j] = seconds[j], seconds[i] })
	}
}
