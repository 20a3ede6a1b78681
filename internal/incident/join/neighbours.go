package join

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
)

// Some sights have no id, and belong to a request only by where they stand.

const (
	// maxNeighbours bounds the sights on either side that are tried.
	maxNeighbours = 256
	// together is how far apart the server writes the lines that one request's end causes.
	together = 50 * time.Millisecond
)

type errorLine struct {
	*evidence.Sign
	noticed time.Time
	isTaken bool
}

// AddSign takes any sign, and keeps those that can say why a block ended.
func (j *Requests) AddSign(s *evidence.Sign, now time.Time) {
	if !s.IsAudited() && (s.Kind == evidence.ClientLeft || s.Kind.IsEtcdError()) {
		j.advance(now, s.End)
		j.errors = append(j.errors, &errorLine{Sign: s, noticed: now})
	}
}

func (j *Requests) resolve(at int) {
	s := j.held[at]
	near := j.held[max(at-maxNeighbours, 0):min(at+maxNeighbours, len(j.held))]
	switch {
	case s.isGone:
	case s.Estimated():
		s.Start = s.End.Add(-j.Patience(s.Request))
		if owner := s.ownerAmong(near); owner != nil {
			owner.absorb(s)
		}
	case s.Flat:
		s.absorbCall(near, evidence.AsStorageCall)
		s.absorbCall(near, evidence.AsWebhookCall)
		j.explainEnd(s)
	}
}

// absorbCall takes the longest that fits, since a shorter one can fit a shorter request too.
func (s *sight) absorbCall(near []*sight, kind evidence.Sights) {
	calls := pick.Where(near, func(call *sight) bool { return call.Seen&kind != 0 && s.made(call) })
	if len(calls) > 0 {
		s.absorb(slices.MaxFunc(calls, func(a, b *sight) int { return cmp.Compare(a.Duration(), b.Duration()) }))
	}
}

// made reports whether a call that was printed as a block of its own belongs to s.
func (s *sight) made(call *sight) bool {
	const truncated = 2 * time.Millisecond // clocks in blocks are cut to the millisecond
	if call.isGone || !call.IsInternal() || call.Writer != s.Writer || s.Start.Sub(call.Start) > truncated || call.End.Sub(s.End) > truncated {
		return false
	}
	if call.Target.Resource != "" && call.Target.Resource != s.Target.Resource || call.Duration() <= s.Duration()/2 {
		return false
	}
	return call.Seen&evidence.AsStorageCall != 0 || !s.IsRead() && s.Webhook == ""
}

// ownerAmong finds the request of a post-timeout line.
// One that is known to have been given up comes first. Any other must name an object, since a collection's path is shared by many.
func (s *sight) ownerAmong(near []*sight) (owner *sight) {
	if s.Seen != evidence.AsTimeoutLine || s.TraceID != [16]byte{} {
		return nil
	}
	for _, other := range near {
		if !s.reports(other) {
			continue
		}
		if other.Abandoned {
			return other
		}
		if other.Target.Name != "" {
			owner = cmp.Or(owner, other)
		}
	}
	return owner
}

// reports says whether s, a post-timeout line, can be about other.
func (s *sight) reports(other *sight) bool {
	if other.isGone || other.Seen&evidence.AsTimeoutLine != 0 || other.Writer != s.Writer {
		return false
	}
	return other.End.Sub(s.End).Abs() <= time.Second && other.Method == s.Method && other.Target == s.Target
}

// explainEnd finds the error of a request up to 1.25, which prints no failed step, only a line just before its block.
func (j *Requests) explainEnd(s *sight) {
	if s.Failure != "" {
		return
	}
	at := slices.IndexFunc(j.errors, func(e *errorLine) bool {
		if e.Writer != s.Writer || e.End.Sub(s.End).Abs() > together {
			return false
		}
		if e.Kind == evidence.ClientLeft {
			// A block that shows its answer being written had one.
			return !e.isTaken && !e.End.After(s.End.Add(time.Millisecond)) && (!s.IsRead() || !s.HasSteps)
		}
		return !s.IsRead() && !s.HasSteps
	})
	if at < 0 {
		return
	}
	e := j.errors[at]
	e.isTaken = true
	s.Failure, s.Proof, s.IsProven, s.Abandoned = e.Error, e.Line, false, e.Kind == evidence.ClientLeft
}

// othersWaitOn reports whether the server kept another request waiting well past the end of s.
func (j *Requests) othersWaitOn(s *sight) bool {
	return slices.ContainsFunc(j.held, func(other *sight) bool {
		return !other.isGone && other.Writer == s.Writer && other.Start.Before(s.End.Add(evidence.Release)) && other.End.Sub(s.End) > evidence.Release
	})
}
