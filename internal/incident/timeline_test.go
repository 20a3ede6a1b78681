package incident

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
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

func TestStretchesKeepNothingOfAPulsesBuffer(t *testing.T) {
	buffer := strings.Repeat("line ", 10)
	e := &Evidence{Source: Source{ID: "a"}}
	for s := range int64(3) {
		e.Pulses = append(e.Pulses, Pulse{
			Fact:   Fact{Period: Instant(time.Unix(s+1, 0)), Line: Line{Text: buffer}},
			Served: true, Renews: true, Lease: apipath.Lease(buffer, buffer), Client: Client{buffer, buffer},
		})
	}
	a := NewAnalyzer(Options{})
	a.Add(e, time.Time{})

	var kept []string
	for _, quote := range a.quotes() {
		kept = append(kept, *quote)
	}
	for lease, h := range a.clusters[""].leases {
		for client := range h.renewed {
			kept = append(kept, lease.Namespace, lease.Name, client.Program, client.Address)
		}
	}
	require.Len(t, kept, 10)
	for _, text := range kept {
		require.Equal(t, buffer, text)
		require.NotEqual(t, reflect.ValueOf(buffer).Pointer(), reflect.ValueOf(text).Pointer())
	}
}
