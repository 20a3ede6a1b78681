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

// claim cites the first and the last of many lines, and some between.
func claim(lines []Line, format string, args ...any) Claim {
	lines = slices.Compact(filter(lines, func(l Line) bool { return l.Text != "" }))
	if len(lines) > maxCited {
		spread := make([]Line, maxCited)
		for i := range spread {
			spread[i] = lines[i*(len(lines)-1)/(maxCited-1)]
		}
		lines = spread
	}
	return Claim{Says: fmt.Sprintf(format, args...), Lines: lines}
}

func (f *Fact) line() Line {
	return f.Line
}

func linesOf[T interface{ line() Line }](facts []T) (lines []Line) {
	for _, f := range facts {
		lines = append(lines, f.line())
	}
	return lines
}

func seconds(d time.Duration) string {
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func clock(t time.Time) string {
	return t.UTC().Format(time.TimeOnly)
}
