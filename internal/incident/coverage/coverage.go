// Package coverage says what the logs that were read could not have shown.
package coverage

import (
	"fmt"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// edgeSlack is how much sooner or later than another a log can start or end, and still cover the same time.
const edgeSlack = time.Minute

// Unwatched returns a sentence for each part of the input in which a stall could have passed unseen.
// The outcome can be clear only if there is none.
func Unwatched(writers []*evidence.Writer) (spots []string) {
	var whole, all evidence.Period
	var blind []string
	for _, w := range writers {
		whole.Cover(w.Logged)
		whole.Cover(w.Audited)
		all.Cover(watched(w))
		if w.IsServer() && !w.Logged.IsZero() && watched(w).IsZero() {
			blind = append(blind, w.Label())
		} else if w.IsServer() && !covers(watched(w), w.Logged) {
			spots = append(spots, fmt.Sprintf("The audit log of %s covers only %s, and its own log has no Trace blocks for the rest.%s", w.Label(), w.Audited, zoneHint(w)))
		}
		for _, hole := range w.Missing {
			spots = append(spots, fmt.Sprintf("The audit log of %s has nothing from %s. Is a rotated file missing?", w.Label(), hole))
		}
	}
	for _, omitted := range omissionsOf(writers, 0) {
		spots = append(spots, omitted.Sentence())
	}
	switch {
	case whole.IsZero():
		return []string{"No line has a time. Give kube-apiserver's whole log, with the header of each record."}
	case len(blind) > 0:
		spots = append(spots, fmt.Sprintf("No Trace block, request log or audit log from %s, so there is less to go on: only time-outs show a stall, "+
			"and its times are estimates. From Kubernetes 1.31, blocks need -v=2 or --vmodule=trace=2.", plaintext.Some(blind, 3)))
	case all.IsZero():
		spots = append(spots, "No log of kube-apiserver, and no audit log: nothing here shows whether requests were served.")
	case !covers(all, whole):
		spots = append(spots, fmt.Sprintf("The servers' logs cover only %s, and the other logs go beyond that.", all))
	}
	return spots
}

// zoneHint asks after a server's own log that lies wholly beside its audit log, by no more than a time zone.
func zoneHint(w *evidence.Writer) string {
	const farthestZone = 14 * time.Hour
	if w.Logged.Near(w.Audited, 0) || !w.Logged.Near(w.Audited, farthestZone) {
		return ""
	}
	return " Is its own log in local time? --timezone says which."
}

// Unseen returns a sentence for each thing that the input's kinds of log cannot show, and that does not rule out clear.
func Unseen(writers []*evidence.Writer) (spots []string) {
	for _, w := range pick.Where(writers, func(w *evidence.Writer) bool { return w.IsMixed }) {
		spots = append(spots, fmt.Sprintf("The audit log of %s mixes several servers' events, so one that was down or frozen may pass unseen. Give each server's log by itself.", w.Label()))
	}
	showsAll := func(w *evidence.Writer) bool { return !w.Audited.IsZero() || w.Shown(0)&evidence.LeaseRequest != 0 }
	hasOwnLog := func(w *evidence.Writer) bool { return w.IsServer() && !w.Logged.IsZero() }
	if !slices.ContainsFunc(writers, showsAll) && slices.ContainsFunc(writers, hasOwnLog) {
		spots = append(spots, "No audit log: a standby cannot always be told from a holder, and requests that were refused at once leave no sign.")
	}
	return spots
}

// watched is the time in which the writer's logs would show a slow request.
func watched(w *evidence.Writer) evidence.Period {
	p := w.Audited
	if w.ShowsSlow {
		p.Cover(w.Logged)
	}
	return p
}

func covers(p, other evidence.Period) bool {
	return other.IsZero() || p.Start.Sub(other.Start) <= edgeSlack && other.End.Sub(p.End) <= edgeSlack
}
