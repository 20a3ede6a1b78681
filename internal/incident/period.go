package incident

import "time"

// Period is a stretch of time, which may be an instant. Its zero value is no time at all.
type Period struct {
	Start, End time.Time
}

// Instant returns the period that is only t.
func Instant(t time.Time) Period {
	return Period{t, t}
}

// Duration is the period's length.
func (p Period) Duration() time.Duration {
	return between(p.Start, p.End)
}

// Cover extends the period over other.
func (p *Period) Cover(other Period) {
	if other.Start.IsZero() {
		return
	}
	if p.Start.IsZero() || other.Start.Before(p.Start) {
		p.Start = other.Start
	}
	p.End = later(p.End, other.End)
}

// near reports whether the periods overlap, or have at most gap between them.
func (p Period) near(other Period, gap time.Duration) bool {
	return between(p.End, other.Start) <= gap && between(other.End, p.Start) <= gap
}

// overlap is negative for periods that lie apart.
func (p Period) overlap(other Period) time.Duration {
	return min(p.Duration(), other.Duration(), between(other.Start, p.End), between(p.Start, other.End))
}

// within returns the part of p that lies in other. They must touch.
func (p Period) within(other Period) Period {
	start := later(p.Start, other.Start)
	return Period{start, start.Add(p.overlap(other))}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// between is to.Sub(from) without its check for overflow, which costs more than the subtraction.
// Log times lie at most 230 years apart, so only a zero time reaches the bound.
func between(from, to time.Time) time.Duration {
	const longest = 290 * 365 * 24 * 60 * 60
	seconds := min(max(to.Unix()-from.Unix(), -longest), longest)
	return time.Duration(seconds)*time.Second + time.Duration(to.Nanosecond()-from.Nanosecond())
}
