// Package wallclock gives klog's stamps, which have neither, a year and a zone.
package wallclock

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

const (
	day = 24 * time.Hour
	// A jump of more than this within one year is taken for the turn of the year.
	turnOfYear = 270 * day
	// A wrapper agrees with a header if they differ by a zone's offset, give or take a busy journal's delay.
	zoneStep, maxOffset, maxDelay = 15 * time.Minute, 14 * time.Hour, 2 * time.Minute
)

// Hint is what is known of a log before it is read.
type Hint struct {
	// NotAfter is a time at or after its first record: that of its first block, or the file's own.
	NotAfter time.Time
	// LeapDay says that it has a record from 29 February.
	LeapDay bool
	// Offset is its zone's offset from UTC, if Zoned.
	Offset time.Duration
	Zoned  bool
	// First is the stamp of its first header, if it has one.
	First klog.Stamp
	// Program is what wrote it, if it has one writer whose first lines show that.
	Program string
}

// State is what a Clock has learned. It is stored in checkpoints.
type State struct {
	// Last is the time of the latest record.
	Last time.Time `json:"last,omitzero"`
	// Offset is the zone's offset from UTC. Zoned says that the log showed it.
	Offset time.Duration `json:"offset,omitempty"`
	Zoned  bool          `json:"zoned,omitempty"`
}

// Clock places the records of one process in time. Times called "wall" hold a local reading as if it were UTC.
type Clock struct {
	State
	Settings Settings
	// Hint is called when a first stamp comes with no date beside it.
	Hint func() Hint
	// Dated says that the log itself has given a date.
	Dated bool

	// The last stamp's date, which nearly every stamp repeats.
	month    time.Month
	day      int
	midnight time.Time

	forgotYear bool
}

// Resolve returns the time of a header. wrapper is the time that the line's wrapper gave it, if any.
func (c *Clock) Resolve(s klog.Stamp, wrapper time.Time) time.Time {
	if !wrapper.IsZero() && c.followWrapper(s, wrapper) {
		return c.Last
	}
	if s.Month != c.month || s.Day != c.day {
		c.setDate(s, c.yearOf(s))
	}
	c.Last = c.inZone(c.midnight.Add(s.Clock), c.Last, true)
	return c.Last
}

func (c *Clock) setDate(s klog.Stamp, year int) {
	c.month, c.day, c.midnight = s.Month, s.Day, time.Date(year, s.Month, s.Day, 0, 0, 0, 0, time.UTC)
}

func (c *Clock) followWrapper(s klog.Stamp, wrapper time.Time) bool {
	if s.Month != c.month || s.Day != c.day || c.midnight.Sub(wrapper).Abs() > 2*day {
		year := nearestYear(s, wrapper.UTC())
		if _, ok := offsetBetween(wall(s, year), wrapper); !ok {
			return false
		}
		if c.Settings.Year != 0 {
			year = c.yearOf(s)
		}
		c.setDate(s, year)
	}
	local := c.midnight.Add(s.Clock)
	if c.Settings.Year != 0 {
		wrapper = wrapper.AddDate(c.midnight.Year()-nearestYear(s, wrapper.UTC()), 0, 0)
	}
	offset, ok := offsetBetween(local, wrapper)
	switch {
	case !ok:
		return false
	case wrapper.Location() == klog.NoZone:
		c.Last = c.inZone(local, c.Last, true)
	default:
		c.Offset, c.Zoned = offset, true
		c.Last = c.inZone(local, wrapper, false)
	}
	c.Dated = true
	return true
}

// offsetBetween returns the zone offset that makes a wall time the instant t, if there is one.
func offsetBetween(wall, t time.Time) (time.Duration, bool) {
	gap := wall.Sub(t)
	if gap.Abs() > maxOffset+maxDelay {
		return 0, false
	}
	offset := gap.Round(zoneStep)
	return offset, (gap-offset).Abs() <= maxDelay && (offset%time.Hour == 0 || slices.Contains(oddOffsets, offset.Hours()))
}

// oddOffsets are the zones in use that are not whole hours. Any other such gap is a delay.
var oddOffsets = []float64{-9.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 8.75, 9.5, 10.5, 12.75, 13.75}

// ReadAt adds the zone that puts the log's first record just before the time when it was read, if there is one.
// The log may be a backlog, so this asks for much closer agreement than a wrapper needs.
func (h Hint) ReadAt(observed time.Time) Hint {
	const live = 5 * time.Second
	local := wall(h.First, nearestYear(h.First, observed.UTC()))
	offset, ok := offsetBetween(local, observed)
	isLive := ok && local.Add(-offset).Sub(observed).Abs() < live
	if isLive && !h.Zoned && h.First.Month != 0 {
		h.Offset, h.Zoned = offset, true
	}
	return h
}

func (c *Clock) yearOf(s klog.Stamp) int {
	if !c.Last.IsZero() && !c.forgotYear {
		return withLeapDay(s, nearestYear(s, c.Last.Add(c.Offset)))
	}
	c.forgotYear = false
	if c.Settings.Year != 0 && c.Settings.Zone != nil {
		return c.Settings.Year
	}
	hint := c.Hint()
	if !c.Zoned {
		c.Offset, c.Zoned = hint.Offset, hint.Zoned
	}
	if c.Settings.Year != 0 {
		return c.Settings.Year
	}
	year := hint.NotAfter.UTC().Year() + 1
	for wall(s, year).After(hint.NotAfter.Add(day)) {
		year--
	}
	if hint.LeapDay && s.Month <= time.February {
		s.Month, s.Day = time.February, 29
	}
	return withLeapDay(s, year)
}

// nearestYear keeps the year of near, unless New Year lies between the two.
func nearestYear(s klog.Stamp, near time.Time) int {
	year := near.Year()
	switch gap := wall(s, year).Sub(near); {
	case gap < -turnOfYear:
		return year + 1
	case gap > turnOfYear:
		return year - 1
	default:
		return year
	}
}

// withLeapDay goes back to a year in which the stamp's date exists.
func withLeapDay(s klog.Stamp, year int) int {
	for s.Month == time.February && wall(s, year).Month() != s.Month {
		year--
	}
	return year
}

func wall(s klog.Stamp, year int) time.Time {
	return time.Date(year, s.Month, s.Day, 0, 0, 0, 0, time.UTC).Add(s.Clock)
}

// inZone turns a wall time into an instant. Where daylight saving repeats an hour it takes
// the instant nearest to near, or with forward set, the first that does not turn time back.
func (c *Clock) inZone(wall, near time.Time, forward bool) time.Time {
	zone := c.Settings.Zone
	if zone == nil {
		return wall.Add(-c.Offset)
	}
	before, after := zoneOffset(wall.Add(-day), zone), zoneOffset(wall.Add(day), zone)
	early, late := wall.Add(-before), wall.Add(-after)
	var useLate bool
	switch {
	case before == after, zoneOffset(early, zone) != before:
		useLate = true
	case zoneOffset(late, zone) != after, near.IsZero():
		useLate = false
	case forward:
		useLate = early.Before(near.Add(-maxDelay))
	default:
		useLate = late.Sub(near).Abs() < early.Sub(near).Abs()
	}
	if useLate {
		c.Offset = after
		return late
	}
	c.Offset = before
	return early
}

func zoneOffset(t time.Time, zone *time.Location) time.Duration {
	_, seconds := t.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// ForgetYear makes the next stamp with a new date take its year from the hint.
func (c *Clock) ForgetYear() {
	c.forgotYear = true
}
