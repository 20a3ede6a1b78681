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
	whole, all := wholeOf(writers), Watched(writers)
	var blind []string
	for _, w := range writers {
		if w.IsServer() && !w.Logged.IsZero() && watched(w).IsZero() && !hasWitness(w, writers) {
			blind = append(blind, w.Label())
		} else if w.IsServer() && !watched(w).IsZero() && !covers(watched(w), w.Logged) {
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
	case !covers(all, whole) && !mayBeQuiet(writers):
		spots = append(spots, beyond(all))
	}
	return spots
}

func beyond(watched evidence.Period) string {
	return fmt.Sprintf("The servers' logs cover only %s, and the other logs go beyond that.", watched)
}

// Watched is the time for which the logs would show a lost lease. It is the one that a clear outcome names.
func Watched(writers []*evidence.Writer) (all evidence.Period) {
	for _, w := range writers {
		all.Cover(watched(w))
		if w.IsServer() && watched(w).IsZero() && hasWitness(w, writers) {
			all.Cover(w.Logged)
		}
	}
	return all
}

func wholeOf(writers []*evidence.Writer) (whole evidence.Period) {
	for _, w := range writers {
		whole.Cover(w.Logged)
		whole.Cover(w.Audited)
	}
	return whole
}

// mayBeQuiet reports servers whose logs may end early only for having nothing to say. An audit log never does.
func mayBeQuiet(writers []*evidence.Writer) bool {
	return pick.All(writers, func(w *evidence.Writer) bool { return !w.IsServer() || w.Audited.IsZero() && hasWitness(w, writers) })
}

// hasWitness reports a log of etcd or of a holder for the server's time. With the server's time-outs, that would show a lost lease.
func hasWitness(server *evidence.Writer, writers []*evidence.Writer) bool {
	return slices.ContainsFunc(writers, func(w *evidence.Writer) bool {
		return w != server && (w.IsEtcd() || w.Elects) && !w.Logged.IsZero() && w.Logged.Near(server.Logged, edgeSlack)
	})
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
	if all := Watched(writers); !all.IsZero() && !covers(all, wholeOf(writers)) && mayBeQuiet(writers) {
		spots = append(spots, beyond(all))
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
