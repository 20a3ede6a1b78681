package logtest

import (
	"slices"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/witness"
)

// Evidence returns what the log's spans and records show.
func (r *Result) Evidence() (all []*evidence.Batch) {
	for _, group := range r.Traces.ResourceSpans().All() {
		all = append(all, witness.Spans(group, witness.Keep{}))
	}
	for _, group := range r.Logs.ResourceLogs().All() {
		all = append(all, witness.Records(group, witness.Keep{}))
	}
	return all
}

// Analysis is all that the analysis says of some logs.
type Analysis struct {
	incident.Coverage
	// Incidents are in order of time.
	Incidents []*explain.Incident
	Requests  []*evidence.Request
	// Doubts and Planned have a sentence for each gap with no verdict, and for each piece of planned work.
	Doubts, Planned []string
}

// Analyse judges the logs as saved ones.
func Analyse(deadlines lease.Deadlines, logs ...*Result) *Analysis {
	var a Analysis
	saved := incident.NewSaved(incident.Options{
		Deadlines: deadlines,
		Found:     func(i *explain.Incident) { a.Incidents = append(a.Incidents, i) },
		Request:   func(r *evidence.Request) { a.Requests = append(a.Requests, r) },
		Unjudged:  func(g *lease.Gap) { a.Doubts = append(a.Doubts, g.Doubt()) },
		Planned:   func(work explain.Step) { a.Planned = append(a.Planned, work.Says) },
	})
	for _, log := range logs {
		for _, b := range log.Evidence() {
			saved.Add(b)
		}
	}
	var err error
	if a.Coverage, err = saved.Finish(); err != nil {
		a.Unwatched = append(a.Unwatched, err.Error())
	}
	slices.SortStableFunc(a.Incidents, func(x, y *explain.Incident) int { return x.Start.Compare(y.Start) })
	return &a
}
