package wallclock_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// at reads "2006-01-02 15:04:05", in UTC unless an offset follows.
func at(text string) time.Time {
	t, ok := klog.ParseTimestamp(text)
	if !ok {
		panic("bad time in a test: " + text)
	}
	if t.Location() == klog.NoZone {
		return t.UTC()
	}
	_, offset := t.Zone()
	return t.In(time.FixedZone("", offset))
}

// stamp reads "01-02 15:04:05".
func stamp(text string) klog.Stamp {
	t := at("2024-" + text)
	return klog.Stamp{Month: t.Month(), Day: t.Day(), Clock: t.Sub(t.Truncate(24 * time.Hour))}
}

func show(t time.Time) string {
	return t.UTC().Format(time.DateTime)
}

func clockWith(hint wallclock.Hint) *wallclock.Clock {
	return &wallclock.Clock{Hint: func() wallclock.Hint { return hint }}
}

// newClock is for a log that was last written at the end of 2026.
func newClock() *wallclock.Clock {
	return clockWith(wallclock.Hint{NotAfter: at("2026-12-30 00:00:00")})
}

func clockInParis(t *testing.T) *wallclock.Clock {
	zone, err := wallclock.ParseZone("Europe/Paris")
	require.NoError(t, err)
	c := newClock()
	c.Settings.Zone = zone
	return c
}

// resolve passes headers that have no wrapper, and returns the time of the last.
func resolve(c *wallclock.Clock, stamps ...string) string {
	var last time.Time
	for _, s := range stamps {
		last = c.Resolve(stamp(s), time.Time{})
	}
	return show(last)
}

func TestFirstStampIsAtMostADayAfterTheHint(t *testing.T) {
	check := func(notAfter, first, want string) {
		t.Helper()
		assert.Equal(t, want, resolve(clockWith(wallclock.Hint{NotAfter: at(notAfter)}), first))
	}
	check("2026-04-07 12:00:00", "04-08 12:00:00", "2026-04-08 12:00:00")
	check("2026-04-07 12:00:00", "04-08 12:00:01", "2025-04-08 12:00:01")
	check("2026-12-31 20:00:00", "01-01 05:00:00", "2027-01-01 05:00:00")
	check("2026-04-07 12:00:00", "02-29 12:00:00", "2024-02-29 12:00:00")
}

func TestALeapDayLaterInTheLogPicksALeapYear(t *testing.T) {
	hint := wallclock.Hint{NotAfter: at("2026-12-31 00:00:00"), LeapDay: true}
	assert.Equal(t, "2024-02-20 00:00:00", resolve(clockWith(hint), "02-20 00:00:00"))
	assert.Equal(t, "2026-03-01 00:00:00", resolve(clockWith(hint), "03-01 00:00:00"))
}

func TestAJumpOfOver270DaysIsTheTurnOfTheYear(t *testing.T) {
	assert.Equal(t, "2026-01-01 00:00:00", resolve(newClock(), "09-28 00:00:00", "01-01 00:00:00"))
	assert.Equal(t, "2027-01-01 00:00:00", resolve(newClock(), "09-28 00:00:01", "01-01 00:00:00"))
	assert.Equal(t, "2026-09-28 00:00:00", resolve(newClock(), "01-01 00:00:00", "09-28 00:00:00"))
	assert.Equal(t, "2025-09-28 00:00:01", resolve(newClock(), "01-01 00:00:00", "09-28 00:00:01"))
}

func TestTheHintGivesAZoneUnlessTheLogHas(t *testing.T) {
	hint := wallclock.Hint{NotAfter: at("2026-12-31 00:00:00"), Offset: 9 * time.Hour, Zoned: true}
	assert.Equal(t, "2026-04-07 03:00:00", resolve(clockWith(hint), "04-07 12:00:00"))

	c := clockWith(hint)
	c.State = wallclock.State{Offset: time.Hour, Zoned: true}
	assert.Equal(t, "2026-04-07 11:00:00", resolve(c, "04-07 12:00:00"))
}

func TestYearAndZoneFromTheUserNeedNoHint(t *testing.T) {
	c := &wallclock.Clock{Settings: wallclock.Settings{Year: 2019, Zone: time.UTC}}
	assert.Equal(t, "2019-12-31 23:00:00", resolve(c, "12-31 23:00:00"))
	assert.Equal(t, "2020-01-01 01:00:00", resolve(c, "01-01 01:00:00"))
}

func TestForgetYearAsksTheHintOnce(t *testing.T) {
	c := newClock()
	c.Last = at("2019-04-07 00:00:00")
	assert.Equal(t, "2019-04-08 00:00:00", resolve(c, "04-08 00:00:00"))
	c.ForgetYear()
	assert.Equal(t, "2026-12-31 00:00:00", resolve(c, "12-31 00:00:00"))
	assert.Equal(t, "2027-01-02 00:00:00", resolve(c, "01-02 00:00:00"))
}

func TestAWrapperCountsOnlyIfItDiffersByAZone(t *testing.T) {
	const ignored = "2026-04-07 12:00:00"
	for wrapper, want := range map[string]string{
		"2021-04-07 03:00:00": "2021-04-07 03:00:00",
		"2021-04-07 12:02:00": "2021-04-07 12:00:00",
		"2021-04-07 12:02:01": ignored,
		"2021-04-06 21:58:00": "2021-04-06 22:00:00",
		"2021-04-06 21:00:00": ignored,
		"2021-04-07 06:30:00": "2021-04-07 06:30:00",
		"2021-04-07 06:15:00": "2021-04-07 06:15:00",
		"2021-04-07 11:30:00": ignored,
	} {
		c := newClock()
		assert.Equal(t, want, show(c.Resolve(stamp("04-07 12:00:00"), at(wrapper))), wrapper)
		assert.Equal(t, want != ignored, c.Dated, wrapper)
		assert.Equal(t, want != ignored, c.Zoned, wrapper)
	}
}

func TestAWrapperWithNoZoneGivesOnlyTheYear(t *testing.T) {
	c := newClock()
	wrapper := time.Date(2021, time.April, 7, 3, 0, 0, 0, klog.NoZone)
	assert.Equal(t, "2021-04-07 12:00:00", show(c.Resolve(stamp("04-07 12:00:00"), wrapper)))
	assert.False(t, c.Zoned)
}

func TestAWrapperCorrectsAGuessedYearButNotTheUsers(t *testing.T) {
	for year, want := range map[int]string{0: "2021-04-07 03:00:00", 2019: "2019-04-07 03:00:00"} {
		c := newClock()
		c.Settings.Year = year
		resolve(c, "04-07 11:00:00")
		assert.Equal(t, want, show(c.Resolve(stamp("04-07 12:00:00"), at("2021-04-07 03:00:00"))))
	}
}

func TestDaylightSaving(t *testing.T) {
	check := func(want string, stamps ...string) {
		t.Helper()
		assert.Equal(t, want, resolve(clockInParis(t), stamps...))
	}
	check("2026-03-29 00:59:00", "03-29 01:59:00")
	check("2026-03-29 01:00:00", "03-29 03:00:00")
	// The hour from 02:00 comes twice on 25 October. A step back of over two minutes is the second.
	check("2026-10-25 00:30:00", "10-25 02:30:00")
	check("2026-10-25 00:28:00", "10-25 02:30:00", "10-25 02:28:00")
	check("2026-10-25 01:27:59", "10-25 02:30:00", "10-25 02:27:59")

	for _, wrapper := range []string{"2026-10-25 00:30:00", "2026-10-25 01:30:00"} {
		assert.Equal(t, wrapper, show(clockInParis(t).Resolve(stamp("10-25 02:30:00"), at(wrapper))))
	}
}

func TestALogReadWithinFiveSecondsShowsItsZone(t *testing.T) {
	hint := wallclock.Hint{First: stamp("04-07 12:00:00")}
	live := hint.ReadAt(at("2026-04-07 03:00:04.999"))
	assert.True(t, live.Zoned)
	assert.Equal(t, 9*time.Hour, live.Offset)
	assert.Equal(t, hint, hint.ReadAt(at("2026-04-07 03:00:05")))

	hint.Zoned = true
	assert.Equal(t, hint, hint.ReadAt(at("2026-04-07 03:00:00")), "the log's own zone wins")
}

func TestStateKeepsItsStoredForm(t *testing.T) {
	c := newClock()
	c.Resolve(stamp("04-07 12:00:00"), at("2021-04-07 03:00:00"))
	stored, err := json.Marshal(c.State)
	require.NoError(t, err)
	assert.JSONEq(t, `{"last": "2021-04-07T03:00:00Z", "offset": 32400000000000, "zoned": true}`, string(stored))

	restored := newClock()
	require.NoError(t, json.Unmarshal(stored, &restored.State))
	assert.Equal(t, "2021-04-08 03:00:00", resolve(restored, "04-08 12:00:00"))
}
