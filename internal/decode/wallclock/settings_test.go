package wallclock_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
)

func TestParseZone(t *testing.T) {
	for name, want := range map[string]string{"UTC": "12:00", "+09:00": "21:00", "-03:30": "08:30", "Europe/Paris": "14:00"} {
		zone, err := wallclock.ParseZone(name)
		require.NoError(t, err)
		assert.Equal(t, want, at("2026-04-07 12:00:00").In(zone).Format("15:04"))
	}

	zone, err := wallclock.ParseZone("")
	require.NoError(t, err)
	assert.Nil(t, zone)

	_, err = wallclock.ParseZone("+9")
	assert.EqualError(t, err, `must be an IANA name such as Europe/Paris, an offset such as +09:00, UTC or Local, got "+9"`)
}

func TestCheckYear(t *testing.T) {
	for _, year := range []int{0, 1971, 2199} {
		require.NoError(t, wallclock.CheckYear(year))
	}
	require.EqualError(t, wallclock.CheckYear(1970), "must be between 1971 and 2199, got 1970")
	require.EqualError(t, wallclock.CheckYear(2200), "must be between 1971 and 2199, got 2200")
}
