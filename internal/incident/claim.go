package incident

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
}

func claim(lines []Line, format string, args ...any) Claim {
	all := make([]*Line, len(lines))
	for i := range lines {
		all[i] = &lines[i]
	}
	return Claim{Says: fmt.Sprintf(format, args...), Lines: cite(all)}
}

// cite picks the first and the last of many lines, and some between.
func cite(lines []*Line) (cited []Line) {
	lines = slices.DeleteFunc(lines, func(l *Line) bool { return l.Text == "" })
	lines = slices.CompactFunc(lines, func(a, b *Line) bool { return *a == *b })
	n := min(len(lines), maxCited)
	cited = slices.Grow(cited, n)
	for i := range n {
		cited = append(cited, *lines[i*(len(lines)-1)/max(n-1, 1)])
	}
	return cited
}

func (f *Fact) line() *Line {
	return &f.Line
}

// linesOf returns those of the facts' lines that a claim cites.
func linesOf[T interface{ line() *Line }](facts []T) []Line {
	lines := make([]*Line, len(facts))
	for i, f := range facts {
		lines[i] = f.line()
	}
	return cite(lines)
}

func seconds(d time.Duration) string {
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func clock(t time.Time) string {
	return t.UTC().Format(time.TimeOnly)
}
