package incident

import (
	"fmt"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Outcomes of an analysis.
const (
	OutcomeIncident     = "incident"
	OutcomeClear        = "clear"
	OutcomeInconclusive = "inconclusive"
)

// edgeSlack is how much sooner or later than another a log can start or end, and still cover the same time.
const edgeSlack = time.Minute

// Unwatched returns a sentence for each part of the input in which a stall could have passed unseen.
// The outcome can be clear only if there is none. It is valid after Flush.
func (a *Analyzer) Unwatched() (spots []string) {
	var whole, watched Period
	var blind []string
	for _, w := range a.Writers() {
		whole.Cover(w.logged)
		whole.Cover(w.audited)
		watched.Cover(w.watched())
		if w.IsServer() && !w.logged.Start.IsZero() && w.watched().Start.IsZero() {
			blind = append(blind, w.Label())
		} else if w.IsServer() && !w.watched().covers(w.logged) {
			spots = append(spots, fmt.Sprintf("The audit log of %s covers only %s, and its own log has no Trace blocks for the rest.", w.Label(), w.audited))
		}
		for _, hole := range w.missing[:min(len(w.missing), maxRecalled)] {
			spots = append(spots, fmt.Sprintf("The audit log of %s has nothing from %s. Is a rotated file missing?", w.Label(), hole))
		}
	}
	for _, omitted := range omissionsOf(a.Writers(), 0) {
		spots = append(spots, omitted.Sentence())
	}
	switch {
	case whole.Start.IsZero():
		return []string{"No line has a time. Give kube-apiserver's whole log, with the header of each record."}
	case len(blind) > 0:
		spots = append(spots, fmt.Sprintf("No Trace block, request log or audit log from %s, so there is less to go on: only time-outs show a stall, "+
			"and its times are estimates. From Kubernetes 1.31, blocks need -v=2 or --vmodule=trace=2.", plaintext.Some(blind, 3)))
	case watched.Start.IsZero():
		spots = append(spots, "No log of kube-apiserver, and no audit log: nothing here shows whether requests were served.")
	case !watched.covers(whole):
		spots = append(spots, fmt.Sprintf("The servers' logs cover only %s, and the other logs go beyond that.", watched))
	}
	return spots
}

// Unseen returns a sentence for each thing that the input's kinds of log cannot show, and that does not rule out clear.
func (a *Analyzer) Unseen() []string {
	writers := a.Writers()
	switch {
	case slices.ContainsFunc(writers, func(w *Writer) bool { return !w.audited.Start.IsZero() || w.shows(leaseRequest) }):
		return nil
	case slices.ContainsFunc(writers, func(w *Writer) bool { return w.IsServer() && !w.logged.Start.IsZero() }):
		return []string{"No audit log: a standby cannot be told from a holder, and requests that were refused at once leave no sign."}
	default:
		return nil
	}
}

// watched is the time in which the writer's logs would show a slow request.
func (w *Writer) watched() Period {
	p := w.audited
	if w.showsSlow {
		p.Cover(w.logged)
	}
	return p
}

func (p Period) covers(other Period) bool {
	return other.Start.IsZero() || p.Start.Sub(other.Start) <= edgeSlack && other.End.Sub(p.End) <= edgeSlack
}

func (p Period) String() string {
	return p.Start.UTC().Format(time.DateTime) + " to " + p.End.UTC().Format(time.DateTime) + " UTC"
}
