package wallclock_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
)

// header passes a block's header through the clock.
func header(c *wallclock.Clock, text string) wallclock.Printed {
	return wallclock.Printed{At: c.Resolve(stamp(text), time.Time{}), Stamp: stamp(text)}
}

func TestABlocksYearHoldsForLaterHeadersUnlessTheUserSetOne(t *testing.T) {
	for year, next := range map[int]string{0: "2021-04-07 12:00:02", 2019: "2019-04-07 12:00:02"} {
		c := newClock()
		c.Settings.Year = year
		start, printed := c.WallStart(at("2021-04-07 12:00:00"), time.Second, header(c, "04-07 12:00:01"))
		assert.Equal(t, "2021-04-07 12:00:00", show(start))
		assert.Equal(t, "2021-04-07 12:00:01", show(printed))
		assert.Equal(t, next, resolve(c, "04-07 12:00:02"))
		assert.True(t, c.Dated)
	}
}

func TestABlockWithNoTimeBesideItIsPrintedAtItsEnd(t *testing.T) {
	start, printed := clockInParis(t).WallStart(at("2026-04-07 12:00:00"), time.Second, wallclock.Printed{})
	assert.Equal(t, "2026-04-07 10:00:00", show(start))
	assert.Equal(t, "2026-04-07 10:00:01", show(printed))
}

func TestABlockInAJSONRecordShowsTheZoneUnlessTheUserSetOne(t *testing.T) {
	printed := wallclock.Printed{At: at("2026-04-07 03:00:01")}
	c := newClock()
	start, _ := c.WallStart(at("2026-04-07 12:00:00"), time.Second, printed)
	assert.Equal(t, "2026-04-07 03:00:00", show(start))
	assert.Equal(t, wallclock.State{Offset: 9 * time.Hour, Zoned: true}, c.State)

	start, _ = clockInParis(t).WallStart(at("2026-04-07 12:00:00"), time.Second, printed)
	assert.Equal(t, "2026-04-07 10:00:00", show(start))
}

func TestTheZoneCanChangeByAnHourDuringARequest(t *testing.T) {
	for wallStart, want := range map[string]string{
		"2026-03-29 01:59:59": "2026-03-29 00:59:59",
		"2026-03-29 00:59:59": "2026-03-28 22:59:59",
	} {
		c := newClock()
		c.State = wallclock.State{Offset: 2 * time.Hour, Zoned: true}
		start, _ := c.WallStart(at(wallStart), 2*time.Second, header(c, "03-29 03:00:01"))
		assert.Equal(t, want, show(start))
	}
}

func TestAZonedStartTeachesWhatTheUserDidNotSet(t *testing.T) {
	for next, settings := range map[string]wallclock.Settings{
		"2019-04-07 03:00:02": {},
		"2017-04-07 03:00:02": {Year: 2017},
		"2019-04-07 12:00:02": {Zone: time.UTC},
	} {
		c := newClock()
		c.Settings = settings
		printed := c.ZonedStart(at("2019-04-07 12:00:00+09:00"), time.Second, header(c, "04-07 12:00:01"))
		assert.Equal(t, "2019-04-07 03:00:01", show(printed))
		assert.Equal(t, next, resolve(c, "04-07 12:00:02"))
	}
}

func TestAZonedStartsHeaderCanBeAnHourOff(t *testing.T) {
	start := at("2019-03-31 01:59:59+01:00")
	for printedAt, want := range map[string]string{
		"03-31 03:00:01": "2019-03-31 01:00:01",
		"03-31 04:00:01": "2019-03-31 03:00:01",
	} {
		c := newClock()
		assert.Equal(t, want, show(c.ZonedStart(start, 2*time.Second, header(c, printedAt))))
	}
	assert.Equal(t, "2019-03-31 01:00:01", show(newClock().ZonedStart(start, 2*time.Second, wallclock.Printed{})))
}

func TestATimeOfDayTakesTheNearestDate(t *testing.T) {
	check := func(c *wallclock.Clock, clock time.Duration, want string) {
		t.Helper()
		got, ok := c.ClockOnly(clock, at("2026-04-07 01:00:00"))
		assert.True(t, ok)
		assert.Equal(t, want, show(got))
	}
	check(newClock(), 12*time.Hour+59*time.Minute, "2026-04-07 12:59:00")
	check(newClock(), 13*time.Hour+time.Minute, "2026-04-06 13:01:00")
	check(clockInParis(t), 3*time.Hour, "2026-04-07 01:00:00")

	_, ok := newClock().ClockOnly(time.Hour, time.Time{})
	assert.False(t, ok)
}

func TestAJSONRecordDatesTheHeadersAfterIt(t *testing.T) {
	c := newClock()
	c.Absolute(at("2021-04-07 12:00:00"), false)
	assert.True(t, c.Dated)
	assert.Equal(t, "2021-04-07 12:00:01", resolve(c, "04-07 12:00:01"))
}

func TestALocalJSONTimeGivesItsZoneToHeadersThatAgree(t *testing.T) {
	check := func(c *wallclock.Clock, jsonTime string, local bool, want string) {
		t.Helper()
		resolve(c, "04-07 12:00:00")
		c.Absolute(at(jsonTime), local)
		assert.Equal(t, want, show(c.Last))
	}
	check(newClock(), "2021-04-07 12:07:29+09:00", true, "2026-04-07 03:00:00")
	check(newClock(), "2021-04-07 12:07:30+09:00", true, "2026-04-07 12:00:00")
	check(newClock(), "2021-04-07 12:00:00+09:00", false, "2026-04-07 12:00:00")
	check(clockInParis(t), "2021-04-07 12:00:00+09:00", true, "2026-04-07 10:00:00")
}
