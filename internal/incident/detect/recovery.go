package detect

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// Recovery returns the first good answer that one of the servers gave at the end of a trouble, or in the minute after.
// It reports false if they served all along, or are not seen to serve again.
func (d *Detector) Recovery(servers evidence.Writers, end time.Time) (first evidence.Line, ok bool) {
	after := evidence.Between(end.Add(-2*evidence.Release), end.Add(time.Minute))
	try := func(line evidence.Line) {
		if after.Near(evidence.Instant(line.Time), 0) && (!ok || line.Time.Before(first.Time)) {
			first, ok = line, true
		}
	}
	for _, server := range servers {
		for _, serving := range d.Servers.Of(server).Serving.In(after) {
			try(serving.First)
		}
		for _, part := range near(d.spells[key{of: answers, writer: server}], evidence.Instant(end), evidence.Release) {
			for _, line := range part.lines.Lines() {
				try(line)
			}
		}
	}
	return first, ok
}
