package incident

import (
	"slices"
	"sort"
	"strings"
	"time"
)

// longestPause is how long after a takeover a paused holder can still be the one that reports the loss.
const longestPause = 5 * time.Minute

// BySignal is the name of an ElectorStopping sign whose line is never written after a loss.
const BySignal = "signal"

// addTestimony adds what election clients and the controller manager said to the losses that gaps show.
func (c *cluster) addTestimony(losses []*loss, rules *leaseRules) []*loss {
	acquisitions, deletions := c.signs.of(ElectorAcquired), c.signs.of(NodeDeleted)
	byLease := map[string][]*loss{}
	for _, l := range losses {
		byLease[l.FullName()] = append(byLease[l.FullName()], l)
	}
	for _, s := range c.signs.of(ElectorGaveUp, NodeMarked) {
		if s.Kind == ElectorGaveUp && c.wasToldToStop(s) {
			continue
		}
		told := &loss{Lease: newLease(s.Lease, rules.deadline(s.Lease, s.End))}
		others := filter(acquisitions.within(s.Period, longestPause), func(a *Sign) bool { return a.Lease == s.Lease && a.End.Before(s.End) })
		l := gapBehind(s, byLease[told.FullName()], signList(others).from(s.Writer))
		if l == nil {
			l = told
			l.place(s, others)
			losses = append(losses, l)
			byLease[l.FullName()] = insertByStart(byLease[l.FullName()], l)
		}
		l.proven, l.signs, l.noticed = true, append(l.signs, s), later(l.noticed, s.arrived)
		l.Lines = append([]Line{s.Line}, l.Lines...)
		l.Confessed = true
		if s.Kind == ElectorGaveUp {
			l.Verdict = Lost
		}
	}
	return slices.DeleteFunc(losses, func(l *loss) bool {
		removed := slices.ContainsFunc(deletions.within(l.Period, longestPause), l.isEndedBy)
		return removed || l.before != nil && l.before.settled
	})
}

func insertByStart(losses []*loss, l *loss) []*loss {
	at := sort.Search(len(losses), func(i int) bool { return losses[i].Start.After(l.Start) })
	return slices.Insert(losses, at, l)
}

// wasToldToStop tells a shutdown in mid-renewal, which is logged in the same words, from a loss.
func (c *cluster) wasToldToStop(gaveUp *Sign) bool {
	if strings.HasSuffix(gaveUp.Error, "context deadline exceeded") {
		return false
	}
	return slices.ContainsFunc(c.signs.within(gaveUp.Period, time.Second).from(gaveUp.Writer), func(s *Sign) bool {
		// A real loss stops the program too, so what follows it counts only if it names a signal.
		if s.End.After(gaveUp.End) {
			return s.Kind == ElectorStopping && s.Name == BySignal
		}
		return s.Kind == ElectorStopping || strings.HasSuffix(s.Error, "context canceled")
	})
}

// gapBehind finds the loss that s tells of, among those of its lease, sorted by start. acquired are the times at which its writer took the lease before.
func gapBehind(s *Sign, losses []*loss, acquired signList) *loss {
	for _, l := range slices.Backward(losses) {
		if l.Start.After(s.End) {
			continue
		}
		if s.Kind == NodeMarked && !l.near(s.Period, l.Deadline.Length) {
			return nil
		}
		ledSince := len(acquired) > 0 && acquired[len(acquired)-1].End.After(l.decisive.End.Add(-skew))
		if s.Kind == ElectorGaveUp && (l.Confessed || ledSince || !l.near(s.Period, longestPause)) {
			return nil
		}
		return l
	}
	return nil
}

// place times a loss that only s shows. A holder that was paused learns of it only after another has taken over.
func (l *loss) place(s *Sign, acquisitions signList) {
	end := s.End
	if n := len(acquisitions); n > 0 && acquisitions[n-1].Writer != s.Writer {
		end = acquisitions[n-1].End
	}
	l.Period = Period{end.Add(-l.Deadline.Length), end}
	l.decisive, l.Verdict, l.Server = l.Period, LikelyLost, s.Writer
	if s.Kind == ElectorGaveUp {
		l.Holder = s.Writer.Label()
		if !s.Writer.IsServer() && s.Writer.Node != "" {
			l.Holder = s.Writer.Program + " on " + s.Writer.Node
		}
	}
}

// isEndedBy reports whether the node was deleted instead of coming back, which is how one is retired.
func (l *loss) isEndedBy(deletion *Sign) bool {
	cameBack := l.End.After(l.decisive.End) && l.End.Before(deletion.End)
	return deletion.Lease.Name == l.Name && deletion.Lease.Namespace == l.Namespace && !cameBack && deletion.End.After(l.Start.Add(-heartbeat))
}
