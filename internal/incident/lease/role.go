package lease

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// role is what the logs show a struggling client to be.
type role uint8

const (
	// holder stands too for a client that nothing tells from one.
	holder role = iota
	standby
	// survivor is a holder whose own log shows that it kept the lease.
	survivor
	// newcomer was only denied its reads, and is not seen to have held the lease.
	newcomer
)

// roleOf also returns when the client's failures began to count: at its last renewal, if it went on renewing.
func (j *judge) roleOf(s *struggle, deadline Deadline, start time.Time) (role, time.Time) {
	if deadline.purpose != apipath.LeaderElection {
		return holder, start
	}
	c, onlyReads := j.contender(s.client), s.Reads == s.Count
	own := c.renewed.In(evidence.Between(start.Add(-deadline.fatalGap()), start))
	meanwhile := evidence.Between(start.Add(evidence.SlowRequest), s.End.Add(-evidence.SlowRequest))
	leader := j.leaderThrough(evidence.Between(start, s.End.Add(deadline.Length/2)))
	switch {
	case onlyReads && j.wasRenewedByAnother(c, meanwhile, deadline):
		return standby, start
	case onlyReads && leader != nil && !j.saysItFailed(leader.writer, s.Period):
		return standby, start
	case len(own) == 0 && s.guessedEnd.IsZero() && j.showsStandby(c, deadline, start):
		return standby, start
	case leader != nil:
		return survivor, start
	case len(own) > 0:
		own = c.renewed.In(evidence.Between(own[0].Start, evidence.Later(start, s.lastFailure)))
		return holder, evidence.Later(start, own[len(own)-1].End)
	case onlyReads && s.denied == s.Count:
		return newcomer, start
	default:
		return holder, start
	}
}

func (j *judge) wasRenewedByAnother(c *contender, p evidence.Period, deadline Deadline) bool {
	return slices.ContainsFunc(j.tenures, func(t tenure) bool { return p.Duration() > 0 && t.Near(p, 0) && (t.by != c || t.hasTwin(deadline)) })
}

// showsStandby takes a client that had not renewed just before that time.
func (j *judge) showsStandby(c *contender, deadline Deadline, at time.Time) bool {
	lately := evidence.Between(at.Add(-Recall), at)
	if slices.ContainsFunc(j.tenures, func(t tenure) bool { return t.Near(lately, 0) && t.Start.Before(at) }) {
		return true
	}
	// The holder may talk to a server whose log we lack. But this client was none, if it had the time to renew and only read.
	return slices.ContainsFunc(c.askedIn(lately), func(asked *evidence.Stretch) bool {
		return j.Servers.ServedFor(deadline.fatalGap(), asked.Within(lately))
	})
}
