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
	return p.End.Sub(p.Start)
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
	return other.Start.Sub(p.End) <= gap && p.Start.Sub(other.End) <= gap
}

// overlap is negative for periods that lie apart.
func (p Period) overlap(other Period) time.Duration {
	return min(p.Duration(), other.Duration(), p.End.Sub(other.Start), other.End.Sub(p.Start))
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
