package explain

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// A chain has so many steps for the symptoms of one kind, and for so many lost leases.
const stepsOfAKind, toldLosses = 3, 3

func stepsOf(told []*symptom) (steps []Step) {
	for _, alike := range pick.Groups(told, func(s *symptom) detect.Kind { return s.Kind }) {
		for _, s := range alike[:min(len(alike), stepsOfAKind)] {
			if len(s.Says) > 0 {
				steps = append(steps, Step{s.Start, s.Says[0]})
			} else if g := s.Gaps[0]; !g.IsLost() {
				steps = append(steps, Step{s.Start, strainOf(g)})
			}
		}
	}
	return steps
}

func strainOf(g *lease.Gap) evidence.Claim {
	if g.Tries.Count == 0 && g.Speaker != nil {
		return evidence.Claimf([]evidence.Line{g.Word}, "%s logged failures to get %s for %s, against a deadline of %v.",
			g.Holder, g.Lease.FullName(), evidence.Seconds(g.Duration()), g.Deadline.Length)
	}
	return evidence.Claimf(linesOf(g), "Requests for %s had no good answer for %s, against a deadline of %v.",
		g.Lease.FullName(), evidence.Seconds(g.Unanswered().Duration()), g.Deadline.Length)
}

func linesOf(g *lease.Gap) []evidence.Line {
	if g.Tries.Count > 0 {
		return []evidence.Line{g.Tries.First, g.Tries.Last}
	}
	return []evidence.Line{g.Word, g.LastRenewed, g.RenewedAgain}
}

// LengthOf says how long a lease went without a renewal. Without an audit log, only a part of that is seen.
func LengthOf(g *lease.Gap) string {
	switch {
	case g.Unrenewed.IsZero():
		return "over " + evidence.Seconds(g.Duration())
	case g.RenewedAgain.Time.IsZero():
		return "over " + evidence.Seconds(max(g.Unrenewed.Duration(), g.Duration()))
	default:
		return evidence.Seconds(g.Unrenewed.Duration())
	}
}

// lossOf is the moment at which a lease was lost.
func lossOf(g *lease.Gap) Step {
	name, passed := g.Lease.FullName(), evidence.Earlier(g.Start.Add(g.Deadline.Length), g.End)
	renewals := []evidence.Line{g.LastRenewed, g.RenewedAgain}
	switch g.Ending {
	case lease.GaveUp:
		return Step{g.Word.Time, evidence.Claimf([]evidence.Line{g.Word}, "The holder of %s logged at %s that it had failed to renew it.", name, evidence.TimeOfDay(g.Word.Time))}
	case lease.Marked:
		return Step{g.Word.Time, evidence.Claimf([]evidence.Line{g.Word}, "The controller manager gave up on node %s.", g.Lease.Name)}
	case lease.TakenOver:
		return Step{passed, evidence.Claimf(renewals, "%s ran out, %s after the last renewal by %s.", name, g.Deadline.Length, g.Holder)}
	case lease.RanOut:
		return Step{passed, evidence.Claimf(renewals, "The log shows no renewal of %s for %s, against a deadline of %v.", name, LengthOf(g), g.Deadline.Length)}
	default:
		return Step{passed, strainOf(g)}
	}
}

// stepsOfLosses tells of the first few, the control plane's own before others, and counts the rest.
func stepsOfLosses(lost []*lease.Gap) (steps []Step) {
	slices.SortStableFunc(lost, func(a, b *lease.Gap) int { return Rank(a) - Rank(b) })
	if len(lost) > toldLosses+1 {
		rest := lost[toldLosses:]
		last := lossOf(slices.MaxFunc(rest, func(a, b *lease.Gap) int { return lossOf(a).Time.Compare(lossOf(b).Time) }))
		last.Says = plaintext.Count(len(rest), "more lease") + " had been lost, or likely lost, by then."
		steps, lost = append(steps, last), lost[:toldLosses]
	}
	for _, g := range lost {
		steps = append(steps, lossOf(g))
		if again := g.RenewedAgain; g.Successor != "" {
			steps = append(steps, Step{again.Time, evidence.Claimf([]evidence.Line{again}, "%s took over %s, %s after its last renewal.", g.Successor, g.Lease.FullName(), LengthOf(g))})
		} else if !again.Time.IsZero() {
			steps = append(steps, Step{again.Time, evidence.Claimf([]evidence.Line{again}, "%s was renewed again, after %s.", g.Lease.FullName(), LengthOf(g))})
		}
	}
	return steps
}

// Rank is lower for the leases of the scheduler and the controller manager.
func Rank(g *lease.Gap) int {
	if g.Lease.Namespace == "kube-system" && (g.Lease.Name == evidence.Scheduler || g.Lease.Name == evidence.Manager) {
		return 0
	}
	return 1
}

// addRecovery ends the story, as far as the logs show an end.
func (s *Story) addRecovery(setting *Setting) {
	var recovered time.Time
	answer, isSeen := setting.Detector.Recovery(s.Servers, s.End)
	goesOn := slices.ContainsFunc(s.Servers, func(w *evidence.Writer) bool {
		return evidence.Later(w.Logged.End, w.Audited.End).Sub(s.End) > aftermath
	})
	switch last := s.hit.All.Lines(); {
	case s.Requests == 0 && !slices.Contains(outage, s.root):
	case isSeen:
		recovered = evidence.Later(answer.Time, s.End)
		s.recovery = []Step{{recovered, evidence.Claimf([]evidence.Line{answer}, "Requests got their answers again.")}}
	case goesOn && len(last) > 0:
		s.recovery = []Step{{s.End, evidence.Claimf(last[len(last)-1:], "The last request that it is seen to have hit ended.")}}
	}
	s.rescues = rescuesOf(s, recovered)
}
