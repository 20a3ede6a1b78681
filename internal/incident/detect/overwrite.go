package detect

import (
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// findOverwrites finds the edits of a lease. One who keeps making them holds it in that way, as some libraries do.
func findOverwrites(s *scene) (found []*Symptom) {
	for _, part := range s.signs(evidence.LeaseEdited) {
		if part.lines.Count >= minBurst {
			continue
		}
		o := newSymptom(Overwrite, part)
		o.Faint, o.Leases = true, part.leases
		o.blame(part.subject)
		o.say(part.lines.Lines(), "%s changed %s, and did not hold it.", part.subject, plaintext.Some(pick.Sorted(part.leases), 3))
		found = append(found, o)
	}
	return found
}
