package detect

import (
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
)

const (
	// backOff is longer than the kubelet waits before it starts a container again.
	backOff = 6 * time.Minute
	// HabitualStops is how many in a row are a loop, and no planned work.
	HabitualStops = 3
)

// findExits finds the programs that ended with an error, and the etcd members that keep being stopped.
func findExits(s *scene) (found []*Symptom) {
	for _, own := range pick.Groups(s.signs(evidence.Exited), writerOf) {
		// A holder's exit is a part of each loss, and so stands by itself.
		losses := pick.Where(own, isLoss)
		for _, part := range losses {
			found = append(found, exit(part))
		}
		for _, parts := range evidence.Chains(slices.DeleteFunc(own, isLoss), backOff) {
			found = append(found, exit(parts...))
		}
	}
	for _, own := range pick.Groups(s.signs(evidence.EtcdStopping), writerOf) {
		for _, stops := range evidence.Chains(own, backOff) {
			if len(stops) >= HabitualStops {
				found = append(found, stoppedInALoop(stops))
			}
		}
	}
	return found
}

func isLoss(part *spell) bool {
	return strings.Contains(part.first.Line.Text, "election lost")
}

func exit(parts ...*spell) *Symptom {
	e, who, errors := ended(parts), parts[0].writer.Process(), errorsOf(parts)
	quote, usual := errors.Usual()
	if isLoss(parts[0]) {
		e.Subject, e.Exits, e.Culprits = LostElection, 0, nil
	}
	if len(parts) == 1 {
		e.say(usual.Lines(), "%s exited with: %s.", who, strings.TrimSuffix(parts[0].first.Error, "."))
	} else {
		e.say(usual.Lines(), "%s exited %d times, most often with: %s.", who, len(parts), strings.TrimSuffix(quote, "."))
	}
	return e
}

// LostElection is the Subject of an exit for that reason.
const LostElection = "election"

func stoppedInALoop(stops []*spell) *Symptom {
	e, lines := ended(stops), linesOf(stops)
	e.say(lines.Lines(), "%s was told to stop %d times, each within %.0f minutes of the last.", stops[0].writer.Process(), len(stops), backOff.Minutes())
	return e
}

func ended(parts []*spell) *Symptom {
	e, w := newSymptom(Exit, parts...), parts[0].writer
	e.Writers, e.Failing, e.Exits = []*evidence.Writer{w}, true, len(parts)
	switch {
	case w.IsServer():
		e.Server, e.Culprits = w, []Culprit{{ServerCulprit, w.Label()}}
	case w.IsEtcd():
		e.Culprits = []Culprit{{EtcdMemberCulprit, w.Label()}}
	default:
		e.Culprits = []Culprit{{ClientCulprit, w.Process()}}
	}
	return e
}
