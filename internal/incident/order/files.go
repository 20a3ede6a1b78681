package order

import (
	"maps"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// In a backlog, a small file is read to its end long before a large one. What it shows must wait for the other's share of that time.

const (
	// leastGain is how far a file must gain on the clock to be catching up. Polls and batches alone give less.
	leastGain = 10 * time.Second
	// patience is how long a file may gain nothing before it counts as caught up, or ended.
	patience = 20 * time.Second
	// rotation is how far apart a file's last line and its successor's first can lie.
	rotation = 2 * time.Minute
	// forgetFile is how long a file that has had no line is remembered.
	forgetFile = time.Hour
)

// file tells a writer's files apart. A sender may give no name.
type file struct {
	writer  *evidence.Writer
	name    string
	isAudit bool
}

// progress says how far a file has been read, when that last gained on the clock, and when it was last heard from.
type progress struct {
	reached, gained, heard time.Time
	// lag is the most that it has been behind the clock since it gained.
	lag time.Duration
}

type files map[file]*progress

// note reports whether the file is catching up.
func (fs *files) note(f file, written evidence.Period, clock time.Time) bool {
	if *fs == nil {
		*fs = files{}
	}
	fs.followRotation(f, written.Start)
	p := (*fs)[f]
	if p == nil {
		p = &progress{lag: clock.Sub(written.Start)}
		(*fs)[f] = p
	}
	p.reached, p.heard = evidence.Later(p.reached, written.End), clock
	lag := clock.Sub(p.reached)
	if p.lag-lag >= leastGain {
		p.gained, p.lag = clock, lag
	}
	p.lag = max(p.lag, lag)
	return p.isCatchingUp(clock)
}

func (p *progress) isCatchingUp(clock time.Time) bool {
	return !p.gained.IsZero() && clock.Sub(p.gained) < patience
}

// followRotation gives a file the progress of the one that it continues, which has therefore ended.
func (fs files) followRotation(f file, start time.Time) {
	for before, p := range fs {
		isSameLog := before != f && before.writer == f.writer && before.isAudit == f.isAudit
		if isSameLog && start.Sub(p.reached).Abs() <= rotation {
			delete(fs, before)
			fs[f] = p
			return
		}
	}
}

// front is the earliest time that a file has reached while it catches up. It is zero if none does.
func (fs files) front(clock time.Time) (at time.Time) {
	maps.DeleteFunc(fs, func(_ file, p *progress) bool { return clock.Sub(p.heard) > forgetFile })
	for _, p := range fs {
		if p.isCatchingUp(clock) && (at.IsZero() || p.reached.Before(at)) {
			at = p.reached
		}
	}
	return at
}
