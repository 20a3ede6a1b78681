package incident

import (
	"slices"
	"time"
)

// stretch is a time in which pulses followed each other closely. Its Fact is that of the last.
type stretch struct {
	Fact
	first Fact
	// timeout is that of the last.
	timeout time.Duration
	share   Share
	// latest is kept only for renewals.
	latest lastInstants
	// settled says that the gap after it has been reported.
	settled bool
	// hasVerdict says that other evidence has shown the lease to be lost in that gap. isGone says that the stretch was let go.
	hasVerdict, isGone bool
}

// timeline holds stretches in order. It is the same whatever order the pulses came in, and however often.
type timeline []*stretch

// add takes an instant, and joins it to what lies within gap of it. It returns the stretch that has it.
func (t *timeline) add(f *Fact, at time.Time, gap time.Duration) *stretch {
	if t.addToLast(f, at, gap) {
		return (*t)[len(*t)-1]
	}
	from := t.firstAfter(at.Add(-gap))
	to := from
	for to < len(*t) && (*t)[to].Start.Sub(at) <= gap {
		to++
	}
	pulse := *f
	pulse.Period = Instant(at)
	if from == to {
		*t = slices.Insert(*t, from, &stretch{Fact: pulse, first: pulse})
		return (*t)[from]
	}

	joined := (*t)[to-1]
	joined.first = (*t)[from].first
	if at.Before(joined.first.Start) {
		joined.first = pulse
	}
	if at.After(joined.End) {
		joined.Fact, joined.settled = pulse, false
	}
	joined.Start, joined.arrived = joined.first.Start, f.arrived
	for _, earlier := range (*t)[from : to-1] {
		joined.latest.add(earlier.latest[:]...)
	}
	*t = slices.Delete(*t, from, to-1)
	return joined
}

// addToLast is add for the usual instant, which lies in the last stretch or just after it. It reports false for any other.
func (t timeline) addToLast(f *Fact, at time.Time, gap time.Duration) bool {
	if len(t) == 0 {
		return false
	}
	last := t[len(t)-1]
	if between(last.Start, at) <= gap || between(last.End, at) > gap { // near its start, it may reach the one before
		return false
	}
	if at.After(last.End) {
		last.Fact, last.settled = *f, false
		last.Period = Period{last.first.Start, at}
	}
	last.arrived = f.arrived
	return true
}

// firstAfter returns the index of the first stretch that does not end before at.
func (t timeline) firstAfter(at time.Time) int {
	i, _ := slices.BinarySearchFunc(t, at, func(s *stretch, at time.Time) int { return s.End.Compare(at) })
	return i
}

// in returns the stretches that touch p.
func (t timeline) in(p Period) timeline {
	from := t.firstAfter(p.Start)
	to := from
	for to < len(t) && p.Duration() >= 0 && !t[to].Start.After(p.End) {
		to++
	}
	return t[from:to]
}

// since returns when the run of stretches that ends with last began, if none lies over gap after the one before.
func (t timeline) since(last *stretch, gap time.Duration) time.Time {
	start := last.Start
	for _, s := range slices.Backward(t[:t.firstAfter(start)]) {
		if between(s.End, start) > gap {
			break
		}
		start = s.Start
	}
	return start
}

// edges returns the first and the last line of each stretch.
func (t timeline) edges() (lines []Line) {
	for _, s := range t {
		lines = append(lines, s.first.Line, s.Line)
	}
	return lines
}

// longestGap returns the longest part of p that no stretch covers.
func (t timeline) longestGap(p Period) time.Duration {
	var longest time.Duration
	covered := p.Start
	for _, s := range t.in(p) {
		longest = max(longest, s.Start.Sub(covered))
		covered = s.End
	}
	return max(longest, p.End.Sub(covered))
}

// holes returns the times between stretches that reach into p.
func (t timeline) holes(p Period) (holes []Period) {
	for i := max(t.firstAfter(p.Start), 1); i < len(t) && t[i-1].End.Before(p.End); i++ {
		if t[i].Start.After(p.Start) {
			holes = append(holes, Period{t[i-1].End, t[i].Start})
		}
	}
	return holes
}

// trim drops stretches from the front alone, since one missing in the middle would pass for a gap.
func (t *timeline) trim(isOver func(*Fact) bool) (dropped int) {
	for dropped < len(*t) && isOver(&(*t)[dropped].Fact) {
		(*t)[dropped].isGone = true
		dropped++
	}
	*t = slices.Delete(*t, 0, dropped)
	return dropped
}
