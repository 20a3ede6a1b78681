// Package lease follows each lease from renewal to renewal, and gives every gap between them one Ending. It knows no cause.
package lease

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/incident/traffic"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// Recall is how far back a lease's history bears on a gap. It spans a shutdown, the longest outage, and a node's grace.
const Recall = 15 * time.Minute

// MaxLeases bounds those that a cluster has at one time: 5,000 nodes, and as many others.
const MaxLeases = 10_000

// Book holds the recent history of a cluster's leases.
type Book struct {
	Rules *Rules
	// Full is called for evidence of a lease that there is no room for.
	Full    func()
	records map[leaseName]*record
	// stops are the signs that a client's process was ending, which name no lease.
	stops []*word
	// lastErrors are the latest lines about a failed request, which need not name its lease.
	lastErrors []*word
}

type leaseName struct {
	namespace, name string
}

// record is one lease's history.
type record struct {
	lease      apipath.Target
	contenders []*contender
	struggles  []*struggle
	words      []*word
	// pinned is the start of its earliest gap that is not settled, or zero.
	pinned time.Time
}

// contender says when one client renewed the lease, and when it asked each server without renewing.
type contender struct {
	evidence.Client
	renewed evidence.Timeline
	asked   []*asks
}

type asks struct {
	server *evidence.Writer
	evidence.Timeline
}

func (b *Book) recordOf(lease apipath.Target) *record {
	if r := b.records[leaseName{lease.Namespace, lease.Name}]; r != nil {
		return r
	}
	r := &record{lease: apipath.Lease(strings.Clone(lease.Namespace), strings.Clone(lease.Name))}
	// The scheduler's and the controller manager's must not be crowded out.
	if len(b.records) >= MaxLeases && lease != managersLease && lease != schedulersLease {
		b.Full()
		return r
	}
	if b.records == nil {
		b.records = map[leaseName]*record{}
	}
	b.records[leaseName{r.lease.Namespace, r.lease.Name}] = r
	return r
}

// contender returns one with no history for a client that has none.
func (r *record) contender(client evidence.Client) *contender {
	if at := slices.IndexFunc(r.contenders, func(c *contender) bool { return c.Client == client }); at >= 0 {
		return r.contenders[at]
	}
	return &contender{Client: client}
}

// AddRun takes one client's renewals of a lease, or its other requests for it.
func (b *Book) AddRun(run *evidence.Run, now time.Time) {
	r := b.recordOf(run.Lease)
	c := r.contender(run.Client.At(run.Writer))
	if len(c.renewed)+len(c.asked) == 0 {
		r.contenders = append(r.contenders, c)
	}
	if run.Kind == evidence.Renewing {
		c.renewed.Add(run, now)
		return
	}
	at := slices.IndexFunc(c.asked, func(a *asks) bool { return a.server == run.Writer })
	if at < 0 {
		at, c.asked = len(c.asked), append(c.asked, &asks{server: run.Writer})
	}
	c.asked[at].Add(run, now)
}

// Trouble is a time in which servers failed their clients, whatever the cause.
type Trouble struct {
	evidence.Period
	// Server is set for a stall, and for an outage that was not planned.
	Server            *evidence.Writer
	IsStall, IsOutage bool
	HitRequests       bool
}

// View is what else is known of a cluster.
type View struct {
	Now      time.Time
	Servers  traffic.Servers
	Troubles []Trouble
}

// judge has all that one lease is judged by.
type judge struct {
	*record
	*View
	book        *Book
	tenures     []tenure
	successions []succession
	cadence     time.Duration
}

// Judge returns the gaps that are not settled, in order of time. It can be called again when more has come.
func (b *Book) Judge(view *View) (all []*Gap) {
	for _, r := range b.records {
		j := judge{record: r, View: view, book: b, tenures: r.tenures(), cadence: r.cadence()}
		j.successions = successionsOf(j.tenures)
		gaps := j.addStruggles(j.addWords(j.pauses()))
		gaps = slices.DeleteFunc(slices.Clone(gaps), func(g *Gap) bool { return g.isSettled() || j.isRetired(g) || g.isOutweighed(gaps) })
		r.pinned = evidence.Whole(gaps).Start
		all = append(all, gaps...)
	}
	pardonNodes(all)
	slices.SortFunc(all, func(a, b *Gap) int { return cmp.Or(a.Start.Compare(b.Start), byName(a, b), WorstFirst(a, b)) })
	return all
}

func (j *judge) deadline(at time.Time) Deadline {
	d := j.book.Rules.Deadline(j.lease, at)
	if d.Source == "default" && j.cadence > d.Length {
		d.Length = retriesInDeadline * j.cadence
	}
	return d
}

func (j *judge) newGap(deadline Deadline) *Gap {
	return &Gap{Lease: j.lease, Deadline: deadline, record: j.record}
}

// isOutweighed reports a gap with no verdict, in which other evidence shows the lease to have been lost.
func (g *Gap) isOutweighed(others []*Gap) bool {
	if g.Verdict() != "" || g.doubt == doubtClocks {
		return false
	}
	at := slices.IndexFunc(others, func(other *Gap) bool { return other.IsLost() && other.Near(g.Unrenewed, 0) })
	if at >= 0 && others[at].before == nil {
		others[at].before = g.before // so that they are settled together
	}
	return at >= 0
}

func (g *Gap) isSettled() bool {
	return g.before != nil && g.before.Settled
}

// Settle keeps the gap from being found again.
func (g *Gap) Settle() {
	if g.before != nil {
		g.before.Settled = true
	}
	for _, w := range g.words {
		w.isSettled = true
	}
	g.record.struggles = slices.DeleteFunc(g.record.struggles, func(s *struggle) bool { return slices.Contains(g.struggles, s) })
}

// Trim lets go of the history that no gap can need any more, and of the leases that have none left.
func (b *Book) Trim(now time.Time) {
	b.stops = slices.DeleteFunc(b.stops, func(w *word) bool { return now.Sub(w.noticed) > 2*Recall })
	b.lastErrors = slices.DeleteFunc(b.lastErrors, func(w *word) bool { return now.Sub(w.noticed) > 2*Recall })
	maps.DeleteFunc(b.records, func(_ leaseName, r *record) bool {
		r.trim(evidence.Earlier(cmp.Or(r.pinned, now), now.Add(-Recall)).Add(-Recall))
		return len(r.contenders)+len(r.struggles)+len(r.words) == 0
	})
}

func (r *record) trim(before time.Time) {
	isOver := func(t evidence.Timeline) bool { return len(t) == 0 || t[len(t)-1].Noticed.Before(before) }
	r.contenders = slices.DeleteFunc(r.contenders, func(c *contender) bool {
		c.renewed.Trim(before)
		c.asked = slices.DeleteFunc(c.asked, func(a *asks) bool {
			a.Trim(before)
			return isOver(a.Timeline)
		})
		if isOver(c.renewed) {
			c.renewed = nil
		}
		return len(c.renewed)+len(c.asked) == 0
	})
	// What is left of an earlier holder must not seem to be followed by a gap.
	for _, held := range r.tenures() {
		held.Settled = held.Settled || held.Noticed.Before(before)
	}
	r.struggles = slices.DeleteFunc(r.struggles, func(s *struggle) bool { return s.noticed.Before(before) })
	leader := r.leaderAt(before)
	r.words = pick.Where(r.words, func(w *word) bool { return w == leader || !w.noticed.Before(before) })
}
