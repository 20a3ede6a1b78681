package decode

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/format/unwrap"
)

// First decodes text that stands alone and was written at the given time, and returns its first entry.
func First(text string, written time.Time) (first Entry) {
	d := New(Options{
		Hint: func() wallclock.Hint { return wallclock.Hint{NotAfter: written} },
		Emit: func(e *Entry) {
			if first.Body == "" {
				first = *e
				first.Pairs = slices.Clone(e.Pairs)
				if e.Event != nil {
					first.Event = new(*e.Event)
				}
			}
		},
	})
	d.WriteLine(frame.Line{Line: unwrap.Line{Text: text, Time: written}})
	d.Flush()
	return first
}
