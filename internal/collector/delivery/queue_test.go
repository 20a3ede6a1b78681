package delivery

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/collector/shared"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func openQueue(t *testing.T, disk *logtest.Storage, b *backEnd, size int) *Queue[plog.Logs] {
	t.Helper()
	q, err := OpenQueue(t.Context(), disk, shared.Storage{Extension: &logtest.StorageID}, b.route(), QueueSettings{Size: size})
	require.NoError(t, err)
	return q
}

func within(t *testing.T, d time.Duration) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

func TestAQueueKeepsItsOrderAndLosesNothing(t *testing.T) {
	for seed := range uint64(20) {
		synctest.Test(t, func(t *testing.T) {
			random, disk, b := rand.New(rand.NewPCG(seed, 1)), new(logtest.Storage), &backEnd{refuse: always(nil)}
			q, want := openQueue(t, disk, b, 5), numbered(200)
			for rest := want; len(rest) > 0; {
				switch random.IntN(12) {
				case 0:
					b.answerWith(always(errDown))
				case 1, 2:
					b.answerWith(always(nil))
				case 3:
					disk.SetFull(random.IntN(2) == 0)
				case 4:
					require.NoError(t, q.Close(within(t, 0)))
					q = openQueue(t, disk, b, random.IntN(3)*5)
				}
				if q.Put(within(t, time.Minute), logsOf(rest[0])) == nil {
					rest = rest[1:]
				}
			}
			b.answerWith(always(nil))
			require.NoError(t, q.Close(t.Context()))

			var firstSights []string
			for _, body := range b.taken {
				if !slices.Contains(firstSights, body) {
					firstSights = append(firstSights, body)
				}
			}
			assert.Equal(t, want, firstSights)
		})
	}
}

func TestAFullQueueMakesItsSenderWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk, b := new(logtest.Storage), &backEnd{refuse: always(errDown)}
		q := openQueue(t, disk, b, 2)
		require.NoError(t, q.Put(t.Context(), logsOf("a", "b")))
		require.NoError(t, q.Put(t.Context(), logsOf("c")))
		require.Error(t, q.Put(within(t, time.Hour), logsOf("d")))
		batches, items := q.Len()
		assert.Equal(t, []int{2, 3}, []int{batches, items})

		b.answerWith(always(nil))
		require.NoError(t, q.Close(t.Context()))
		assert.Len(t, disk.Snapshot(), 1, "only its index is left")
	})
}

// This is format 1, which every later release must open.
func TestAStoredQueueOpens(t *testing.T) {
	disk, b := new(logtest.Storage), &backEnd{refuse: always(nil)}
	disk.Restore(map[string][]byte{
		"logslogs":   []byte(`{"version":1,"first":7,"next":8,"items":1}`),
		"logslogs.7": []byte("\x00\x00\x00\x01\x0a\x09\x12\x07\x12\x05\x2a\x03\x0a\x01a"),
	})
	require.NoError(t, openQueue(t, disk, b, 0).Close(t.Context()))
	assert.Equal(t, []string{"a"}, b.taken)

	disk.Restore(map[string][]byte{"logslogs": []byte(`{"version":2}`)})
	_, err := OpenQueue(t.Context(), disk, shared.Storage{Extension: &logtest.StorageID}, b.route(), QueueSettings{})
	assert.ErrorContains(t, err, "format 2")
}

func TestAnOutboxNeverWaitsAndCountsWhatItDrops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, began := &backEnd{refuse: always(errDown)}, time.Now()
		box := NewOutbox(openQueue(t, new(logtest.Storage), b, 0))
		for range 5 {
			box.Put(t.Context(), logsOf(strings.Repeat("x", maxOutbox/4))())
		}
		assert.Zero(t, time.Since(began))
		assert.Equal(t, []int{3, 2}, []int{box.Len(), b.dropped})
		require.NoError(t, box.Close(within(t, time.Second)))
		assert.Equal(t, 5, b.dropped)
	})
}
