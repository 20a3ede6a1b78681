package evidence

import (
	"fmt"
	"slices"
	"time"
)

// maxCited bounds the lines of one claim.
const maxCited = 5

// Claim is one plain sentence, with the lines that prove it.
type Claim struct {
	Says  string
	Lines []Line
	// Quotes says that the sentence only introduces its line.
	Quotes bool
}

// Claimf cites the first and the last of the lines, and some between.
func Claimf(lines []Line, format string, args ...any) Claim {
	return Claim{Says: fmt.Sprintf(format, args...), Lines: spread(slices.Clone(lines))}
}

// Quoting introduces an error that no rule reads.
func Quoting(line Line, format string, args ...any) Claim {
	return Claim{Says: fmt.Sprintf(format, args...), Lines: []Line{line}, Quotes: true}
}

// spread uses up lines.
func spread(lines []Line) (cited []Line) {
	lines = slices.DeleteFunc(lines, func(l Line) bool { return l.Text == "" })
	lines = slices.Compact(lines)
	n := min(len(lines), maxCited)
	cited = slices.Grow(cited, n)
	for i := range n {
		cited = append(cited, lines[i*(len(lines)-1)/max(n-1, 1)])
	}
	return cited
}

// Sample counts lines, and keeps a few from all over them.
type Sample struct {
	Count int
	// kept has every line whose number is a multiple of 1<<halvings.
	kept     []Line
	halvings int
	last     Line
}

// Add counts one line.
func (s *Sample) Add(line Line) {
	if len(s.kept) >= maxCited && s.Count%(1<<s.halvings) == 0 {
		s.kept, s.halvings = []Line{s.kept[0], s.kept[2], s.kept[4]}, s.halvings+1
	}
	if s.Count%(1<<s.halvings) == 0 {
		s.kept = append(s.kept, line)
	}
	s.Count, s.last = s.Count+1, line
}

// Merge counts the lines of another sample too.
func (s *Sample) Merge(other Sample) {
	if other.Count == 0 {
		return
	}
	if s.Count == 0 {
		*s = other
		s.kept = slices.Clip(s.kept)
		return
	}
	var room [2 * (maxCited + 1)]Line
	lines := append(append(room[:0], s.kept...), s.last)
	lines = append(append(lines, other.kept...), other.last)
	slices.SortStableFunc(lines, func(a, b Line) int { return a.Time.Compare(b.Time) })
	s.Count, s.halvings, s.last = s.Count+other.Count, max(s.halvings, other.halvings), lines[len(lines)-1]
	s.kept = spread(lines)
}

// Lines returns those that are kept, from the first to the last.
func (s *Sample) Lines() []Line {
	if s.Count == 0 {
		return nil
	}
	return append(slices.Clip(s.kept), s.last)
}

// Seconds writes a length as the claims do.
func Seconds(d time.Duration) string {
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// TimeOfDay writes a time as the claims do.
func TimeOfDay(t time.Time) string {
	return t.UTC().Format(time.TimeOnly)
}
