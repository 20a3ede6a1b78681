package report

import (
	"fmt"
	"slices"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/status"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// maxRestarts bounds those that get a sentence of their own.
const maxRestarts = 10

// AddObjects takes what pods' statuses and Events say.
func (c *Collector) AddObjects(objects *status.Objects) {
	c.restarts, c.ungathered = objects.Restarts, objects.Gaps
	if objects.IsCut {
		c.bounds["There are too many restarts and Events to keep. The later ones were not read."] = true
	}
	for _, b := range objects.Evidence() {
		if c.redactor != nil {
			c.redactor.Evidence(b)
		}
		c.analysis.Add(b)
	}
}

// unseenRestarts names the pods of the control plane, and of election clients, that ended in a run whose log is missing.
// One that ended while the servers are watched may have lost its lease. An earlier one, as at a reboot, lies outside the answer.
func (c *Collector) unseenRestarts(writers []*evidence.Writer) (within, earlier []string) {
	for _, r := range c.restarts {
		pod, sentence, ended := r.Pod, r.Sentence(), evidence.Instant(r.FinishedAt)
		if c.redactor != nil {
			pod, sentence = c.redactor.File(pod), c.redactor.Text(sentence)
		}
		isOwn := func(w *evidence.Writer) bool { return w.Name == pod }
		wasRead := func(w *evidence.Writer) bool {
			return isOwn(w) && !w.Logged.IsZero() && w.Logged.Start.Before(r.FinishedAt)
		}
		contends := func(w *evidence.Writer) bool { return isOwn(w) && w.Contends }
		switch {
		case !r.IsOfControlPlane() && !slices.ContainsFunc(writers, contends), slices.ContainsFunc(writers, wasRead), !c.options.Window.Touches(ended):
		case r.FinishedAt.After(c.report.watched.Start):
			within = append(within, sentence)
		default:
			earlier = append(earlier, sentence)
		}
	}
	return someRestarts(within), someRestarts(earlier)
}

func someRestarts(sentences []string) []string {
	if len(sentences) <= maxRestarts {
		return sentences
	}
	return append(sentences[:maxRestarts], fmt.Sprintf("The earlier logs of %d more pods that restarted are missing too.", len(sentences)-maxRestarts))
}
