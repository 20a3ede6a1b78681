package join

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
)

// Offset is how far a log's times are ahead of the others'.
type Offset struct {
	evidence.Clock
	Ahead time.Duration
}

// IsZone reports an offset that a time zone explains.
func (o Offset) IsZone() bool {
	return !isInUTC(o.Clock) && o.Ahead%zoneStep == 0
}

// group is the clocks that are known to each other, each with how far it is ahead of a common one.
type group map[evidence.Clock]time.Duration

// Offsets returns the clocks that are off, among those of the writers. Most machines are taken to be right.
func (a *Anchors) Offsets(writers []*evidence.Writer) (offsets []Offset) {
	var clocks []evidence.Clock
	groups := map[evidence.Clock]group{}
	for _, w := range writers {
		for _, stamp := range []evidence.Stamp{evidence.InEvent, evidence.InJSON, evidence.InHeader, evidence.InBlock} {
			if clock := (evidence.Clock{Writer: w, Stamp: stamp}); !w.Stamped[stamp].IsZero() {
				clocks, groups[clock] = append(clocks, clock), group{clock: 0}
			}
		}
	}
	measured := a.measure(clocks)
	for _, t := range slices.Concat(pick.Where(measured, func(t tie) bool { return t.isSure }), assumed(clocks)) {
		t.join(groups)
	}
	for _, t := range measured {
		if t.corroboration(measured, groups) >= corroborated {
			t.join(groups)
		}
	}
	for _, clock := range clocks {
		if ahead := groups[clock][clock] - groups[clock].trueTime(clocks); ahead.Abs() > evidence.Skew {
			offsets = append(offsets, Offset{clock, ahead})
		}
	}
	return offsets
}

// tie says how far one clock is ahead of another, and how many events show it.
type tie struct {
	from, to evidence.Clock
	ahead    time.Duration
	support  int
	// isSure says that they are enough by themselves.
	isSure bool
}

// corroborated is how many events of all kinds and logs show an offset between two machines, where none of those is enough.
const corroborated = 4

// corroboration counts the events that put the same two groups as far apart as t does.
func (t tie) corroboration(all []tie, groups map[evidence.Clock]group) (support int) {
	ours, theirs := groups[t.from], groups[t.to]
	apart := ours[t.from] + t.ahead - theirs[t.to]
	for _, other := range all {
		for _, way := range []tie{other, {from: other.to, to: other.from, ahead: -other.ahead}} {
			from, isOurs := ours[way.from]
			to, isTheirs := theirs[way.to]
			if isOurs && isTheirs && (from+way.ahead-to-apart).Abs() <= agreement {
				support += other.support
			}
		}
	}
	return support
}

// join does nothing if better ties have joined the two already.
func (t tie) join(groups map[evidence.Clock]group) {
	ours, theirs := groups[t.from], groups[t.to]
	if _, isJoined := ours[t.to]; isJoined {
		return
	}
	by := ours[t.from] + t.ahead - theirs[t.to]
	for clock, ahead := range theirs {
		ours[clock], groups[clock] = ahead+by, ours
	}
}

// assumed ties the logs of one machine. Those that may be in its local time come first, since they then all are.
func assumed(clocks []evidence.Clock) (ties []tie) {
	machineOf := func(c evidence.Clock) string { return cmp.Or(c.Writer.Node, c.Writer.ID) }
	for _, own := range pick.Groups(clocks, machineOf) {
		for _, alike := range append(pick.Groups(own, isInUTC), own) {
			for _, clock := range alike[1:] {
				ties = append(ties, tie{from: alike[0], to: clock})
			}
		}
	}
	return ties
}

// isInUTC is false for klog's headers, which name no zone.
func isInUTC(c evidence.Clock) bool {
	return c.Stamp == evidence.InEvent || c.Stamp == evidence.InJSON || c.Writer.IsEtcd()
}

// trueTime returns the offset of most of the group's logs that are in UTC, and of two such that of the first.
func (g group) trueTime(clocks []evidence.Clock) time.Duration {
	own := pick.Where(clocks, func(c evidence.Clock) bool { _, has := g[c]; return has })
	if utc := pick.Where(own, isInUTC); len(utc) > 0 {
		own = utc
	}
	agreeing := func(c evidence.Clock) int {
		return len(pick.Where(own, func(other evidence.Clock) bool { return (g[other] - g[c]).Abs() <= evidence.Skew }))
	}
	return g[slices.MaxFunc(own, func(a, b evidence.Clock) int { return agreeing(a) - agreeing(b) })]
}

// measure returns the ties that shared events show, the best first.
func (a *Anchors) measure(clocks []evidence.Clock) (ties []tie) {
	clocks = pick.Where(clocks, func(c evidence.Clock) bool { return a.byClock[c] != nil })
	for i, from := range clocks {
		for _, to := range clocks[i+1:] {
			for _, kind := range slices.Sorted(maps.Keys(a.byClock[from])) {
				if t := kind.compare(a.byClock[from][kind], a.byClock[to][kind], from, to); t.support > 0 {
					ties = append(ties, t)
				}
			}
		}
	}
	slices.SortStableFunc(ties, func(a, b tie) int { return cmp.Or(b.support-a.support, cmp.Compare(a.ahead.Abs(), b.ahead.Abs())) })
	return ties
}
