package incident

import (
	"slices"
	"time"
)

// moment is where one cluster stands, by the clock and in its backlog.
type moment struct {
	now   time.Time
	front front
}

func (m moment) isOlderThan(age time.Duration) func(*Fact) bool {
	return func(f *Fact) bool { return m.now.Sub(f.arrived) >= age }
}

func (m moment) isOverFor(age time.Duration) func(*Fact) bool {
	return func(f *Fact) bool { return m.now.Sub(f.arrived) >= age && m.front.hasPassed(f, age) }
}

// isDue reports whether a live incident has waited long enough. It says so if that is only for a bound.
func (a *Analyzer) isDue(i *Incident, facts []*Fact, at moment, wait time.Duration) bool {
	// Its next line may be on its way, and a verdict rests on them all.
	quiet := max(wait, nextAnswer)
	if i.Severity != Minor {
		quiet = max(wait, nextFailure)
	}
	switch {
	case all(facts, at.isOverFor(quiet)):
		return true
	case !slices.ContainsFunc(facts, at.isOlderThan(max(wait, MaxOpen))):
		return false
	case all(facts, at.isOlderThan(quiet)):
		call(a.options.Bound, BoundBacklog)
	default:
		call(a.options.Bound, BoundIncidentLength)
	}
	return true
}
