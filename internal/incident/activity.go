package incident

import (
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

const (
	// nextFailure is the longest that a stall can go without a line: a kubelet waits 10 s for an answer, and backs off for up to 7 s.
	nextFailure = 20 * time.Second
	// nextAnswer is the same for a server that still answers, only slowly.
	nextAnswer = 5 * time.Second
)

// activity has the servers that are in trouble now. It cannot wait for the requests' other sights, and so reads those that are held.
type activity map[*evidence.Writer]*trouble

// trouble has the ends of a server's latest requests. One is logged only when it ends, so the latest tells the most.
type trouble struct {
	failed, answered, firstAnswered, answeredStart time.Time
	// isPartial says that it lets others through all along, as a webhook or a full priority level does.
	isPartial bool
	noticed   time.Time
}

func (a activity) update(c *cluster, hasNews bool) {
	maps.DeleteFunc(a, func(_ *evidence.Writer, t *trouble) bool { return c.now.Sub(t.noticed) > nextFailure })
	if !hasNews && c.requests.Len() == 0 {
		return
	}
	held := c.requests.Held()
	if slices.ContainsFunc(held, func(r *evidence.Request) bool { return a[r.Writer] == nil }) {
		a.openAmong(held, c.now)
	}
	for _, r := range held {
		if t := a[r.Writer]; t != nil {
			t.add(r, c.now)
		}
	}
}

func (a activity) openAmong(held []*evidence.Request, now time.Time) {
	early := detect.New(func() {})
	for _, r := range held {
		early.AddRequest(r, 0, now)
		if _, isLease := r.Lease(); isLease && r.Failure != "" && r.IsSlow() {
			a.open(r.Writer)
		}
	}
	for _, s := range early.Symptoms() {
		for _, server := range s.Servers {
			if !s.Faint {
				a.open(server)
			}
		}
	}
}

func (a activity) open(server *evidence.Writer) {
	if a[server] == nil {
		a[server] = new(trouble)
	}
}

func (t *trouble) add(r *evidence.Request, now time.Time) {
	obstacle := r.Obstacle()
	switch {
	case obstacle == evidence.Impatience, obstacle == evidence.ColdCache:
		return
	case r.Failure != "" && r.End.After(t.failed):
		t.failed = r.End
	case r.Failure == "" && r.End.After(t.answered):
		t.answered, t.answeredStart = r.End, r.Start
		if t.firstAnswered.IsZero() {
			t.firstAnswered = r.End
		}
	default:
		return
	}
	t.noticed, t.isPartial = now, t.isPartial || obstacle == evidence.Webhook || obstacle == evidence.Queue || r.IsList() && r.Failure == "" && r.Phase() != attr.PhaseStorage
}

func (t *trouble) goesOn(c *cluster, server *evidence.Writer) bool {
	isLatest := func(end time.Time, within time.Duration) bool {
		return c.now.Sub(t.noticed) <= within && evidence.Later(t.failed, t.answered).Sub(end) <= within && (t.isPartial || c.detector.Servers.Of(server).ServedSince(end) == nil)
	}
	// The end of a stall lets all that waited go at once. A slow server keeps new requests waiting after that.
	if !t.answered.IsZero() && t.answeredStart.Sub(t.firstAnswered) > evidence.Release && isLatest(t.answered, nextAnswer) {
		return true
	}
	wasReleased := !t.isPartial && t.answered.After(t.failed.Add(-evidence.SlowRequest))
	return !t.failed.IsZero() && !wasReleased && isLatest(t.failed, nextFailure)
}

// Stalled returns the ids of the servers that are in a stall which has not ended, as of the last Tick.
func (l *Live) Stalled() map[string]bool {
	stalled := map[string]bool{}
	for _, c := range l.clusters {
		for server, t := range c.activity {
			stalled[server.ID] = t.goesOn(c.cluster, server)
		}
	}
	return stalled
}
