package detect

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
	"github.com/klogtrace/klogtrace/internal/problem"
)

// findKnown finds the errors of the catalogue, each as long as it keeps coming from any writer.
func findKnown(s *scene) (found []*Symptom) {
	errorOf := func(part *spell) key { return key{problem: part.problem, subject: part.subject} }
	for _, alike := range pick.Groups(s.signs(evidence.KnownError), errorOf) {
		known := problem.Named(alike[0].problem)
		if known.ReplayedAtStart {
			alike = slices.DeleteFunc(alike, s.isAtStart)
		}
		for _, parts := range evidence.Chains(alike, known.Pause) {
			found = append(found, s.knownError(known, parts))
		}
	}
	return found
}

func (s *scene) isAtStart(part *spell) bool {
	const replay = 20 * time.Second
	return slices.ContainsFunc(near(s.signs(evidence.EtcdStarted), part.Period, replay), func(start *spell) bool { return start.writer == part.writer })
}

func (s *scene) knownError(known *problem.Problem, parts []*spell) *Symptom {
	k, lines, errors := newSymptom(Known, parts...), linesOf(parts), errorsOf(parts)
	k.Problem, k.Subject, k.Leases = known, parts[0].subject, map[string]int{}
	for _, own := range pick.Groups(parts, writerOf) {
		k.Writers = append(k.Writers, own[0].writer)
	}
	for _, part := range parts {
		maps.Copy(k.Leases, part.leases)
	}
	k.Faint = known.OnlyExplains || known.Bystander || lines.Count < known.LinesNeeded || k.Duration() < known.Lasting
	k.Errors, k.Failing, k.Culprits = lines.Count, !k.Faint, s.culpritsOfKnown(k)
	quote, usual := errors.Usual()
	k.say(usual.Lines(), "%s logged: %s%s.", plaintext.Some(pick.Names(k.Writers, (*evidence.Writer).Process), 3), quote, timesOf(lines.Count))
	return k
}

func (s *scene) culpritsOfKnown(k *Symptom) (culprits []Culprit) {
	kind := k.Problem.Culprit
	switch {
	case kind == "":
	case k.Subject != "":
		culprits = []Culprit{{kind, cmp.Or(s.members[k.Subject], k.Subject)}}
	case !slices.Contains([]string{ClientCulprit, WebhookCulprit}, kind):
		for _, name := range pick.Names(k.Writers, (*evidence.Writer).Label) {
			culprits = append(culprits, Culprit{kind, name})
		}
	}
	return culprits
}

func timesOf(count int) string {
	if count == 1 {
		return ""
	}
	return " (" + plaintext.Count(count, "line") + ")"
}
