package lease

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// A lease keeps so many struggles in the time of Recall. Past that the shortest goes, which changes no incident's worst.
const maxNodeStruggles, maxStruggles = 12, 256

// Tries sums up the requests for a lease that were slow or failed.
type Tries struct {
	evidence.Period
	Count, Failed int
	First, Last   evidence.Line
	Servers       evidence.Writers
	// Client is as a person knows it, and Process its replica.
	Client  string
	Process evidence.Client
	// Obstacle is the first that one of them names. Webhook is set if that is one.
	Obstacle           evidence.Obstacle
	Webhook            string
	Reads, Unexplained int

	refused, denied int
	beganSlow       bool
}

func (t *Tries) hasSuffered() bool {
	return t.beganSlow || t.refused > 1
}

// Merge counts other's requests too.
func (t *Tries) Merge(other Tries) {
	if t.Count == 0 {
		*t = other
		return
	}
	if other.Count == 0 {
		return
	}
	t.Cover(other.Period)
	if t.Obstacle == evidence.Unnamed || t.Obstacle == evidence.Impatience {
		t.Obstacle, t.Webhook = other.Obstacle, other.Webhook
	}
	t.Last, t.Servers, t.beganSlow = other.Last, t.Servers.With(other.Servers...), t.beganSlow || other.beganSlow
	t.Count, t.Failed, t.Reads = t.Count+other.Count, t.Failed+other.Failed, t.Reads+other.Reads
	t.Unexplained, t.refused, t.denied = t.Unexplained+other.Unexplained, t.refused+other.refused, t.denied+other.denied
}

func triesOf(r *evidence.Request) Tries {
	line, obstacle := cmp.Or(r.ProofOfFailure(), r.Line), r.Obstacle()
	t := Tries{
		Period: r.Period, Count: 1, First: line, Last: line, Servers: evidence.Writers{r.Writer},
		Client: r.Client(), Process: r.Process(), Obstacle: obstacle, beganSlow: r.IsSlow(),
		Failed: one(r.Failure != ""), Reads: one(r.IsRead()), denied: one(obstacle == evidence.Denial),
		refused: one(r.Failure != "" && obstacle != evidence.Impatience), Unexplained: one(r.IsUnexplained()),
	}
	if obstacle == evidence.Webhook {
		t.Webhook = r.Webhook
	}
	return t
}

func one(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// struggle is one caller's requests for a lease, on whichever server, up to the first that got a good answer.
type struggle struct {
	Tries
	caller  evidence.Caller
	client  evidence.Client
	noticed time.Time
	// lastFailure is when the last that was given up ended, and lastStart when the last of all began.
	lastFailure, lastStart time.Time
	endsInFailure          bool
	// If only a time-out line shows the first, guessedEnd is its end, and timeout its ?timeout=.
	guessedEnd time.Time
	timeout    time.Duration
}

// AddRequest takes any request that was slow or failed.
func (b *Book) AddRequest(request *evidence.Request, now time.Time) {
	lease, isLease := request.Lease()
	if !isLease {
		return
	}
	r, deadline := b.recordOf(lease), b.Rules.Deadline(lease, request.End)
	s := r.struggleOf(request, deadline)
	s.Merge(triesOf(request))
	// A read that prints no step and ends just as its deadline does was given up.
	endsAtDeadline := request.MayHaveFailed() && (request.Duration()-deadline.Length).Abs() <= deadline.Length/100
	s.noticed, s.lastStart, s.endsInFailure = now, request.Start, request.Failure != "" || request.CutOff || endsAtDeadline
	if s.endsInFailure {
		s.lastFailure = evidence.Later(s.lastFailure, request.End)
	}
}

func (r *record) struggleOf(request *evidence.Request, deadline Deadline) *struggle {
	caller := request.Caller()
	for _, s := range slices.Backward(r.struggles) {
		if s.caller != caller {
			continue
		}
		if s.endsInFailure && s.Near(request.Period, deadline.RetryGap()) {
			return s
		}
		break
	}
	if len(r.struggles) >= maxStruggles || len(r.struggles) >= maxNodeStruggles && deadline.purpose == apipath.NodeHeartbeat {
		shortest := slices.MinFunc(r.struggles, func(a, b *struggle) int { return cmp.Compare(a.Duration(), b.Duration()) })
		r.struggles = slices.DeleteFunc(r.struggles, func(s *struggle) bool { return s == shortest })
	}
	s := &struggle{caller: caller, client: request.Process()}
	if request.Estimated() {
		s.guessedEnd, s.timeout = request.End, request.Timeout
	}
	r.struggles = append(r.struggles, s)
	return s
}

// ending goes by the failures from since on.
func (s *struggle) ending(deadline Deadline, since time.Time) Ending {
	// The client's clock starts before its request reaches the handler.
	limit := deadline.Length - deadline.Length/20
	isNode := deadline.purpose == apipath.NodeHeartbeat
	switch {
	case isNode && heartbeat+s.End.Sub(since) >= deadline.Length:
		// The controller counts from the last renewal that it saw, a heartbeat before the first that stuck.
		return Refused
	case !isNode && s.lastFailure.Sub(since) >= limit:
		return Refused
	case deadline.purpose == apipath.APIServerIdentity, s.lastFailure.IsZero() && s.Duration() < deadline.Length/2:
		return Slow
	case s.Duration() >= limit && !s.endsInFailure:
		return Outwaited
	default:
		return Strained
	}
}

// addStruggles gives each to the gap that it lies in, or else a gap of its own.
func (j *judge) addStruggles(gaps []*Gap) []*Gap {
	known := pick.Where(gaps, func(g *Gap) bool { return g.Verdict() != "" })
	for i, s := range j.struggles {
		g := j.gapOf(s, j.struggles[:i])
		if g == nil {
			continue
		}
		at := slices.IndexFunc(known, func(k *Gap) bool { return k.Overlap(g.Period) > 0 && (k.IsLost() || g.Holder == k.Holder) })
		if at < 0 {
			j.findRenewals(g)
			gaps = append(gaps, g)
			continue
		}
		k := known[at]
		k.Tries.Merge(g.Tries)
		k.struggles, k.Ending, k.Noticed = append(k.struggles, s), max(k.Ending, g.Ending), evidence.Later(k.Noticed, s.noticed)
	}
	return gaps
}

// gapOf returns nil for a standby's struggle.
func (j *judge) gapOf(s *struggle, earlier []*struggle) *Gap {
	g := j.newGap(j.deadline(s.End))
	g.Tries, g.Noticed, g.struggles = s.Tries, s.noticed, []*struggle{s}
	g.Tries.Start = j.startOf(s, earlier, g.Deadline)
	g.Period, g.Decisive, g.Server, g.Holder = g.Tries.Period, g.Tries.Period, s.Servers[0], s.client.String()

	role, since := j.roleOf(s, g.Deadline, g.Start)
	g.Ending = s.ending(g.Deadline, since)
	switch {
	case role == standby:
		return nil
	case role == survivor && g.IsLost():
		g.Ending = Survived
	case role == newcomer && g.IsLost():
		g.Ending = Barred
	case role == newcomer: // its rights can come a moment after it does
		g.Ending = Slow
	}
	return g
}

// startOf corrects the guess for an elector's first time-out line in a stall.
// One with a request time-out would have shown up sooner. One without waits out its whole deadline.
func (j *judge) startOf(s *struggle, earlier []*struggle, deadline Deadline) time.Time {
	if s.guessedEnd.IsZero() || s.timeout > 0 || deadline.purpose != apipath.LeaderElection {
		return s.Start
	}
	for _, t := range j.Troubles {
		isIn := func(s *struggle) bool {
			return t.IsStall && slices.Contains(s.Servers, t.Server) && t.Near(s.Period, 0)
		}
		late := s.guessedEnd.Sub(t.Start) - deadline.Length
		if isIn(s) && !slices.ContainsFunc(earlier, isIn) && late >= 0 && (s.timeout == evidence.NoTimeout || late <= deadline.RetryGap()) {
			return s.guessedEnd.Add(-deadline.Length)
		}
	}
	return s.Start
}
