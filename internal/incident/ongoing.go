package incident

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
)

// State is what a cluster is like now.
type State struct {
	Cluster string
	// Ongoing are the incidents that have gained evidence within Wait. They are a first reading, and even their ids can change.
	Ongoing   []*explain.Incident
	Headrooms []lease.Headroom
}

func (c *cluster) stateAfter(j *judgement, quiet time.Time) State {
	incidents := j.open
	if c.requests.Len() > 0 {
		incidents = c.foresee(j.symptoms)
	}
	return State{
		Cluster:   c.rules.Cluster,
		Ongoing:   pick.Where(incidents, func(i *explain.Incident) bool { return i.Noticed.After(quiet) }),
		Headrooms: c.book.Headrooms(j.gaps, c.now),
	}
}

// foresee adds the requests that still wait for their other sights, since a page cannot wait for those.
func (c *cluster) foresee(symptoms []*detect.Symptom) (incidents []*explain.Incident) {
	early := detect.New(func() {})
	early.Servers = c.detector.Servers
	for _, r := range c.requests.Held() {
		early.AddRequest(r, c.retryGap(r), c.now)
	}
	symptoms = slices.Concat(symptoms, early.Symptoms())
	setting, stories := c.settingOf(symptoms), slices.Clone(c.closed)
	for _, tree := range pick.Where(explain.Link(symptoms), (*explain.Tree).IsIncident) {
		stories = append(stories, explain.Tell(tree, setting))
	}
	for _, group := range explain.Gather(stories) {
		incidents = append(incidents, explain.Fold(group).Finish())
	}
	return incidents
}
