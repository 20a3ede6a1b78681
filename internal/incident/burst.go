package incident

import (
	"slices"
	"time"
)

// burst is a run of facts of one family, each close to those before it.
type burst[T any] struct {
	Period
	facts []T
}

func (f *Fact) period() Period {
	return f.Period
}

// findBursts sorts facts by start, and returns the bursts that have at least so many, with at most gap between them.
func findBursts[T interface{ period() Period }](facts []T, familyOf func(T) family, gap time.Duration, least int) (bursts []*burst[T]) {
	slices.SortStableFunc(facts, func(a, b T) int { return a.period().Start.Compare(b.period().Start) })
	latest := map[family]*burst[T]{}
	for kind, run := range runs(facts, familyOf) {
		open := latest[kind]
		for _, f := range run {
			if open == nil || !open.near(f.period(), gap) {
				open = &burst[T]{Period: f.period()}
				latest[kind] = open
				bursts = append(bursts, open)
			}
			open.Cover(f.period())
			open.facts = append(open.facts, f)
		}
	}
	return filter(bursts, func(b *burst[T]) bool { return len(b.facts) >= least })
}
