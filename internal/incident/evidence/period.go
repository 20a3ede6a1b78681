package evidence

import (
	"slices"
	"time"
)

// Skew is how far two machines' clocks may differ, and be left as they are.
const Skew = 2 * time.Second

// Period is a stretch of time, which may be an instant. Its zero value is no time at all.
type Period struct {
	Start, End time.Time
}

// Instant returns the period that is only t.
func Instant(t time.Time) Period {
	return Period{t, t}
}

// Between returns the period from start to end.
func Between(start, end time.Time) Period {
	return Period{start, end}
}

// During returns p, for what embeds it.
func (p Period) During() Period {
	return p
}

// IsZero reports whether it is no time at all.
func (p Period) IsZero() bool {
	return p.Start.IsZero()
}

// Duration is the period's length.
func (p Period) Duration() time.Duration {
	return distance(p.Start, p.End)
}

// Cover extends the period over other.
func (p *Period) Cover(other Period) {
	if other.IsZero() {
		return
	}
	if p.IsZero() || other.Start.Before(p.Start) {
		p.Start = other.Start
	}
	p.End = Later(p.End, other.End)
}

// Near reports whether the periods overlap, or have at most gap between them.
func (p Period) Near(other Period, gap time.Duration) bool {
	return distance(p.End, other.Start) <= gap && distance(other.End, p.Start) <= gap
}

// Overlap is negative for periods that lie apart.
func (p Period) Overlap(other Period) time.Duration {
	return min(p.Duration(), other.Duration(), distance(other.Start, p.End), distance(p.Start, other.End))
}

// Within returns the part of p that lies in other. They must touch.
func (p Period) Within(other Period) Period {
	start := Later(p.Start, other.Start)
	return Period{start, start.Add(p.Overlap(other))}
}

// Shifted returns the period as a clock would show it that is ahead by so much.
func (p Period) Shifted(by time.Duration) Period {
	if p.IsZero() {
		return p
	}
	return Period{p.Start.Add(by), p.End.Add(by)}
}

func (p Period) String() string {
	return p.Start.UTC().Format(time.DateTime) + " to " + p.End.UTC().Format(time.DateTime) + " UTC"
}

// Timed is whatever embeds a Period.
type Timed interface {
	During() Period
}

// Whole returns the time that all the items span.
func Whole[T Timed](items []T) (whole Period) {
	for _, item := range items {
		whole.Cover(item.During())
	}
	return whole
}

// Chains sorts the items by start, and splits them wherever none comes within gap of the next.
func Chains[T Timed](items []T, gap time.Duration) (chains [][]T) {
	slices.SortStableFunc(items, func(a, b T) int { return a.During().Start.Compare(b.During().Start) })
	var reach Period
	for _, item := range items {
		if len(chains) == 0 || !reach.Near(item.During(), gap) {
			chains, reach = append(chains, nil), Period{}
		}
		chains[len(chains)-1] = append(chains[len(chains)-1], item)
		reach.Cover(item.During())
	}
	return chains
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Earlier returns the earlier of two times.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// distance is to.Sub(from) without its check for overflow, which costs more than the subtraction.
// Log times lie at most 230 years apart, so only a zero time reaches the bound.
func distance(from, to time.Time) time.Duration {
	const longest = 290 * 365 * 24 * 60 * 60
	seconds := min(max(to.Unix()-from.Unix(), -longest), longest)
	return time.Duration(seconds)*time.Second + time.Duration(to.Nanosecond()-from.Nanosecond())
}
