package detect

import (
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

const (
	// A stall needs three clients blocked at once, or two for longOverlap.
	longOverlap = 2 * time.Second
	// lull is the longest break that does not end a stall. A request that began in it would be too short to print.
	lull = evidence.SlowRequest
	// maxPending bounds the slow requests that are in no stall yet. Only one client's flood has so many.
	maxPending = 1024
)

// crowd counts the clients that one server keeps waiting for one thing. Requests come in the order in which they end.
type crowd struct {
	// atLeast[n] has the times in which over n clients were waiting.
	atLeast [3]periods
	waits   map[evidence.Caller]*wait
	// pending may yet prove to lie in a stall, when a longer request ends.
	pending []*evidence.Request
}

// wait joins a client's overlapping requests, and its failures with their retries.
type wait struct {
	evidence.Period
	retryBy, noticed time.Time
}

// add returns the times, touching the request's, in which the clients were enough for a stall.
func (c *crowd) add(r *evidence.Request, retryGap time.Duration, now time.Time) (stalled []evidence.Period) {
	for _, fresh := range c.waitOf(r, retryGap, now) {
		for depth := len(c.atLeast) - 1; depth > 0; depth-- {
			for _, shared := range c.atLeast[depth-1].within(fresh) {
				c.atLeast[depth].add(shared)
			}
		}
		c.atLeast[0].add(fresh)
	}
	for _, chain := range evidence.Chains(slices.Clone(c.atLeast[1]), lull) {
		p := evidence.Whole(chain)
		if p.Overlap(r.Period) > 0 && (p.Duration() >= longOverlap || len(c.atLeast[2].within(p)) > 0) {
			stalled = append(stalled, p)
		}
	}
	return stalled
}

// waitOf returns the times in which the request's client is only now known to have waited.
func (c *crowd) waitOf(r *evidence.Request, retryGap time.Duration, now time.Time) []evidence.Period {
	caller, fresh := r.Caller(), []evidence.Period{r.Period}
	w := c.waits[caller]
	if w == nil || r.Start.After(w.retryBy) || r.End.Before(w.Start) {
		w = &wait{Period: r.Period}
		c.makeRoom(r.Start)
		c.waits[caller] = w
	} else {
		fresh = []evidence.Period{evidence.Between(r.Start, w.Start), evidence.Between(w.End, r.End)}
	}
	w.Cover(r.Period)
	w.retryBy, w.noticed = w.End, now
	if r.Failure != "" || r.MayHaveFailed() {
		w.retryBy = evidence.Later(w.End, r.End.Add(retryGap))
	}
	return slices.DeleteFunc(fresh, func(p evidence.Period) bool { return p.Duration() <= 0 })
}

// makeRoom forgets the clients that are done, or else all. So many are a stall, whichever of them retry.
func (c *crowd) makeRoom(at time.Time) {
	if len(c.waits) < maxNames {
		return
	}
	maps.DeleteFunc(c.waits, func(_ evidence.Caller, w *wait) bool { return w.retryBy.Before(at) })
	if len(c.waits) > maxNames*3/4 {
		clear(c.waits)
	}
}

// takePending returns those that touch p.
func (c *crowd) takePending(p evidence.Period) (taken []*evidence.Request) {
	from := len(c.pending)
	for from > 0 && c.pending[from-1].End.Add(evidence.Skew).After(p.Start) {
		from--
	}
	kept := slices.DeleteFunc(c.pending[from:], func(r *evidence.Request) bool {
		if r.Overlap(p) > 0 {
			taken = append(taken, r)
		}
		return r.Overlap(p) > 0
	})
	c.pending = c.pending[:from+len(kept)]
	return taken
}

// trim lets go of what ended too long before r to touch a later request.
func (c *crowd) trim(r *evidence.Request) {
	before := r.End.Add(-evidence.LongestRequest)
	for len(c.pending) > 0 && (c.pending[0].End.Before(before) || len(c.pending) >= maxPending) {
		c.pending[0], c.pending = nil, c.pending[1:]
	}
	for depth, own := range c.atLeast {
		c.atLeast[depth] = slices.DeleteFunc(own, func(p evidence.Period) bool { return p.End.Before(before) })
	}
}

// expire reports whether no client is left.
func (c *crowd) expire(before time.Time) bool {
	maps.DeleteFunc(c.waits, func(_ evidence.Caller, w *wait) bool { return w.noticed.Before(before) })
	return len(c.waits) == 0
}

// periods are in order, and apart.
type periods []evidence.Period

func (ps *periods) add(p evidence.Period) {
	to := len(*ps)
	for to > 0 && (*ps)[to-1].Start.After(p.End) {
		to--
	}
	from := to
	for from > 0 && !(*ps)[from-1].End.Before(p.Start) {
		from--
		p.Cover((*ps)[from])
	}
	*ps = slices.Replace(*ps, from, to, p)
}

// within returns the parts of them that lie in p.
func (ps periods) within(p evidence.Period) (shared []evidence.Period) {
	for _, own := range ps {
		if own.Overlap(p) > 0 {
			shared = append(shared, own.Within(p))
		}
	}
	return shared
}
