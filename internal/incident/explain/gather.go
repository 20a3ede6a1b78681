package explain

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
)

const (
	// respite is the longest calm between two bursts of one root.
	respite = 2 * time.Minute
	// MaxStalls bounds those that an incident lists. Its counts and its leases have the rest too.
	MaxStalls = 10_000
	// toldBursts is how many have their steps in the chain.
	toldBursts = 5
)

// Gather sorts the stories by start, and groups those that are bursts of one root.
func Gather(stories []*Story) (groups [][]*Story) {
	slices.SortStableFunc(stories, func(a, b *Story) int { return a.Start.Compare(b.Start) })
	var outlines []*outline
	for _, next := range stories {
		outlines = pick.Where(outlines, func(o *outline) bool { return o.Near(next.Period, respite) })
		at := slices.IndexFunc(outlines, func(o *outline) bool { return o.goesOnAs(next, outlines) })
		if at < 0 {
			at, outlines = len(outlines), append(outlines, &outline{group: len(groups), told: next})
			groups = append(groups, nil)
		}
		o := outlines[at]
		o.add(next)
		groups[o.group] = append(groups[o.group], next)
	}
	return groups
}

// outline is enough of a group to say whether a story belongs to it.
type outline struct {
	evidence.Period
	group int
	// told is the story that says most of the root.
	told    *Story
	hasLoss bool
}

func (o *outline) add(s *Story) {
	o.Cover(s.Period)
	o.hasLoss = o.hasLoss || len(s.Lost()) > 0
	if s.precision() > o.told.precision() {
		o.told = s
	}
}

// precision is higher the more is known of the root.
func (s *Story) precision() int {
	switch {
	case s.Cause.Name == evidence.Unknown:
		return 0
	case s.root == detect.StorageWait:
		return 1
	default:
		return 2
	}
}

func (o *outline) goesOnAs(next *Story, others []*outline) bool {
	last := o.told
	isNameless := func(s *Story) bool { return slices.Contains(victims, s.root) }
	if isNameless(last) && isNameless(next) && o.Near(next.Period, evidence.Skew) {
		return true
	}
	between := evidence.Between(o.End, next.Start)
	intervenes := func(other *outline) bool {
		return other != o && !other.told.isBackground && between.Near(evidence.Instant(other.Start), 0)
	}
	if last.isPlanned != next.isPlanned || !next.isBackground && between.Duration() > 0 && slices.ContainsFunc(others, intervenes) {
		return false
	}
	if last.precision() == 2 && next.precision() == 2 {
		isAlike := last.Cause == next.Cause || last.root == detect.Restart && next.root == detect.Restart // of which the last may have no end yet
		return isAlike && (sharesCulprit(last, next) || last.root == detect.Known && len(last.Culprits) == 0)
	}
	if last.root == detect.Loop || next.root == detect.Loop {
		return last.root == next.root && last.subject == next.subject
	}
	// Little is known of one of them. If it cost a lease it must stand alone, since another fault may hide in it.
	vague, other := next, last
	if last.precision() < next.precision() {
		vague, other = last, next
	}
	hasLoss := vague == last && o.hasLoss || len(vague.Lost()) > 0 || other.precision() < 2 && (o.hasLoss || len(next.Lost()) > 0)
	return !hasLoss && vague.mayBeBurstOf(other)
}

// mayBeBurstOf takes a story of which less is known. A slow disk comes and goes, and shows only where etcd's log was read.
func (s *Story) mayBeBurstOf(other *Story) bool {
	sharesServer := slices.ContainsFunc(s.Servers, func(w *evidence.Writer) bool { return slices.Contains(other.Servers, w) })
	return sharesServer && s.isPlainWait() && (other.isPlainWait() || slices.Contains(disk, other.root) && !s.read.Etcd)
}

func (s *Story) isPlainWait() bool {
	return s.root == detect.StorageWait || slices.Contains(victims, s.root) && len(s.Stalls) > 0
}

// sharesCulprit is true too of disks, since members that share one take turns in showing it.
func sharesCulprit(a, b *Story) bool {
	isShared := slices.ContainsFunc(a.Culprits, func(c detect.Culprit) bool { return slices.Contains(b.Culprits, c) })
	return isShared || len(a.Culprits)+len(b.Culprits) == 0 && a.Cause.Name == causeStorage || a.root == detect.SlowSync
}

// Fold returns one story for a group. It changes none of those.
func Fold(group []*Story) *Story {
	whole := *group[0]
	whole.Stalls, whole.Chain, whole.Leases = slices.Clone(whole.Stalls), slices.Clone(whole.Chain), slices.Clone(whole.Leases)
	whole.rescues = slices.Clone(whole.rescues)
	for _, next := range group[1:] {
		whole.absorb(next)
	}
	if len(group) > 1 {
		whole.Leases = worstOfEach(whole.Leases)
		whole.rescues = longestOfEach(whole.rescues)
	}
	return &whole
}

func (s *Story) absorb(next *Story) {
	isApart := !s.Near(next.Period, evidence.Skew)
	switch {
	case next.precision() > s.precision():
		s.Diagnosis, s.root, s.read = next.Diagnosis, next.root, next.read
	case next.precision() == s.precision() && isApart:
		s.Evidence = slices.Concat(s.Evidence, next.Evidence)[:min(len(s.Evidence)+len(next.Evidence), maxEvidence)]
		s.Culprits = slices.Concat(s.Culprits, pick.Where(next.Culprits, func(c detect.Culprit) bool { return !slices.Contains(s.Culprits, c) }))
	}
	if isApart {
		s.bursts += next.bursts
	}
	if s.bursts <= toldBursts && len(s.Chain) < toldBursts*maxTold {
		s.Chain = append(s.Chain, next.Chain...)
	}
	if next.End.After(s.End) {
		s.recovery = next.recovery
	}
	s.restarts, s.exited = s.restarts+next.restarts, cmp.Or(s.exited, next.exited)
	s.Cover(next.Period)
	s.hit.Merge(&next.hit)
	s.Servers, s.Noticed, s.IsOpen = s.Servers.With(next.Servers...), evidence.Later(s.Noticed, next.Noticed), s.IsOpen || next.IsOpen
	s.Requests, s.Failed, s.failing, s.blackout = s.Requests+next.Requests, s.Failed+next.Failed, s.failing || next.failing, max(s.blackout, next.blackout)
	s.Leases, s.rescues = append(s.Leases, next.Leases...), append(s.rescues, next.rescues...)
	s.Stalls = append(s.Stalls, next.Stalls[:min(len(next.Stalls), max(MaxStalls-len(s.Stalls), 0))]...)
}

func longestOfEach(rescues []rescue) (longest []rescue) {
	for _, own := range pick.Groups(rescues, func(r rescue) string { return r.lease }) {
		longest = append(longest, slices.MaxFunc(own, func(a, b rescue) int { return int(a.deadline - b.deadline) }))
	}
	return longest
}
