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
	for _, lease := range a.unjudged {
		spots = append(spots, fmt.Sprintf("%s may have been lost: it was taken after a longer wait than its deadline explains. "+
			"Either a server's audit log is missing, or its deadline is longer and needs --deadline.", lease))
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

func (a *Analyzer) noteUnjudged(leases []string) {
	for _, lease := range leases {
		if len(a.unjudged) < maxTold && !slices.Contains(a.unjudged, lease) {
			a.unjudged = append(a.unjudged, lease)
		}
	}
}

// Unseen returns a sentence for each thing that the input's kinds of log cannot show.
func (a *Analyzer) Unseen() []string {
	writers := a.Writers()
	switch {
	case slices.ContainsFunc(writers, func(w *Writer) bool { return !w.audited.Start.IsZero() }):
		return unseenByPolicy(writers)
	case slices.ContainsFunc(writers, func(w *Writer) bool { return w.seesLeases }):
		return nil
	case slices.ContainsFunc(writers, func(w *Writer) bool { return w.IsServer() && !w.logged.Start.IsZero() }):
		return []string{"No audit log: a standby cannot be told from a holder, and requests that were refused at once leave no sign."}
	default:
		return nil
	}
}

// unseenByPolicy takes writers of which some have an audit log.
func unseenByPolicy(writers []*Writer) (spots []string) {
	if !slices.ContainsFunc(writers, func(w *Writer) bool { return w.seesLeases }) {
		return []string{"The audit log has no lease requests, so its policy seems to leave them out. A lost lease may pass unseen."}
	}
	if !slices.ContainsFunc(writers, func(w *Writer) bool { return w.seesReads }) {
		spots = append(spots, "The audit log has no reads, so its policy seems to leave them out. A flood of LISTs or a lost lease may pass unseen, and a cause may be wrong.")
	}
	if !slices.ContainsFunc(writers, func(w *Writer) bool { return w.seesRenewals }) {
		spots = append(spots, "The audit log has no renewal of any lease. Its policy may leave them out, and a lost lease may pass unseen.")
	}
	return spots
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
