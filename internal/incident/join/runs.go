package join

import (
	"maps"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// longestRun is how much of a log is read before its runs are passed on, and its silent clients forgotten.
const longestRun = 10 * time.Minute

// maxContenders bounds the runs that are open. Past it they start anew, and are joined again once they are in order.
const maxContenders = 10_000

// Runs folds the pulses of one log, in the order in which they were written.
type Runs struct {
	// Run receives each run, and Sign each burst of watches that end. Neither has a writer yet.
	Run  func(*evidence.Run)
	Sign func(*evidence.Sign)
	// Took receives the first renewal of an election's lease after a pause.
	Took func(*evidence.Pulse)
	// SafeGap returns a time between the pulse's renewals that is surely in order.
	SafeGap func(*evidence.Pulse) time.Duration

	active, serving fold
	contenders      map[contenderKey]*contender
	// unsent have pulses that Flush has yet to pass on.
	unsent  []*fold
	sweptAt time.Time
	watches watches
}

type contenderKey struct {
	namespace, lease, program, address string
}

type contender struct {
	renewing, asking fold
	// firstRead is the first since its last renewal.
	firstRead time.Time
}

// fold is an open run. The text of its last line is in memory that is used again, since most lines are never passed on.
type fold struct {
	run      evidence.Run
	lastText []byte
	// whole includes what was passed on of it.
	whole    evidence.Period
	isListed bool
}

// Add takes one pulse, and keeps nothing that it lent.
func (rs *Runs) Add(p *evidence.Pulse) {
	if !p.Near(evidence.Instant(rs.sweptAt), longestRun) || len(rs.contenders) >= maxContenders {
		rs.sweep(p.End)
	}
	rs.extend(&rs.active, p, p.End, evidence.ShortestHole)
	if p.Start.Before(rs.active.whole.Start) { // the server was there when it came, too
		rs.Run(&evidence.Run{Period: evidence.Instant(p.Start), Gap: evidence.ShortestHole, First: owned(p.Line), Last: owned(p.Line)})
	}
	if p.Served {
		rs.serving.run.Kind = evidence.Serving
		rs.extend(&rs.serving, p, p.End, evidence.ServingGap)
	}
	if p.EndsWatch {
		rs.watches.add(p, rs.Sign)
	}
	switch {
	case p.Lease.Name == "":
	case p.Renews:
		rs.renew(rs.contenderOf(p), p)
	default:
		rs.ask(rs.contenderOf(p), p)
	}
}

func (rs *Runs) contenderOf(p *evidence.Pulse) *contender {
	if c := rs.contenders[contenderKey{p.Lease.Namespace, p.Lease.Name, p.Client.Program, p.Client.Address}]; c != nil {
		return c
	}
	lease, client := apipath.Lease(strings.Clone(p.Lease.Namespace), strings.Clone(p.Lease.Name)), p.Client.Clone()
	c := &contender{
		renewing: fold{run: evidence.Run{Kind: evidence.Renewing, Lease: lease, Client: client}},
		asking:   fold{run: evidence.Run{Kind: evidence.Asking, Lease: lease, Client: client}},
	}
	if rs.contenders == nil {
		rs.contenders = map[contenderKey]*contender{}
	}
	rs.contenders[contenderKey{lease.Namespace, lease.Name, client.Program, client.Address}] = c
	return c
}

// renew ends the run at a renewal that is out of step, so that the time between the two stays known.
func (rs *Runs) renew(c *contender, p *evidence.Pulse) {
	f, safe := &c.renewing, rs.SafeGap(p)
	goesOn, followsRead := f.whole.Near(evidence.Instant(p.End), safe), c.firstRead.After(f.whole.End)
	if !goesOn && p.Lease.LeasePurpose() == apipath.LeaderElection {
		rs.Took(p)
	}
	gap := safe
	if rhythm := f.run.Latest.Rhythm(0); rhythm > 0 {
		gap = min(safe, rhythm*3/2+evidence.SlowRequest)
	}
	rs.extend(f, p, p.End, gap)
	if !goesOn {
		f.run.Latest = evidence.LastInstants{}
	}
	f.run.Latest.Add(p.End.UnixNano())
	// A holder's own read comes just before its write.
	if goesOn && followsRead && p.Start.Sub(c.firstRead) > evidence.SlowRequest {
		f.run.Strays++
	}
	c.firstRead = time.Time{}
}

func (rs *Runs) ask(c *contender, p *evidence.Pulse) {
	rs.extend(&c.asking, p, p.Start, rs.SafeGap(p))
	if p.Served && c.firstRead.IsZero() {
		c.firstRead = p.End
	}
}

func (rs *Runs) extend(f *fold, p *evidence.Pulse, at time.Time, gap time.Duration) {
	r := &f.run
	isOfLease := r.Lease.Name != ""
	if !f.whole.Near(evidence.Instant(at), gap) {
		rs.send(f)
		f.whole = evidence.Period{}
	} else if isOfLease && r.Timeout != p.Timeout {
		rs.send(f)
	}
	if r.Count == 0 || at.Before(r.Start) {
		r.First, r.Gap = p.Line, gap
		r.First.Text = strings.Clone(quoteFor(r, p))
	}
	if r.Count == 0 || at.After(r.End) {
		r.Last, f.lastText = p.Line, append(f.lastText[:0], quoteFor(r, p)...)
		r.Last.Text = ""
	}
	if isOfLease {
		r.Timeout, r.Share = p.Timeout, p.Share
	}
	if r.Kind == evidence.Renewing && r.Count > 0 && at.Sub(r.End) > r.Longest.Duration() {
		r.Longest = evidence.Between(r.End, at)
	}
	r.Count++
	r.Cover(evidence.Instant(at))
	f.whole.Cover(evidence.Instant(at))
	if !f.isListed {
		f.isListed, rs.unsent = true, append(rs.unsent, f)
	}
}

// quoteFor leaves out the lines of those who only ask, which no claim cites.
func quoteFor(r *evidence.Run, p *evidence.Pulse) string {
	if r.Kind == evidence.Asking {
		return ""
	}
	return p.Line.Text
}

func (rs *Runs) send(f *fold) {
	if f.run.Count == 0 {
		return
	}
	run := f.run
	run.Last.Text = run.First.Text
	if run.Count > 1 {
		run.Last.Text = string(f.lastText)
	}
	f.run.Period, f.run.First, f.run.Count, f.run.Strays = evidence.Period{}, evidence.Line{}, 0, 0
	f.run.Longest = evidence.Period{}
	rs.Run(&run)
}

// Flush passes on the runs as far as they have come.
func (rs *Runs) Flush() {
	for _, f := range rs.unsent {
		rs.send(f)
		f.isListed = false
	}
	clear(rs.unsent)
	rs.unsent = rs.unsent[:0]
}

func (rs *Runs) sweep(at time.Time) {
	rs.Flush()
	lately := evidence.Instant(at)
	maps.DeleteFunc(rs.contenders, func(_ contenderKey, c *contender) bool {
		return !c.renewing.whole.Near(lately, longestRun) && !c.asking.whole.Near(lately, longestRun)
	})
	if len(rs.contenders) >= maxContenders {
		rs.contenders = nil
	}
	rs.sweptAt = at
}

func owned(line evidence.Line) evidence.Line {
	line.Text = strings.Clone(line.Text)
	return line
}
