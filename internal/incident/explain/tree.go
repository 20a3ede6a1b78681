package explain

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
)

// Tree is a symptom that nothing explains, and all that followed from it.
type Tree struct {
	Root *symptom
	// Symptoms has the root too, in order of time.
	Symptoms []*symptom
	causes   map[*symptom]*symptom
}

// Link gives each symptom its cause, and returns the trees that this makes, in order of time.
func Link(symptoms []*symptom) (trees []*Tree) {
	slices.SortStableFunc(symptoms, func(a, b *symptom) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Kind, b.Kind)) })
	f := forest{causes: map[*symptom]*symptom{}}
	for _, s := range symptoms {
		f.byKind[s.Kind] = append(f.byKind[s.Kind], s)
	}
	// Row by row, so that the better link is made first where two would close a circle.
	for _, l := range links {
		f.apply(l)
	}
	for _, own := range pick.Groups(symptoms, f.rootOf) {
		trees = append(trees, &Tree{Root: f.rootOf(own[0]), Symptoms: own, causes: f.causes})
	}
	return trees
}

type forest struct {
	byKind [detect.KindCount][]*symptom
	causes map[*symptom]*symptom
}

func (f *forest) apply(l link) {
	var candidates []*symptom
	for _, kind := range l.from {
		candidates = append(candidates, f.byKind[kind]...)
	}
	for _, kind := range l.to {
		for _, effect := range f.byKind[kind] {
			if f.causes[effect] == nil {
				f.causes[effect] = f.choose(effect, candidates, l.when)
			}
		}
	}
}

// choose takes a cause that is new before one that goes on all day, and then the one that shares most of the effect's time.
func (f *forest) choose(effect *symptom, candidates []*symptom, when []test) (best *symptom) {
	for _, cause := range candidates {
		holds := func(t test) bool { return t(cause, effect) }
		if !cause.Near(effect.Period, longestLink) || !pick.All(when, holds) || !mayCause(cause, effect) || f.rootOf(cause) == effect {
			continue
		}
		if best == nil || cmp.Or(weight(cause)-weight(best), cmp.Compare(cause.Overlap(effect.Period), best.Overlap(effect.Period))) > 0 {
			best = cause
		}
	}
	return best
}

func weight(cause *symptom) int {
	if cause.IsBackground() {
		return 0
	}
	return 1
}

func (f *forest) rootOf(s *symptom) *symptom {
	for f.causes[s] != nil {
		s = f.causes[s]
	}
	return s
}

// IsIncident is false for a tree in which all is faint.
func (t *Tree) IsIncident() bool {
	return slices.ContainsFunc(t.Symptoms, func(s *symptom) bool { return !s.Faint })
}

// Noticed is the analysis's time when the last of its evidence came.
func (t *Tree) Noticed() (at time.Time) {
	for _, s := range t.Symptoms {
		at = evidence.Later(at, s.Noticed)
	}
	return at
}

// FirstNoticed is the same for the symptom that has gained nothing for longest.
func (t *Tree) FirstNoticed() time.Time {
	return slices.MinFunc(t.Symptoms, func(a, b *symptom) int { return a.Noticed.Compare(b.Noticed) }).Noticed
}

// Settle keeps its symptoms from being found again.
func (t *Tree) Settle() {
	for _, s := range t.Symptoms {
		s.Settle()
	}
}

// telling returns the symptoms that are not faint, and those that led to one.
func (t *Tree) telling() []*symptom {
	matters := map[*symptom]bool{}
	for _, s := range t.Symptoms {
		for up := s; !s.Faint && up != nil && !matters[up]; up = t.causes[up] {
			matters[up] = true
		}
	}
	return pick.Where(t.Symptoms, func(s *symptom) bool { return matters[s] })
}
