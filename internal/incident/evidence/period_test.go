package evidence

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var earliestLog, latestLog = time.Unix(0, 0), time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC)

func TestDistanceIsExactForAnyLogTimes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	anyTime := func() time.Time { return time.Unix(0, random.Int64N(latestLog.UnixNano())) }
	for range 1000 {
		from, to := anyTime(), anyTime()
		require.Equal(t, to.Sub(from), distance(from, to), "from %v to %v", from, to)
	}
	assert.Equal(t, latestLog.Sub(earliestLog), distance(earliestLog, latestLog))
	assert.Equal(t, earliestLog.Sub(latestLog), distance(latestLog, earliestLog))
}

func TestNoTimeLiesBeforeAndFarFromAnyLogTime(t *testing.T) {
	widest := latestLog.Sub(earliestLog)
	for at := earliestLog; at.Before(latestLog); at = at.AddDate(1, 0, 0) {
		require.Greater(t, distance(time.Time{}, at), widest)
		require.Less(t, distance(at, time.Time{}), -widest)
	}
}
