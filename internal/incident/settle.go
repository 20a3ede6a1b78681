package incident

import (
	"maps"
	"slices"
	"time"
)

const (
	// reach is how far apart two facts of one incident can be printed with nothing between them.
	reach = longestRequest + longerGrace
	// recall is how long the background is kept. It must outlast the requests that are judged against it, and span a whole outage.
	recall = shutDown + longestOutage + reach
	// An analysis goes over every request that is held, so Settle leaves a cluster alone for a second for each requestsPerRest.
	requestsPerRest  = 20_000
	longestFleetRest = 5 * time.Second
	// mostlyFull is the share of a bound past which too little room is left to go on.
	mostlyFull = 0.75
)

// backgroundSigns start no incident, but say what a later gap means.
var backgroundSigns = []SignKind{ServerStopping, OwnWatchClosed, NodeDeleted}

// expiry says when facts outside any incident are let go. The background is the stretches and backgroundSigns.
type expiry struct {
	evidence, background func(*Fact) bool
}

// Settle reports each incident to which nothing has been added for wait, and which no file that is catching up has yet to pass.
func (a *Analyzer) Settle(now time.Time, wait time.Duration) {
	const forgetAfter = time.Hour
	fronts := a.fronts(now, max(wait, nextFailure))
	if len(fronts) == 0 {
		a.judged = Period{} // past a backlog, what comes late is judged by itself, whatever the bound on Memory
	}
	for _, name := range slices.Sorted(maps.Keys(a.clusters)) {
		c := a.clusters[name]
		if now.Before(c.restsUntil) {
			continue
		}
		at := moment{now, fronts[name]}
		stale := expiry{at.isOverFor(max(wait, reach)), at.isOverFor(recall)}
		a.settleCluster(name, stale, func(i *Incident, facts []*Fact) bool { return a.isDue(i, facts, at, wait) })
		c.restsUntil = now.Add(a.restOf(c))
	}
	maps.DeleteFunc(a.writers, func(_ string, s *Writer) bool { return now.Sub(s.heard) > forgetAfter })
}

// restOf is longer while a whole fleet is in trouble, but only for a cluster whose incident is known already.
func (a *Analyzer) restOf(c *cluster) time.Duration {
	rest := time.Duration(len(c.requests)/requestsPerRest) * time.Second
	if len(c.incidents) == 0 {
		return rest
	}
	return max(rest, min(time.Duration(a.held/requestsPerRest)*time.Second, longestFleetRest))
}

// Flush reports everything, as at the end of the input.
func (a *Analyzer) Flush() {
	a.settleWhere(func(*Fact) bool { return true })
}

// makeRoom keeps the bounds before evidence of the source is added.
func (a *Analyzer) makeRoom(source Source) {
	if a.writers[source.ID] == nil && len(a.writers) >= MaxWriters {
		call(a.options.Bound, BoundWriters)
		byQuiet := a.Writers()
		slices.SortStableFunc(byQuiet, func(x, y *Writer) int { return x.heard.Compare(y.heard) })
		for _, s := range byQuiet[:MaxWriters/4] {
			delete(a.writers, s.ID)
		}
		forgotten := func(f *Fact) bool { return a.writers[f.Writer.ID] == nil }
		a.settle(expiry{forgotten, forgotten}, func(_ *Incident, facts []*Fact) bool { return slices.ContainsFunc(facts, forgotten) })
	}
	if a.held >= MaxHeld {
		a.freeRoom(BoundHeld)
	}
}

// freeRoom judges what the logs have left behind, and if that leaves too little room, the rest too.
func (a *Analyzer) freeRoom(reached Bound) {
	call(a.options.Bound, reached)
	a.settleWhere(func(f *Fact) bool { return a.isLeftBehind(f, reach) })
	switch {
	case a.held >= MaxHeld*mostlyFull:
		call(a.options.Bound, BoundIncidentSize)
		a.Flush()
	case a.outgrows(mostlyFull):
		call(a.options.Bound, BoundIncidentMemory)
		a.Flush()
	}
}

func (a *Analyzer) isLeftBehind(f *Fact, by time.Duration) bool {
	if !a.horizon.IsZero() {
		return a.horizon.Sub(f.End) > by
	}
	return !f.near(Instant(f.Writer.reading), by)
}

// settleWhere reports the incidents whose facts are all over, and lets go of the other facts that are.
func (a *Analyzer) settleWhere(isOver func(*Fact) bool) {
	a.settle(expiry{isOver, isOver}, func(_ *Incident, facts []*Fact) bool { return all(facts, isOver) })
	a.weigh()
}

func (a *Analyzer) settle(stale expiry, due func(*Incident, []*Fact) bool) {
	for _, name := range slices.Sorted(maps.Keys(a.clusters)) {
		a.settleCluster(name, stale, due)
	}
}

// settleCluster reports the incidents that are due, and lets go of their facts, and of the stale ones outside any.
func (a *Analyzer) settleCluster(name string, stale expiry, due func(*Incident, []*Fact) bool) {
	c := a.clusters[name]
	a.refresh(name)
	var awaited []*Fact
	c.incidents = slices.DeleteFunc(c.incidents, func(incident *Incident) bool {
		facts := incident.facts()
		if !due(incident, facts) {
			awaited = append(awaited, facts...)
			return false
		}
		for _, f := range facts {
			f.isReported = true
		}
		// That keeps its gaps from being found again.
		for _, s := range incident.beforeGaps() {
			s.settled = true
		}
		c.rememberFault(incident)
		c.rememberCalls(incident)
		a.report(name, incident, facts)
		return true
	})
	open := timesOf(c.incidents)
	// What lies near an open incident is kept, since its diagnosis may rest on that.
	overIf := func(isStale func(*Fact) bool) func(*Fact) bool {
		return func(f *Fact) bool {
			return f.isReported || !f.isAwaited && isStale(f) && !anyNear(open, f.Period, longestRequest)
		}
	}
	markAwaited(awaited, true)
	a.drop(c, expiry{overIf(stale.evidence), overIf(stale.background)})
	markAwaited(awaited, false)
	if c.held() == 0 {
		delete(a.clusters, name)
	}
}

func (a *Analyzer) refresh(name string) {
	c := a.clusters[name]
	if !c.changed {
		return
	}
	c.incidents, c.unjudged = c.analyse(a.rulesFor(name))
	c.changed = false
	a.countRequests(c)
}

// report passes on an incident of the named cluster, unless it lies in what was judged before.
func (a *Analyzer) report(name string, i *Incident, facts []*Fact) {
	if a.clusters[name].wasJudged(facts) {
		return
	}
	i.Cluster = name
	call(a.options.Found, a.packer.withPlainClaims(i))
}

func markAwaited(facts []*Fact, isAwaited bool) {
	for _, f := range facts {
		f.isAwaited = isAwaited
	}
}

func (a *Analyzer) drop(c *cluster, over expiry) {
	a.held -= c.held()
	c.trimStretches(over.background)
	a.reportUnjudged(c)
	c.signs = slices.DeleteFunc(c.signs, func(s *Sign) bool {
		if slices.Contains(backgroundSigns, s.Kind) {
			return over.background(&s.Fact)
		}
		return over.evidence(&s.Fact)
	})
	c.requests = slices.DeleteFunc(c.requests, func(r *Request) bool {
		if !over.evidence(&r.Fact) {
			return false
		}
		delete(c.byTrace, r.TraceID)
		if r.counts() && (r.IsSlow() || r.Failure != "") {
			call(a.options.Done, r)
		}
		return true
	})
	a.held += c.held()
}

func (a *Analyzer) countRequests(c *cluster) {
	for _, r := range c.requests {
		if !r.counts() || r.IsInternal() {
			continue
		}
		if r.IsSlow() && !r.countedSlow {
			r.countedSlow = true
			call(a.options.Slow, r)
		}
		if r.Failure != "" && !r.countedFailed {
			r.countedFailed = true
			call(a.options.Failed, r)
		}
	}
}

// timesOf returns the times that have an incident, in order and apart.
func timesOf(incidents []*Incident) (times []Period) {
	for _, i := range slices.SortedFunc(slices.Values(incidents), func(a, b *Incident) int { return a.Start.Compare(b.Start) }) {
		if last := len(times) - 1; last >= 0 && times[last].near(i.Period, 0) {
			times[last].Cover(i.Period)
			continue
		}
		times = append(times, i.Period)
	}
	return times
}

// anyNear takes times that are in order and apart.
func anyNear(times []Period, p Period, gap time.Duration) bool {
	at, _ := slices.BinarySearchFunc(times, p.Start.Add(-gap), func(t Period, from time.Time) int { return t.End.Compare(from) })
	return at < len(times) && times[at].near(p, gap)
}

func (i *Incident) facts() []*Fact {
	facts := make([]*Fact, 0, len(i.Requests)+len(i.signs))
	for _, r := range i.Requests {
		facts = append(facts, &r.Fact)
	}
	for _, s := range i.signs {
		facts = append(facts, &s.Fact)
	}
	// A gap leaves no line of its own, so a fact is made to say when it was noticed.
	var woke time.Time
	for _, o := range i.outages {
		if o.after != nil {
			facts = append(facts, &Fact{Period: o.Period, Writer: o.server, arrived: o.after.first.arrived, isJudged: o.before.isJudged})
			woke = later(woke, o.after.first.arrived)
		}
	}
	// A loss inside an outage cannot be noticed before the server is back.
	for _, l := range i.losses {
		isJudged := l.before == nil || l.before.isJudged // with no gap, its signs decide
		facts = append(facts, &Fact{Period: l.Period, Writer: l.Server, arrived: later(l.noticed, woke), isJudged: isJudged})
	}
	return facts
}

// beforeGaps returns the stretch before each of the incident's gaps.
func (i *Incident) beforeGaps() (stretches []*stretch) {
	for _, l := range i.losses {
		if l.before != nil {
			stretches = append(stretches, l.before)
		}
	}
	for _, o := range i.outages {
		if o.before != nil {
			stretches = append(stretches, o.before)
		}
	}
	return stretches
}
