package incident

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/incident/traffic"
)

const (
	// A tree that has gone on for longestTree is settled as far as it has come. What follows joins it as another burst.
	longestTree = 4 * lease.Recall
	// missingHole is the least unexplained silence in a busy audit log that is a blind spot. A server has its first maxMissing said.
	missingHole, maxMissing = time.Minute, 3
	// maxOverlaps bounds the incidents that one names as lying in its time.
	maxOverlaps = 100
)

// judgement has the incidents that are still open, and what they were made from.
type judgement struct {
	open     []*explain.Incident
	symptoms []*detect.Symptom
	gaps     []*lease.Gap
}

// judge links the symptoms that are held, and reports what nothing can change any more.
func (c *cluster) judge() *judgement {
	c.requests.Advance(c.now)
	c.judged, c.taken = c.now, 0
	symptoms := c.detector.Symptoms()
	gaps := c.book.Judge(&lease.View{Now: c.now, Servers: c.detector.Servers, Troubles: detect.Troubles(symptoms)})
	symptoms = append(symptoms, c.detector.OfLeases(c.withVerdicts(gaps), symptoms)...)
	c.noteMissing(symptoms)

	stories, oldest := c.tell(symptoms)
	open := c.report(stories)
	c.detector.Trim(oldest.Add(-lease.Recall))
	c.detector.Servers.Trim(oldest.Add(-lease.Recall))
	c.detector.Expire(c.now)
	c.book.Trim(c.now)
	return &judgement{open, symptoms, gaps}
}

func (c *cluster) isPast(noticed time.Time) bool {
	return c.now.Sub(noticed) > lease.Recall
}

// withVerdicts returns those gaps, and reports the others once they are past.
func (c *cluster) withVerdicts(gaps []*lease.Gap) []*lease.Gap {
	for _, g := range gaps {
		if g.Verdict() != "" || !c.isPast(g.Noticed) {
			continue
		}
		if g.IsPlanned() {
			call(c.options.Planned, explain.Handover(g))
			call(c.options.Handover, g)
		} else {
			call(c.options.Unjudged, g)
		}
		g.Settle()
	}
	return pick.Where(gaps, func(g *lease.Gap) bool { return g.Verdict() != "" })
}

func (c *cluster) settingOf(symptoms []*detect.Symptom) *explain.Setting {
	return &explain.Setting{
		Cluster: c.rules.Cluster, Writers: c.sortedWriters(), Detector: c.detector, Authors: &c.authors,
		Stops: pick.Where(symptoms, func(s *detect.Symptom) bool { return s.Kind == detect.Stop }),
	}
}

// tell settles the trees that are past. It returns the stories that are not yet reported, and the time from which their evidence is needed.
func (c *cluster) tell(symptoms []*detect.Symptom) (stories []*explain.Story, oldest time.Time) {
	setting := c.settingOf(symptoms)
	stories, oldest = c.closed, c.now
	for _, tree := range explain.Link(symptoms) {
		isOpen := !c.isPast(tree.Noticed()) && tree.Noticed().Sub(tree.FirstNoticed()) <= longestTree
		if tree.IsIncident() {
			story := explain.Tell(tree, setting)
			story.IsOpen, stories = isOpen, append(stories, story)
		}
		if isOpen {
			oldest = evidence.Earlier(oldest, tree.FirstNoticed())
			continue
		}
		if work, isPlanned := explain.PlannedWork(tree); isPlanned {
			call(c.options.Planned, work)
		}
		if standing, ok := explain.StandingProblem(tree); ok {
			call(c.options.Standing, standing)
		}
		tree.Settle()
	}
	return stories, oldest
}

// mention is enough of an incident for another to name it.
type mention struct {
	evidence.Period
	id explain.ID
}

// report passes on the incidents whose bursts are all past, and returns the others.
func (c *cluster) report(stories []*explain.Story) (open []*explain.Incident) {
	var past []*explain.Incident
	c.closed = nil
	for _, group := range explain.Gather(stories) {
		whole := explain.Fold(group)
		if !whole.IsOpen && c.isPast(whole.Noticed) {
			past = append(past, whole.Finish())
			continue
		}
		open = append(open, whole.Finish())
		if closed := pick.Where(group, func(s *explain.Story) bool { return !s.IsOpen }); len(closed) > 0 {
			c.closed = append(c.closed, explain.Fold(closed))
		}
	}
	c.noteOverlaps(past, open)
	for _, i := range past {
		if len(i.Stalls) == explain.MaxStalls {
			call(c.options.Bound, BoundStalls)
		}
		call(c.options.Found, i)
	}
	return open
}

func (c *cluster) noteOverlaps(past, open []*explain.Incident) {
	all, known := slices.Concat(past, open), c.reported
	for _, i := range all {
		known = append(known, mention{i.Period, i.ID})
	}
	for _, i := range all {
		for _, other := range known {
			if other.id != i.ID && other.Overlap(i.Period) > 0 && len(i.Overlaps) < maxOverlaps {
				i.Overlaps = append(i.Overlaps, other.id)
			}
		}
	}
	c.reported = pick.Where(known[:len(known)-len(open)], func(m mention) bool {
		return slices.ContainsFunc(open, func(i *explain.Incident) bool { return len(i.Overlaps) > 0 && slices.Contains(i.Overlaps, m.id) })
	})
}

// noteMissing finds the long holes in audit logs that are past, and that are no outage.
func (c *cluster) noteMissing(symptoms []*detect.Symptom) {
	for _, server := range c.detector.Servers {
		for i, after := range server.Active[min(1, len(server.Active)):] {
			before := server.Active[i]
			hole := evidence.Between(before.End, after.Start)
			isNew := !slices.Contains(server.Missing, hole) && len(server.Missing) < maxMissing
			isOutage := before.Settled || slices.ContainsFunc(symptoms, func(s *detect.Symptom) bool { return s.Explains(before) })
			if hole.Duration() >= missingHole && traffic.WasBusy(before) && c.isPast(after.Opened) && isNew && !isOutage {
				server.Missing = append(server.Missing, hole)
			}
		}
	}
}
