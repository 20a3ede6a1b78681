package cloudexport

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// date is one reading of a cell.
type date struct {
	time time.Time
	// zoneless says that the cell names no zone, so that time holds a local reading as if it were UTC.
	zoneless bool
	// coarse says that it has no seconds.
	coarse bool
}

// dateOrder says how a table spells 2 January.
type dateOrder uint8

const (
	unknownOrder dateOrder = iota
	monthFirst
	dayFirst
)

// dateReader reads the dates of one table, and learns their order from the first that shows it.
type dateReader struct {
	order dateOrder
	// assumed says that a date was read without knowing the order.
	assumed bool
}

// read takes a cell, and the line of log that the cell dates.
func (r *dateReader) read(cell, line string) (date, error) {
	byMonth, byDay := readings(cell)
	switch {
	case byMonth.time.IsZero() && byDay.time.IsZero():
		return date{}, fmt.Errorf("%.40q is no date and time that can be read; write it as 2006-01-02 15:04:05.000", cell)
	case byMonth.time.Equal(byDay.time):
		return byMonth, nil
	case byDay.time.IsZero():
		r.order = monthFirst
	case byMonth.time.IsZero():
		r.order = dayFirst
	case printsDate(line, byMonth.time):
		r.order = monthFirst
	case printsDate(line, byDay.time):
		r.order = dayFirst
	}
	switch {
	case r.order == monthFirst:
		return byMonth, nil
	case r.order == dayFirst:
		return byDay, nil
	case strings.HasSuffix(cell, "AM"), strings.HasSuffix(cell, "PM"): // as Azure's portal writes them in US English
		r.assumed = true
		return byMonth, nil
	default:
		return date{}, fmt.Errorf("%.40q could be in %s or in %s, and no line shows which; write it as 2006-01-02 15:04:05.000",
			cell, byMonth.time.Month(), byDay.time.Month())
	}
}

func (r *dateReader) warnIfAssumed(c *collector) {
	if r.assumed {
		c.warn(decode.AssumedMonthFirst)
	}
}

// printsDate allows a day either way, since the viewer's zone need not be the server's.
func printsDate(line string, at time.Time) bool {
	const day = 24 * time.Hour
	printed := printedClock(line)
	for _, t := range [...]time.Time{at, at.Add(-day), at.Add(day)} {
		if printed != 0 && int(printed/day) == int(t.Month())*31+t.Day() {
			return true
		}
		if printed == 0 && strings.Contains(line, t.Format(time.DateOnly)) {
			return true
		}
	}
	return false
}

func isDate(cell string) bool {
	byMonth, byDay := readings(cell)
	return !byMonth.time.IsZero() || !byDay.time.IsZero()
}

// isWrittenDate leaves out plain numbers, which are dates only under a heading that says so.
func isWrittenDate(cell string) bool {
	return strings.Contains(cell, ":") && isDate(cell)
}

// spelled cuts a cell into its date, clock, half of the day and zone.
var spelled = regexp.MustCompile(`(?i)^(.{6,24}?)(?:T|[\s,@]+)(\d\d?:\d\d)(:\d\d(?:[.,]\d+)?)?[\s\x{202f}\x{a0}]*([AP]M)?\s*(Z|UTC|GMT|[+-]\d\d:?\d\d)?$`)

var (
	plainLayouts      = []string{"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2.1.06", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006", "Jan 2, 2006", "Jan 2 2006", "January 2, 2006"}
	monthFirstLayouts = []string{"1/2/2006", "1/2/06", "1-2-2006"}
	dayFirstLayouts   = []string{"2/1/2006", "2/1/06", "2-1-2006"}
)

// readings returns what a cell means if the month comes first, and if the day does. One that is impossible is zero.
func readings(cell string) (byMonth, byDay date) {
	cell = strings.TrimSpace(cell)
	if t, ok := klog.ParseTimestamp(cell); ok {
		d := date{time: t.UTC(), zoneless: t.Location() == klog.NoZone}
		return d, d
	}
	if !strings.Contains(cell, ":") {
		d := fromNumber(cell)
		return d, d
	}
	parts := spelled.FindStringSubmatch(cell)
	if parts == nil {
		return date{}, date{}
	}
	if d := fromParts(parts, plainLayouts); !d.time.IsZero() {
		return d, d
	}
	return fromParts(parts, monthFirstLayouts), fromParts(parts, dayFirstLayouts)
}

func fromParts(parts, layouts []string) date {
	day, minutes, seconds, half, zone := parts[1], parts[2], parts[3], strings.ToUpper(parts[4]), parts[5]
	d := date{zoneless: zone == "", coarse: seconds == ""}
	if d.coarse {
		seconds = ":00"
	}
	clockLayout := " 15:04:05 -0700"
	if half != "" {
		clockLayout = " 3:04:05PM -0700"
	}
	if !strings.ContainsAny(zone, "+-") {
		zone = "+0000"
	}
	text := day + " " + minutes + seconds + half + " " + strings.Replace(zone, ":", "", 1)
	for _, layout := range layouts {
		if t, err := time.Parse(layout+clockLayout, text); err == nil && klog.InRange(t) {
			d.time = t.UTC()
			return d
		}
	}
	return date{}
}

// fromNumber reads a spreadsheet's count of days, or Unix time in any unit. For the years from 2001 on, their sizes differ.
// It refuses an exponent, with which a spreadsheet has dropped the time of day.
func fromNumber(cell string) date {
	const unixEpochDay, firstDay, lastDay, firstSecond, lastSecond = 25569, 36892, 109574, 1e9, 7e9
	whole, fraction, _ := strings.Cut(strings.Replace(cell, ",", ".", 1), ".")
	n, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || strings.Trim(fraction, "0123456789") != "" {
		return date{}
	}
	part, _ := strconv.ParseFloat("0."+fraction, 64) // only digits are left
	if n >= firstDay && n < lastDay && fraction != "" {
		clock := time.Duration(part * float64(24*time.Hour)).Round(time.Millisecond)
		return date{time: time.Unix(0, 0).UTC().AddDate(0, 0, int(n-unixEpochDay)).Add(clock), zoneless: true}
	}
	for _, unit := range [...]time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond} {
		if seconds := n / int64(time.Second/unit); seconds >= firstSecond && seconds < lastSecond {
			return date{time: time.Unix(0, n*int64(unit)).UTC().Add(time.Duration(part * float64(unit)).Round(time.Microsecond))}
		}
	}
	return date{}
}
