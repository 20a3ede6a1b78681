package incident

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// loss is a lease that its history, or its holder's own word, shows to have gone without a renewal for too long.
type loss struct {
	*Lease
	// decisive is the time in which the holder failed to renew.
	decisive Period
	// proven says that the lease was seen to run out. Any other counts only inside an outage of its server.
	proven bool
	// wasReleased says that its holder seems to have given it up.
	wasReleased bool
	// gap is the whole time without a renewal, and doubt what keeps that from proving a loss.
	gap   Period
	doubt doubt
	// doubted says that it may have been renewed where we cannot see. It then counts only beside requests that were hit.
	doubted bool
	// holes are the times in its gap in which no server logged a request. Unless a fault explains them, they may hide renewals.
	holes []Period
	// silent says that no request of the holder arrived in the decisive time, while its server served others.
	silent bool
	client Client
	// pause is set if it then went on unopposed. It had been paused, or was restarted after a release.
	pause Period

	// before is the holder's last stretch of renewals, and signs are the lines that tell of the loss.
	before *stretch
	signs  []*Sign
	// noticed is when the last of its evidence arrived.
	noticed time.Time
}

// tenure is one client's stretch of renewals.
type tenure struct {
	*stretch
	client Client
}

func (h *history) tenures() (all []tenure) {
	for client, t := range h.renewed {
		for _, s := range *t {
			all = append(all, tenure{s, client})
		}
	}
	slices.SortFunc(all, func(a, b tenure) int {
		return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.client.String(), b.client.String()))
	})
	return all
}

func (h *history) askedIn(client Client, p Period) timeline {
	if t := h.asked[client]; t != nil {
		return t.in(p)
	}
	return nil
}

// renewedJustBefore returns the client's renewals by which it could still hold the lease at that time.
func (h *history) renewedJustBefore(client Client, deadline Deadline, at time.Time) timeline {
	if t := h.renewed[client]; t != nil {
		return t.in(Period{at.Add(-deadline.fatalGap()), at})
	}
	return nil
}

// findGaps looks between each lease's successful renewals. troubles are what the servers show by themselves.
// hidden are the gaps that are too long, but show no loss.
func (c *cluster) findGaps(rules *leaseRules, troubles []*Incident) (losses []*loss, hidden []*Gap) {
	byName := func(a, b apipath.Target) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}
	for _, lease := range slices.SortedFunc(maps.Keys(c.leases), byName) {
		tenures := c.leases[lease].tenures()
		var reached time.Time
		for i, held := range tenures {
			if held.End.Before(reached) {
				continue
			}
			reached = held.End
			var next *tenure
			if at := slices.IndexFunc(tenures[i+1:], func(t tenure) bool { return t.End.After(held.End) }); at >= 0 {
				next = &tenures[i+1+at]
			}
			deadline := c.leases[lease].narrow(rules.deadline(lease, held.End), held, next)
			if l := c.judgeGap(lease, deadline, held, next, troubles); l != nil {
				losses = append(losses, l)
			} else if g := c.hiddenGap(lease, deadline, held, next); g != nil {
				hidden = append(hidden, g)
			}
		}
	}
	return losses, hidden
}

// narrow takes the shorter of two deadlines that the requests allow, if the lease ran out before the longer could have.
func (h *history) narrow(deadline Deadline, held tenure, next *tenure) Deadline {
	if next == nil || next.client == held.client {
		return deadline
	}
	gap, shortest := Period{held.End, next.Start}, deadline.shortest()
	if h.waited(next.client, gap, deadline) == 0 && h.waited(next.client, gap, shortest) > 0 {
		return shortest
	}
	return deadline
}

// hiddenGap takes a gap in which judgeGap found no loss. It returns nil only if there was none.
func (c *cluster) hiddenGap(lease apipath.Target, deadline Deadline, held tenure, next *tenure) *Gap {
	h, g := c.leases[lease], &Gap{Period: gapAfter(held, next), Lease: lease, before: held.stretch}
	switch {
	case g.Duration() <= deadline.shortest().Length && next != nil, c.wasWaitedOut(lease, g.Period, deadline, held, next):
		return nil
	case next == nil && h.wasReleased(g.Period, deadline, held, nil):
		return nil
	case h.isTooLong(g.Period, deadline, held, next):
		g.doubt = doubtHole
	case h.isTooLong(g.Period, deadline.shortest(), held, next) && !h.wasReleased(g.Period, deadline, held, next):
		g.doubt = doubtTwoLengths
	case h.ranOut(g.Period, deadline, held, next):
		g.doubt = doubtOneWrite
	case next == nil && h.isTooLong(Period{held.End, c.loggedUntil().Add(-edgeSlack)}, deadline, held, nil):
		g.End, g.doubt = c.loggedUntil(), doubtLogEnds
	default:
		return nil
	}
	return g
}

// gapAfter ends at the next renewal, or else with the log of the holder's server.
func gapAfter(held tenure, next *tenure) Period {
	if next != nil {
		return Period{held.End, next.Start}
	}
	return Period{held.End, later(held.Writer.audited.End, held.Writer.logged.End)}
}

// loggedUntil is where the last of the logs that have every request ends.
func (c *cluster) loggedUntil() (end time.Time) {
	for server := range c.traffic {
		end = later(end, server.audited.End)
	}
	return end
}

// judgeGap returns nil if the time from held to next, or to the log's end, was short enough, or cannot be judged.
func (c *cluster) judgeGap(lease apipath.Target, deadline Deadline, held tenure, next *tenure, troubles []*Incident) *loss {
	gap := gapAfter(held, next)
	isTakenSoon := next != nil && next.client != held.client && gap.Duration() <= longestLease*deadline.Length
	gap.Start = c.mayHaveRenewedUntil(held.Writer, gap, deadline, func(hole Period) bool {
		// Where another server's log goes on, the holder's server may have been down, and a takeover tells of that.
		return anyCovers(troubles, hole) || isTakenSoon && !c.isSharedByAll(hole)
	})
	h := c.leases[lease]
	if !h.isTooLong(gap, deadline, held, next) || c.wasWaitedOut(lease, gap, deadline, held, next) {
		return nil
	}
	l := &loss{
		Lease: newLease(lease, deadline), decisive: Period{gap.Start, gap.Start.Add(deadline.fatalGap())},
		client: held.client, before: held.stretch, noticed: held.arrived, gap: gapAfter(held, next), doubt: doubtCameBack,
	}
	l.Period, l.Verdict, l.Holder, l.Server, l.Lines = gap, LikelyLost, held.client.String(), held.Writer, []Line{held.Line}
	// A holder's own read comes just before its write, and so before the gap.
	asking := Period{gap.Start.Add(SlowRequest), gap.Start.Add(deadline.Length)}
	surelyHeld := gap.Start.Equal(held.End) // in a hole it may have released the lease
	l.silent = surelyHeld && len(h.askedIn(held.client, asking)) == 0 && c.wasServing(held.Writer, l.decisive)
	l.doubted = c.hasHoleBeside(held.Writer, l.decisive)
	l.wasReleased = h.wasReleased(gap, deadline, held, next)
	if next == nil {
		l.End, l.doubt = l.decisive.End, doubtNoTaker
		return l
	}

	l.Lines, l.noticed = append(l.Lines, next.first.Line), next.first.arrived
	if l.Purpose == apipath.NodeHeartbeat {
		// A kubelet may only have moved to a server whose log we lack. The controller manager's word settles that, where it is logged.
		l.proven = l.silent && c.leases[controllerManager] == nil
		return l
	}
	waited := h.waited(next.client, gap, deadline)
	if waited == 0 {
		if l.silent && next.client == held.client && gap.Duration() <= longestPause {
			l.pause = gap
		}
		if next.client != held.client {
			l.doubt = doubtNoRead
		}
		l.End = l.decisive.End // the next renewal that we see need not be the next that there was
		return l
	}
	// Had the lease run out, a client that waited longer would have had it sooner. So another held it, through a server whose log we lack.
	l.proven = waited <= longestLease*deadline.Length
	l.holes = c.holesIn(next.first.Writer, Period{held.End, gap.End})
	switch {
	case !l.proven:
		l.End, l.doubt = l.decisive.End, doubtLongWait
	case next.client == held.client && waited > usualLease*deadline.Length:
		l.doubted, l.doubt = true, doubtLongWait
	case next.client != held.client:
		l.Verdict, l.Successor = Lost, next.client.String()
	}
	return l
}

// isTooLong reports whether a holder that renews can have lost its lease in the gap.
func (h *history) isTooLong(gap Period, deadline Deadline, held tenure, next *tenure) bool {
	if gap.Duration() <= deadline.Length {
		return false
	}
	// One write alone is no sign of a holder that renews. Nor is the one that it adds at once when it has taken a lease.
	if renewing := h.renewed[held.client].since(held.stretch, deadline.safeGap()); between(renewing, held.End) < SlowRequest {
		return false
	}
	// A lease need last only a little longer than its deadline, and so can be taken before the gap is fatal.
	return h.ranOut(gap, deadline, held, next) || gap.Duration() > deadline.fatalGap()
}

// ranOut reports whether another client ended the gap, after it had waited.
func (h *history) ranOut(gap Period, deadline Deadline, held tenure, next *tenure) bool {
	return next != nil && next.client != held.client && h.waited(next.client, gap, deadline) > 0
}

// waited returns how long the client that ends a gap had been asking in it, or zero if that was too short to see the lease run out.
// A client takes a released lease at its first try, but must watch any other for a whole lease duration (client-go's tryAcquireOrRenew).
func (h *history) waited(client Client, gap Period, deadline Deadline) time.Duration {
	waiting := h.askedIn(client, Period{gap.Start.Add(SlowRequest), gap.End.Add(-deadline.Length * 9 / 10)})
	if len(waiting) == 0 {
		return 0
	}
	began := h.asked[client].since(waiting[len(waiting)-1], deadline.safeGap())
	return gap.End.Sub(later(began, gap.Start))
}

// wasWaitedOut reports whether the holder asked in time, and renewed as soon as that one request was answered.
// It had not given up then, so its deadline is longer than we took it to be.
func (c *cluster) wasWaitedOut(lease apipath.Target, gap Period, deadline Deadline, held tenure, next *tenure) bool {
	if next == nil || next.client != held.client || deadline.purpose != apipath.LeaderElection {
		return false
	}
	return slices.ContainsFunc(c.requestsIn(Period{gap.Start, gap.Start.Add(deadline.Length)}), func(r *Request) bool {
		asked, _ := r.lease()
		return asked == lease && r.process() == held.client && !r.wasGivenUp() && between(r.End, gap.End).Abs() <= release
	})
}

// A lease's duration and one retry, in renew deadlines. By default that is 1.7.
const usualLease, longestLease = 2, 4

// standing says what a lease's history shows of a client that began to fail at the given time.
// since is when it last renewed, if it went on doing so.
func (c *cluster) standing(lease apipath.Target, client Client, deadline Deadline, at time.Time) (isStandby bool, since time.Time) {
	h := c.leases[lease]
	if h == nil || deadline.purpose != apipath.LeaderElection {
		return false, at
	}
	if own := h.renewedJustBefore(client, deadline, at); len(own) > 0 {
		return false, later(at, own[len(own)-1].End)
	}
	lately := Period{at.Add(-recall), at}
	for _, t := range h.renewed {
		if held := t.in(lately); len(held) > 0 && held[0].Start.Before(at) {
			return true, at
		}
	}
	// The holder may talk to a server whose log we lack. But this client was none, if it had the time to renew and only read.
	return slices.ContainsFunc(h.askedIn(client, lately), func(asked *stretch) bool {
		return c.servedFor(deadline.fatalGap(), asked.within(lately))
	}), at
}
