package evidence

import (
	"slices"
	"sort"
	"time"
)

// maxStretches bounds a timeline. A server that falls silent every 5 s takes over five hours to reach it.
const maxStretches = 4096

// Stretch is the runs that continue each other. Its Writer is that of the last, and Opener that of the first.
type Stretch struct {
	Run
	Opener *Writer
	// Noticed is the analysis's time when it last grew, and Opened when it began.
	Noticed, Opened time.Time
	// Settled says that the pause after it has been reported.
	Settled bool
}

// Timeline holds stretches in order. It is the same whatever order the runs came in, and however they were cut.
type Timeline []*Stretch

// Add joins the run to what it continues.
func (t *Timeline) Add(run *Run, now time.Time) {
	from := t.FirstAfter(run.Start.Add(-run.Gap))
	to := from
	for to < len(*t) && (*t)[to].Near(run.Period, run.Gap) {
		to++
	}
	if from == to {
		*t = slices.Insert(*t, from, &Stretch{Run: *run, Opener: run.Writer, Noticed: Later(now, run.End), Opened: now})
		*t = slices.Delete(*t, 0, max(len(*t)-maxStretches, 0))
		return
	}
	joined := (*t)[to-1]
	for _, earlier := range (*t)[from : to-1] {
		joined.take(&earlier.Run, earlier.Opener)
	}
	joined.take(run, run.Writer)
	joined.Noticed = Later(now, joined.End)
	*t = slices.Delete(*t, from, to-1)
}

func (s *Stretch) take(run *Run, opener *Writer) {
	if run.Start.Before(s.Start) {
		s.Start, s.First, s.Opener = run.Start, run.First, opener
	}
	if run.End.After(s.End) {
		s.End, s.Last, s.Writer, s.Settled = run.End, run.Last, run.Writer, false
	}
	s.Latest.Add(run.Latest[:]...)
	s.Strays += run.Strays
}

// FirstAfter returns the index of the first stretch that does not end before at.
func (t Timeline) FirstAfter(at time.Time) int {
	return sort.Search(len(t), func(i int) bool { return !t[i].End.Before(at) })
}

// In returns the stretches that touch p.
func (t Timeline) In(p Period) Timeline {
	from := t.FirstAfter(p.Start)
	to := from
	for to < len(t) && p.Duration() >= 0 && !t[to].Start.After(p.End) {
		to++
	}
	return t[from:to]
}

// Since returns when the row of stretches that ends with last began, if none lies over gap after the one before.
func (t Timeline) Since(last *Stretch, gap time.Duration) time.Time {
	start := last.Start
	for _, s := range slices.Backward(t[:t.FirstAfter(start)]) {
		if distance(s.End, start) > gap {
			break
		}
		start = s.Start
	}
	return start
}

// Edges returns the first and the last line of each stretch.
func (t Timeline) Edges() (lines []Line) {
	for _, s := range t {
		lines = append(lines, s.First, s.Last)
	}
	return lines
}

// LongestGap returns the longest part of p that none of the items covers. They are sorted by start.
func LongestGap[T Timed](items []T, p Period) (longest time.Duration) {
	covered := p.Start
	for _, item := range items {
		longest = max(longest, item.During().Start.Sub(covered))
		covered = Later(covered, item.During().End)
	}
	return max(longest, p.End.Sub(covered))
}

// Holes returns the times between stretches that reach into p.
func (t Timeline) Holes(p Period) (holes []Period) {
	for i := max(t.FirstAfter(p.Start), 1); i < len(t) && t[i-1].End.Before(p.End); i++ {
		if t[i].Start.After(p.Start) {
			holes = append(holes, Period{t[i-1].End, t[i].Start})
		}
	}
	return holes
}

// Trim drops each stretch whose successor began before the given time. It leaves no false hole, and the last stays.
func (t *Timeline) Trim(before time.Time) {
	n := 0
	for n+1 < len(*t) && (*t)[n+1].Opened.Before(before) {
		n++
	}
	*t = slices.Delete(*t, 0, n)
}
