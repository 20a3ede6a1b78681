// Package join makes one of what the logs show several times: a request of its sights, a run of its pulses, and one time of several clocks.
package join

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

const (
	// SightsApart is how far apart two logs can place one request. A post-timeout line is that late on a starved server.
	SightsApart = 10 * time.Second
	// neighbourly is how long after a request all its neighbours have come.
	neighbourly = 2 * time.Second
	// MaxHeld bounds the requests that wait, and the parts. It is 5,000 slow or failed requests a second.
	MaxHeld = 50_000
)

// Requests holds each request for as long as another sight of it may come.
type Requests struct {
	// Done receives each request once, whole and in order, with the analysis's time when it first came.
	Done func(r *evidence.Request, noticed time.Time)
	// Patience returns how long a request's client waits for an answer.
	Patience func(*evidence.Request) time.Duration
	// Full is called when a request has had to go before its time.
	Full func()

	// held are in order of arrival. The first resolved have been matched with their neighbours.
	held     []*sight
	resolved int
	// parts wait for their roots, which end later.
	parts   []*sight
	byTrace map[[16]byte][]*sight
	errors  []*errorLine
	// timed is when each server last logged a request with its length.
	timed map[*evidence.Writer]time.Time
}

type sight struct {
	*evidence.Request
	noticed time.Time
	// isGone says that it was joined to another, or passed on.
	isGone bool
}

// Add takes one sight.
func (j *Requests) Add(r *evidence.Request, now time.Time) {
	if j.byTrace == nil {
		j.byTrace, j.timed = map[[16]byte][]*sight{}, map[*evidence.Writer]time.Time{}
	}
	j.advance(now, r.End)
	if !r.Estimated() && r.Duration() <= evidence.LongestRequest {
		j.timed[r.Writer] = r.End
	}
	s := &sight{Request: r, noticed: now}
	if j.joinByTrace(s) {
		return
	}
	if s.Seen == evidence.AsPart {
		j.parts = append(j.parts, s)
	} else {
		j.held = append(j.held, s)
	}
}

// joinByTrace reports whether s became a part of a request that is held.
func (j *Requests) joinByTrace(s *sight) bool {
	if s.TraceID == [16]byte{} {
		return false
	}
	known, whole := j.byTrace[s.TraceID], s
	for _, other := range known {
		// A root's times can reach parts that lay too far from each other to be joined.
		switch {
		case !whole.isSameAs(other):
		case whole == s && (other.Seen != evidence.AsPart || s.Seen == evidence.AsPart):
			other.absorb(s)
			whole = other
		default:
			whole.absorb(other)
		}
	}
	known = slices.DeleteFunc(known, (*sight).hasGone)
	if whole == s {
		known = append(known[max(len(known)+1-maxNeighbours, 0):], s)
	}
	j.byTrace[s.TraceID] = known
	return whole != s
}

func (s *sight) hasGone() bool {
	return s.isGone
}

// Advance passes on the requests that have waited long enough.
func (j *Requests) Advance(now time.Time) {
	j.advance(now, time.Time{})
}

// advance goes by the end of the newest sight too, since a log that comes late is not waited for by the analysis's time.
func (j *Requests) advance(now, newest time.Time) {
	hasWaited := func(s *sight, length time.Duration) bool {
		return now.Sub(s.noticed) > length || !newest.IsZero() && newest.Sub(s.End) > length && now.Sub(newest) > length
	}
	if len(j.held) > MaxHeld || len(j.parts) > MaxHeld {
		j.Full()
	}
	for j.resolved < len(j.held) && (hasWaited(j.held[j.resolved], neighbourly) || len(j.held)-j.resolved > MaxHeld/2) {
		j.resolve(j.resolved)
		j.resolved++
	}
	for j.resolved > 0 && (hasWaited(j.held[0], SightsApart) || len(j.held) > MaxHeld) {
		j.release()
	}
	for len(j.parts) > 0 && (j.parts[0].isGone || hasWaited(j.parts[0], evidence.LongestRequest+SightsApart) || len(j.parts) > MaxHeld) {
		j.forget(j.parts[0])
		j.parts[0], j.parts = nil, j.parts[1:]
	}
	for len(j.errors) > 0 && (now.Sub(j.errors[0].noticed) > SightsApart || len(j.errors) > MaxHeld) {
		j.errors[0], j.errors = nil, j.errors[1:]
	}
}

func (j *Requests) release() {
	s := j.held[0]
	j.held[0], j.held, j.resolved = nil, j.held[1:], j.resolved-1
	counts := j.counts(s)
	j.forget(s)
	if counts {
		s.CutOff = s.MayHaveFailed() && j.othersWaitOn(s)
		j.Done(s.Request, s.noticed)
	}
}

func (j *Requests) forget(s *sight) {
	s.isGone = true
	if known := slices.DeleteFunc(j.byTrace[s.TraceID], (*sight).hasGone); len(known) > 0 {
		j.byTrace[s.TraceID] = known
	} else {
		delete(j.byTrace, s.TraceID)
	}
}

// counts reports whether s is a request of its own, for which someone waited.
func (j *Requests) counts(s *sight) bool {
	if s.isGone || s.Duration() > evidence.LongestRequest || s.Seen < evidence.AsStorageCall && !s.Estimated() {
		return false
	}
	// A log that times requests would have shown this one too if it had been slow, so its client simply left.
	leftEarly := s.Estimated() && s.SpanID == [8]byte{} && s.Near(evidence.Instant(j.timed[s.Writer]), evidence.LongestRequest)
	return !leftEarly
}

// Held returns the requests that wait, as far as they are known. The caller must not keep them.
func (j *Requests) Held() (requests []*evidence.Request) {
	for i, s := range j.held {
		if j.counts(s) && (i < j.resolved || !s.Estimated()) {
			requests = append(requests, s.Request)
		}
	}
	return requests
}

// Len counts the sights that wait.
func (j *Requests) Len() int {
	return len(j.held) + len(j.parts)
}

// HoldsAnyBefore reports whether a request that began before that time has yet to be passed on.
func (j *Requests) HoldsAnyBefore(at time.Time) bool {
	return slices.ContainsFunc(j.held, func(s *sight) bool { return s.Start.Before(at) })
}

// Forget lets go of what is known of a server.
func (j *Requests) Forget(w *evidence.Writer) {
	delete(j.timed, w)
}
