package kubeapiserverlogreceiver

import (
	"context"
	"os"

	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
)

// surveyOverlap is how far a survey starts before the end of the last, which may have cut a header.
const surveyOverlap = 1 << 10

// surveyFunc is logfile.Survey.
type surveyFunc func(ctx context.Context, path string, offset int64) wallclock.Hint

// lookahead is a file's latest survey.
type lookahead struct {
	hint wallclock.Hint
	path string
	// end is the file's size at the time.
	end int64
}

// hint surveys only text that no survey has covered. A decoder that has found no time asks at every read.
// One answer cannot serve for good, since a log may yet begin in the file, and in another year.
func (s *fileSet) hint(ctx context.Context, f *file) wallclock.Hint {
	from := f.offset
	if last := f.lookahead; last.path == f.path {
		if f.taken <= last.end || logfile.IsGzip(f.path) {
			return last.hint
		}
		from = max(from, last.end-surveyOverlap)
	}
	end := f.taken
	info, err := os.Stat(f.path)
	if err == nil {
		end = max(end, info.Size())
	}
	f.lookahead = lookahead{hint: s.survey(ctx, f.path, from), path: f.path, end: end}
	return f.lookahead.hint
}
