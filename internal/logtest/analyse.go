package logtest

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/fromotlp"
)

// Feed gives the log's evidence to the analyzer.
func (r *Result) Feed(a *incident.Analyzer, now time.Time) {
	for _, group := range r.Traces.ResourceSpans().All() {
		a.Add(fromotlp.Spans(group, fromotlp.Keep{}), now)
	}
	for _, group := range r.Logs.ResourceLogs().All() {
		a.Add(fromotlp.Records(group, fromotlp.Keep{}), now)
	}
}

// Analyse returns the incidents in the logs.
func Analyse(deadlines incident.Deadlines, logs ...*Result) (found []*incident.Incident) {
	a := incident.NewAnalyzer(incident.Options{Deadlines: deadlines, Found: func(i *incident.Incident) { found = append(found, i) }})
	for _, log := range logs {
		log.Feed(a, time.Time{})
	}
	a.Flush()
	return found
}
