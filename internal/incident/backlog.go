package incident

import (
	"maps"
	"slices"
	"time"
)

// In a backlog, a small file is read to its end long before a large one. What it shows must wait for the other's share of that time.

const (
	// leastGain is how far a file must gain on the clock to be catching up. Polls and batches alone give less.
	leastGain = 10 * time.Second
	// nextGain is how soon a file that is read at full speed gains that much again.
	nextGain = 3 * time.Second
	// maxFiles bounds the files of one writer whose progress is known.
	maxFiles = 512
)

// logFile tells a writer's files apart. A sender may give no name.
type logFile struct {
	name    string
	isAudit bool
}

// progress says how far a file has been read, and when that last gained on the clock.
type progress struct {
	reached, gained time.Time
	// lag is the most that it has been behind the clock since then.
	lag time.Duration
}

func (p *progress) advance(to, now time.Time) {
	p.reached = later(p.reached, to)
	lag := now.Sub(p.reached)
	if p.lag-lag >= leastGain {
		p.gained, p.lag = now, lag
	}
	p.lag = max(p.lag, lag)
}

// noteProgress goes by records alone, since a span names no file.
func (a *Analyzer) noteProgress(w *Writer, e *Evidence, now time.Time) {
	written := e.written()
	if now.IsZero() || e.Records == 0 || written.Start.IsZero() {
		return
	}
	file := logFile{e.File, e.IsAuditLog()}
	w.followRotation(file, written.Start)
	if w.files[file] == nil {
		a.makeRoomForFile(w, now)
		w.files[file] = &progress{lag: now.Sub(written.Start)}
	}
	p := w.files[file]
	p.advance(written.End, now)
	a.lastGain = later(a.lastGain, p.gained)
}

// followRotation gives a file the progress of the one that it continues, which has therefore ended.
func (w *Writer) followRotation(file logFile, start time.Time) {
	for before, p := range w.files {
		if before != file && before.isAudit == file.isAudit && between(p.reached, start).Abs() <= reach {
			delete(w.files, before)
			w.files[file] = p
			return
		}
	}
}

func (a *Analyzer) makeRoomForFile(w *Writer, now time.Time) {
	if len(w.files) < maxFiles {
		return
	}
	byGain := func(x, y logFile) int { return w.files[x].gained.Compare(w.files[y].gained) }
	stalest := slices.MinFunc(slices.Collect(maps.Keys(w.files)), byGain)
	if now.Sub(w.files[stalest].gained) < nextFailure {
		call(a.options.Bound, BoundBacklog)
	}
	delete(w.files, stalest)
}

// front is the earliest time that one of a cluster's files has reached while it catches up. It is zero if none does.
type front struct {
	at time.Time
}

// hasPassed reports whether no file that is catching up can still bring anything within the given time of f.
func (fr front) hasPassed(f *Fact, by time.Duration) bool {
	return fr.at.IsZero() || between(f.End, fr.at) >= by
}

// fronts returns those of the clusters, by name. A file that has not gained for patience has caught up, or ended.
func (a *Analyzer) fronts(now time.Time, patience time.Duration) map[string]front {
	fronts := map[string]front{}
	for _, w := range a.writers {
		for _, p := range w.files {
			if p.gained.IsZero() || now.Sub(p.gained) >= patience {
				continue
			}
			if known, ok := fronts[w.Cluster]; !ok || p.reached.Before(known.at) {
				fronts[w.Cluster] = front{p.reached}
			}
		}
	}
	return fronts
}
