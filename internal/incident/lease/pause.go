package lease

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

const (
	// longestPause is how long after a takeover a paused holder can still be the one that comes back, or reports the loss.
	longestPause = 5 * time.Minute
	// edgeSlack is how much sooner than another a log can end, and still cover the same time.
	edgeSlack = time.Minute
)

// pause is the time from one tenure to the next, or to the end of the log.
type pause struct {
	*judge
	held     tenure
	next     *tenure
	deadline Deadline
	whole    evidence.Period
	// counted leaves out the holes at its start in which the holder may have gone on renewing.
	counted evidence.Period
	hasTwin bool
}

// pauses returns a gap for each that is long enough to matter, or in which the lease changed hands.
func (j *judge) pauses() (gaps []*Gap) {
	for _, s := range j.successions {
		held, next := s.held, s.next
		p := pause{judge: j, held: held, next: next, deadline: j.deadline(held.End), whole: j.unrenewed(held, next)}
		isShort := p.whole.Duration() <= p.deadline.shortest().Length
		if isShort && (next == nil || next.by == held.by) {
			continue
		}
		p.hasTwin = p.deadline.purpose == apipath.LeaderElection && held.hasTwin(p.deadline)
		p.narrow()
		p.counted = evidence.Between(p.mayHaveRenewedUntil(), p.whole.End)
		if g := p.gap(); g != nil {
			gaps = append(gaps, g)
		}
	}
	return relentOnRestarts(gaps)
}

// gap returns nil if nothing came of the pause.
func (p *pause) gap() *Gap {
	g := p.newGap(p.deadline)
	p.setRenewals(g, p.held, p.next)
	g.Period, g.Decisive = p.whole, p.decisive()
	g.Holder, g.Server, g.before = p.held.by.String(), p.held.Writer, p.held.Stretch
	g.Noticed = p.held.Noticed.Add(p.deadline.fatalGap())
	if p.next != nil {
		g.Noticed = evidence.Later(p.held.Noticed, p.next.Opened)
	}
	if p.next != nil && p.changesHands() {
		g.Successor = p.next.by.String()
	}
	switch {
	case p.hasTwoHolders():
		g.Period, g.doubt = evidence.Between(p.next.Start, p.held.End), doubtClocks
	case p.wasWaitedOut():
		return nil
	case p.isTooLong(p.counted, p.deadline):
		g.Period, g.Silent, g.isTooLong = p.provenTime(), p.isSilent() && !p.wasSlowed(), true
		g.Ending, g.doubt = p.ending()
	case g.Successor != "" && p.whole.Duration() <= p.deadline.shortest().Length && p.wasReleased(p.whole):
		g.Ending = Released
	default:
		if g.doubt = p.hiddenLoss(g); g.doubt == "" {
			return nil
		}
	}
	if g.Ending == Resumed {
		g.Period = p.counted
	}
	return g
}

// ending takes a pause that is too long for its holder to have kept the lease, unless it went on where we cannot see.
func (p *pause) ending() (Ending, doubt) {
	switch loss := p.loss(); {
	case p.wasRestarted():
		return Restarted, ""
	case p.keptTrying(), p.wasCutOff():
		return loss, ""
	case p.waitedTooLong():
		return Unjudged, doubtLongWait
	case p.wasReleased(p.counted):
		return Released, ""
	case p.hasHole():
		return Unjudged, doubtHole
	case p.isProven():
		return loss, ""
	case p.next == nil:
		return Unjudged, doubtNoTaker
	case p.changesHands():
		return Unjudged, doubtNoRead
	case p.wasResumed():
		return Resumed, ""
	default:
		return Unjudged, doubtCameBack
	}
}

// loss is the ending of a pause that the logs show whole.
func (p *pause) loss() Ending {
	switch {
	case p.deadline.purpose != apipath.LeaderElection:
		return RanOut
	case p.isProven() && p.changesHands():
		return TakenOver
	case !p.changesHands() && p.leaderThrough(evidence.Between(p.held.End, p.decisive().End.Add(p.deadline.Length))) != nil:
		return Survived
	default:
		return RanOut
	}
}

// hiddenLoss takes a pause that does not seem too long, and says how it may have been all the same.
func (p *pause) hiddenLoss(g *Gap) doubt {
	logged := evidence.Earlier(p.Now, p.Servers.LoggedUntil())
	switch {
	case p.next != nil && p.whole.Duration() <= p.deadline.shortest().Length, p.next == nil && p.wasReleased(p.whole):
		return ""
	case p.isTooLong(p.whole, p.deadline):
		return doubtHole
	case p.isTooLong(p.whole, p.deadline.shortest()) && !p.wasReleased(p.whole):
		return doubtTwoLengths
	case p.ranOut(p.whole, p.deadline):
		return doubtOneWrite
	case p.next == nil && p.isTooLong(evidence.Between(p.held.End, logged.Add(-edgeSlack)), p.deadline):
		g.End, g.Unrenewed.End = logged, logged
		return doubtLogEnds
	default:
		return ""
	}
}

// narrow takes the shorter of two deadlines that the requests allow, if the lease ran out before the longer could have.
func (p *pause) narrow() {
	if shortest := p.deadline.shortest(); !p.ranOut(p.whole, p.deadline) && p.ranOut(p.whole, shortest) {
		p.deadline = shortest
	}
}

func (p *pause) decisive() evidence.Period {
	return evidence.Between(p.counted.Start, p.counted.Start.Add(p.deadline.fatalGap()))
}

// provenTime stops with the decisive time if the next renewal that we see need not be the next that there was.
func (p *pause) provenTime() evidence.Period {
	if p.isProven() || p.next != nil && p.deadline.purpose == apipath.NodeHeartbeat {
		return p.counted
	}
	return p.decisive()
}

func (p *pause) changesHands() bool {
	return p.next != nil && (p.next.by != p.held.by || p.hasTwin && p.next.by.waited(p.whole, p.deadline) > 0)
}

// hasTwoHolders reports what no election allows, and clocks that differ show.
func (p *pause) hasTwoHolders() bool {
	return p.changesHands() && p.next.Opener != p.held.Writer && p.held.Overlap(p.next.Period) > 2*evidence.Skew && p.deadline.purpose == apipath.LeaderElection
}

// isTooLong reports whether a holder that renews can have lost its lease in the gap.
func (p *pause) isTooLong(gap evidence.Period, deadline Deadline) bool {
	// One write alone is no sign of a holder that renews. Nor is the one that it adds at once when it has taken a lease.
	renewing := p.held.End.Sub(p.held.by.renewed.Since(p.held.Stretch, deadline.SafeGap()))
	if gap.Duration() <= deadline.Length || renewing < evidence.SlowRequest {
		return false
	}
	// A lease need last only a little longer than its deadline, and so can be taken before the gap is fatal.
	return p.ranOut(gap, deadline) || gap.Duration() > deadline.fatalGap()
}

// ranOut reports whether another client ended the gap, after it had waited.
func (p *pause) ranOut(gap evidence.Period, deadline Deadline) bool {
	return p.changesHands() && p.next.by.waited(gap, deadline) > 0
}

func (p *pause) waited() time.Duration {
	if p.next == nil || p.deadline.purpose != apipath.LeaderElection {
		return 0
	}
	return p.next.by.waited(p.counted, p.deadline)
}

// isProven reports whether the lease was seen to run out.
func (p *pause) isProven() bool {
	if p.deadline.purpose == apipath.NodeHeartbeat {
		// A kubelet may only have moved to a server whose log we lack. The controller manager's word settles that, where it is logged.
		return p.next != nil && p.isSilent() && !p.book.showsManager()
	}
	// Had it run out, a client that waited longer would have had it sooner. So another held it, through a server whose log we lack.
	return p.waited() > 0 && p.waited() <= longestLease*p.deadline.Length
}

func (p *pause) waitedTooLong() bool {
	if p.changesHands() {
		return p.waited() > longestLease*p.deadline.Length
	}
	return p.waited() > usualLease*p.deadline.Length
}

// wasReleased reports whether the holder gave the lease up of its own will.
func (p *pause) wasReleased(gap evidence.Period) bool {
	switch {
	case p.deadline.purpose != apipath.LeaderElection, p.ranOut(gap, p.deadline):
		return false
	case p.next == nil:
		return p.held.endsEarly()
	default:
		// Another client got it at its first try, and each try starts with a read.
		return p.changesHands() && len(p.next.by.askedIn(evidence.Between(gap.End.Add(-p.deadline.Length), gap.End))) > 0
	}
}

// holdersAsks leaves out the holder's own read, which comes just before its write.
func (p *pause) holdersAsks() evidence.Timeline {
	return p.held.by.askedIn(evidence.Between(p.counted.Start.Add(evidence.SlowRequest), p.counted.Start.Add(p.deadline.Length)))
}

func (p *pause) isSilent() bool {
	surelyHeld := p.counted.Start.Equal(p.held.End) // in a hole it may have released the lease
	asked := len(p.holdersAsks()) > 0 && !p.hasTwin || len(p.holdersStruggles()) > 0
	return surelyHeld && !asked && p.Servers.Of(p.held.Writer).WasServing(p.decisive())
}

func (p *pause) wasResumed() bool {
	isTroubled := slices.ContainsFunc(p.Troubles, func(t Trouble) bool { return t.Near(p.decisive(), evidence.Skew) })
	return p.deadline.purpose == apipath.LeaderElection && p.isSilent() && p.counted.Duration() <= longestPause && !isTroubled
}

func (p *pause) holdersStruggles() (own []*struggle) {
	for _, s := range p.struggles {
		if s.client == p.held.by.Client && s.Start.Before(p.counted.Start.Add(p.deadline.Length)) && s.End.Sub(p.counted.Start) > evidence.SlowRequest {
			own = append(own, s)
		}
	}
	return own
}

// keptTrying reports a holder that was seen to fail. One that stopped asking early may only have turned to another server.
func (p *pause) keptTrying() bool {
	isNear := func(other evidence.Period) bool { return other.Near(p.decisive(), p.deadline.Length/2) }
	near := pick.Where(p.Troubles, func(t Trouble) bool { return isNear(t.Period) })
	return slices.ContainsFunc(p.struggles, func(s *struggle) bool {
		tried := s.End.Sub(p.counted.Start)
		if s.client != p.held.by.Client || tried <= 0 || !p.isProven() && tried < p.deadline.Length*3/4 {
			return false
		}
		isInTrouble := slices.ContainsFunc(near, func(t Trouble) bool { return t.Near(s.Period, 0) })
		return isInTrouble || isNear(s.Period) && s.hasSuffered() && s.ending(p.deadline, s.Start) > Slow
	})
}

// wasSlowed reports a holder whose next request was slow in a trouble, which can have kept the earlier ones out. Those of one that was cut off fail at once.
func (p *pause) wasSlowed() bool {
	return p.keptTrying() && slices.ContainsFunc(p.struggles, func(s *struggle) bool {
		return s.client == p.held.by.Client && s.beganSlow && s.Near(p.whole, 0)
	})
}

// wasWaitedOut reports whether the holder asked in time, and renewed as soon as that one request was answered.
// It had not given up then, so its deadline is longer than we took it to be.
func (p *pause) wasWaitedOut() bool {
	if p.next == nil || p.next.by != p.held.by || p.deadline.purpose != apipath.LeaderElection {
		return false
	}
	inTime := evidence.Between(p.counted.Start, p.counted.Start.Add(p.deadline.Length))
	return slices.ContainsFunc(p.struggles, func(s *struggle) bool {
		return s.client == p.held.by.Client && !s.endsInFailure && inTime.Near(evidence.Instant(s.lastStart), 0) && s.End.Sub(p.whole.End).Abs() <= evidence.Release
	})
}
