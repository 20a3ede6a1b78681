package detect

import "github.com/klogtrace/klogtrace/internal/incident/evidence"

// maxChanges bounds those that are remembered. Installing a large operator makes a few hundred.
const maxChanges = 1024

func (d *Detector) addChange(s *evidence.Sign) {
	change := *s.Change
	change.Line = s.Line
	d.Changes = append(d.Changes[max(len(d.Changes)+1-maxChanges, 0):], change)
}
