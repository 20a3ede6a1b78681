package incident

import (
	"hash/maphash"
	"maps"
	"slices"
	"time"
)

// maxLapsed bounds the leases that are remembered after their last renewal was let go.
const maxLapsed = 100_000

// settlePast reports what lies too far back for anything more to bear on it. Its facts are held for as long again,
// since what follows is judged against them. Each analysis finds their incidents anew, and Fact.isJudged tells those apart.
func (a *Analyzer) settlePast(coming Period) {
	// A file that has ended must not hold this up for long. But while a pipeline is blocked, none gains.
	fronts := a.fronts(a.lastGain, nextGain)
	// A batch's records come after its spans, and so can lie behind the place that its log was read to.
	liesBack := func(f *Fact, by time.Duration) bool {
		return a.isLeftBehind(f, by) && !f.near(coming, by) && fronts[f.Writer.Cluster].hasPassed(f, by)
	}
	isPast := func(f *Fact) bool {
		if !liesBack(f, recall) {
			return false
		}
		a.judged.Cover(Instant(f.End))
		return true
	}

	maps.Copy(a.lapsed, a.renewedLeases())
	for _, name := range slices.Sorted(maps.Keys(a.clusters)) {
		unreported := timesOf(a.reportPast(name, isPast))
		isOver := func(f *Fact) bool { return liesBack(f, 2*recall) && !anyNear(unreported, f.Period, recall) }
		a.settleCluster(name, expiry{isOver, isOver}, func(_ *Incident, facts []*Fact) bool { return all(facts, isOver) })
	}
	a.weigh()
	a.noteLapsed()
}

// reportPast reports the incidents whose facts are all past, and returns the others. It lets go of nothing.
func (a *Analyzer) reportPast(name string, isPast func(*Fact) bool) (unreported []*Incident) {
	c := a.clusters[name]
	a.refresh(name)
	var reported []*Incident
	for _, i := range c.incidents {
		facts := i.facts()
		if !all(facts, isPast) {
			unreported = append(unreported, i)
			continue
		}
		a.report(name, i, facts)
		reported = append(reported, i)
	}

	// What was no incident with all its context must not become one without.
	c.markJudged(isPast)
	for _, i := range unreported {
		i.markJudged(false)
	}
	for _, i := range reported {
		i.markJudged(true)
	}
	c.judgedUntil = later(c.judgedUntil, a.judged.End)
	return unreported
}

func (c *cluster) markJudged(isPast func(*Fact) bool) {
	mark := func(f *Fact) { f.isJudged = f.isJudged || isPast(f) }
	for _, r := range c.requests {
		mark(&r.Fact)
	}
	for _, s := range c.signs {
		mark(&s.Fact)
	}
	for _, t := range c.timelines() {
		for _, s := range t {
			mark(&s.Fact)
		}
	}
}

func (i *Incident) markJudged(isJudged bool) {
	for _, f := range i.facts() {
		f.isJudged = isJudged
	}
	for _, s := range i.beforeGaps() {
		s.isJudged = isJudged
	}
}

// wasJudged takes an incident's facts. A gap that began in the judged time can have ended since.
func (c *cluster) wasJudged(facts []*Fact) bool {
	return all(facts, func(f *Fact) bool { return f.isJudged && !f.End.After(c.judgedUntil) })
}

// noteLapsed keeps, of the leases in lapsed, those that have no renewal left.
func (a *Analyzer) noteLapsed() {
	for lease := range a.renewedLeases() {
		delete(a.lapsed, lease)
	}
	if len(a.lapsed) > maxLapsed {
		call(a.options.Bound, BoundMemory)
		clear(a.lapsed)
	}
}

// renewedLeases returns a hash of each lease of which a renewal is held.
func (a *Analyzer) renewedLeases() map[uint64]bool {
	hashes := map[uint64]bool{}
	for _, c := range a.clusters {
		for lease, h := range c.leases {
			if len(h.renewed) > 0 {
				hashes[maphash.Comparable(a.seen.seed, lease)] = true
			}
		}
	}
	return hashes
}

// renewsLapsed reports whether e ends a gap in a lease's renewals whose start was let go. That gap may have been a loss.
func (a *Analyzer) renewsLapsed(e *Evidence) bool {
	return len(a.lapsed) > 0 && slices.ContainsFunc(e.Pulses, func(p Pulse) bool {
		return p.Renews && a.lapsed[maphash.Comparable(a.seen.seed, p.Lease)]
	})
}
