package incident

import "time"

// SettlePast makes the cut that a full Memory would when evidence of now came.
func (a *Analyzer) SettlePast(now time.Time) {
	for _, c := range a.clusters {
		c.changed = true // as more evidence would
	}
	a.settlePast(Instant(now))
}
