package detect

import (
	"net/http"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// A loop is a kind of request that keeps failing while its server serves others. Many clusters have one all day,
// which would otherwise join every fault of its time into one.

const (
	// A loop lasts at least lastingLoop. It can pause for loopGap, as it does in a fault.
	lastingLoop, loopGap = 2 * time.Minute, 30 * time.Second
	// loopRate is the most failures a second that clients who retry cause. More is a flood.
	loopRate = 5
)

// loopKey has no status if only time-out lines show the failures.
type loopKey struct {
	resource string
	status   int
}

// habit is the failures of one key, as long as they keep coming.
type habit struct {
	evidence.Period
	count   int
	open    time.Duration
	noticed time.Time
}

// mayLoop leaves out what has a verdict or a cause of its own, the writes that waited, and what failed while its server served nothing.
func (d *Detector) mayLoop(r *evidence.Request) bool {
	obstacle, server := r.Obstacle(), d.Servers.Of(r.Writer)
	if r.Failure == "" || obstacle != evidence.Unnamed && obstacle != evidence.Queue || r.Status == 0 && !r.Estimated() {
		return false
	}
	mayHaveServed := len(server.Active) == 0 || len(server.Serving.In(evidence.Instant(r.End))) > 0
	return mayHaveServed && !r.MayContend() && (r.IsRead() || !r.MayHaveWaited())
}

func (d *Detector) addToHabit(k loopKey, r *evidence.Request, now time.Time) *habit {
	if known := d.habits[k]; known == nil || !known.Near(r.Period, loopGap) {
		d.habits[k] = new(habit)
	}
	h := d.habits[k]
	h.Cover(r.Period)
	h.count, h.open, h.noticed = h.count+1, h.open+r.Duration(), now
	return h
}

func (h *habit) isLoop() bool {
	return h != nil && h.Duration() >= lastingLoop && h.open < floodOpen*h.Duration() && float64(h.count) <= loopRate*h.Duration().Seconds()
}

func findLoops(s *scene) (found []*Symptom) {
	looping := pick.Where(s.all, func(part *spell) bool { return part.habit.isLoop() })
	for _, parts := range pick.Groups(looping, func(part *spell) *habit { return part.habit }) {
		l, resource, status := newSymptom(Loop, parts...), parts[0].subject, parts[0].status
		isBurst := func(burst []*spell) bool { return requestsOf(burst).All.Count >= minBurst }
		l.Subject, l.Habit, l.Failing = resource+" "+http.StatusText(status), parts[0].habit.Period, true
		l.Faint = !slices.ContainsFunc(evidence.Chains(parts, failureGap), isBurst)
		if all := l.Requests.All; status == 0 {
			l.say(all.Lines(), "%s of %s timed out or were given up, one after another.", plaintext.Count(all.Count, "read"), resource)
		} else {
			l.say(all.Lines(), "%s for %s got %d %s, while the server served others.", plaintext.Count(all.Count, "request"), resource, status, http.StatusText(status))
		}
		found = append(found, l)
	}
	return found
}
