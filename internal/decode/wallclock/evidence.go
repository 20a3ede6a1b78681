package wallclock

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// Printed is when a block's record was written.
type Printed struct {
	// At is zero if nothing says.
	At time.Time
	// Stamp is set if At came from a klog header, whose year and zone the block may correct.
	Stamp klog.Stamp
}

// WallStart places a block that printed its start with a year and no zone. It returns that
// start, and the time of the block's record in the light of it.
func (c *Clock) WallStart(start time.Time, length time.Duration, p Printed) (startsAt, printedAt time.Time) {
	c.Dated = true
	fromHeader := p.Stamp.Month != 0
	if fromHeader {
		p.At = c.adoptYear(p, start.Add(length))
	}
	if p.At.IsZero() {
		start = c.inZone(start, c.Last, true)
		c.Last = start.Add(length)
		return start, c.Last
	}
	expected := p.At.Add(-length)
	if c.Settings.Zone != nil {
		scratch := *c
		return scratch.inZone(start, expected, false), p.At
	}
	if offset, ok := offsetBetween(start, expected); ok {
		if !fromHeader {
			c.Offset, c.Zoned = offset, true
		}
		// The zone may have changed while the request ran.
		if c.Zoned && (offset-c.Offset).Abs() <= time.Hour {
			return start.Add(-offset), p.At
		}
	}
	return start.Add(-c.Offset), p.At
}

// ZonedStart takes in a block that printed its start with a zone, and returns the time of its record.
func (c *Clock) ZonedStart(start time.Time, length time.Duration, p Printed) time.Time {
	c.Dated = true
	end := start.Add(length).UTC()
	offset := zoneOffset(start, start.Location())
	if p.Stamp.Month != 0 {
		local := wall(p.Stamp, nearestYear(p.Stamp, end.Add(offset)))
		if printedIn, ok := offsetBetween(local, end); ok && (printedIn-offset).Abs() <= time.Hour {
			offset = printedIn
		}
		p.At = local.Add(-offset)
	} else if p.At.IsZero() {
		p.At = end
	}
	if c.Settings.Zone == nil {
		c.Offset, c.Zoned = offset, true
	}
	if c.Settings.Year == 0 {
		c.Last, c.month = p.At, 0
	}
	return p.At
}

// ClockOnly places a time of day on the date that brings it nearest to near.
// It reports false if near is zero.
func (c *Clock) ClockOnly(clock time.Duration, near time.Time) (time.Time, bool) {
	if near.IsZero() {
		return time.Time{}, false
	}
	if c.Settings.Zone != nil {
		c.Offset = zoneOffset(near, c.Settings.Zone)
	}
	midnight := near.Add(c.Offset - clock).Round(day)
	return midnight.Add(clock - c.Offset).UTC(), true
}

// Absolute takes in the time of a record that has a full one. If local is set, t carries the writer's zone,
// which holds for the headers around it too if their clocks agree.
func (c *Clock) Absolute(t time.Time, local bool) {
	c.Dated = true
	local = local && c.Settings.Zone == nil
	offset := zoneOffset(t, t.Location())
	if c.month == 0 {
		c.Last = t.UTC()
		if local && offset != 0 { // many loggers write UTC whatever the zone
			c.Offset, c.Zoned = offset, true
		}
		return
	}
	if !local {
		return
	}
	lastWall, tWall := c.Last.Add(c.Offset), t.UTC().Add(offset)
	if tWall.AddDate(lastWall.Year()-tWall.Year(), 0, 0).Sub(lastWall).Abs() < zoneStep/2 {
		c.Last, c.Offset, c.Zoned = lastWall.Add(-offset), offset, true
	}
}

// adoptYear moves a header into the year that its block printed, and later headers too unless the user set one.
func (c *Clock) adoptYear(p Printed, end time.Time) time.Time {
	if c.midnight.Sub(end).Abs() < 2*day {
		return p.At
	}
	year := nearestYear(p.Stamp, end)
	learner := c
	if c.Settings.Year != 0 {
		scratch := *c
		learner = &scratch
	}
	learner.setDate(p.Stamp, year)
	learner.Last = learner.inZone(wall(p.Stamp, year), time.Time{}, true)
	return learner.Last
}
