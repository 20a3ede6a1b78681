package explain

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

const (
	// A change bears on an incident that begins within changedLately of it. It has maxChanges at most.
	changedLately, maxChanges = 5 * time.Minute, 5
	// toldChange is how soon the likeliest must be followed to open the chain.
	toldChange = time.Minute
)

var webhookSettings = []string{"validatingwebhookconfigurations", "mutatingwebhookconfigurations"}

// changedBy returns the resources of which a write can bring the root about.
func changedBy(root *symptom) []string {
	switch {
	case root.Problem != nil:
		return root.Problem.Changes
	case root.Kind == detect.Webhook:
		return webhookSettings
	case slices.Contains(load, root.Kind):
		return []string{"flowschemas", "prioritylevelconfigurations"}
	case root.Kind == detect.Denials:
		return append([]string{"roles", "clusterroles", "rolebindings", "clusterrolebindings", "validatingadmissionpolicies", "validatingadmissionpolicybindings"}, webhookSettings...)
	default:
		return nil
	}
}

// addChanges takes the latest for the likeliest.
func (s *Story) addChanges(root *symptom, all []evidence.Change) {
	resources, lately := changedBy(root), evidence.Between(s.Start.Add(-changedLately), s.Start.Add(evidence.Skew))
	for _, c := range slices.Backward(all) {
		if len(s.Changes) < maxChanges && slices.Contains(resources, c.Target.Resource) && lately.Near(evidence.Instant(c.Line.Time), 0) {
			s.Changes = append(s.Changes, c)
		}
	}
	if len(s.Changes) == 0 || s.Start.Sub(s.Changes[0].Line.Time) > toldChange {
		return
	}
	c := s.Changes[0]
	s.Chain = append(s.Chain, Step{c.Line.Time, evidence.Claimf([]evidence.Line{c.Line}, "%s made a change: %s %s %s.", c.User, c.Verb, c.Target.Resource, c.Target.Name)})
}
