package lease

import (
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// A lease keeps its latest maxWords, and a cluster its latest maxStops.
const maxWords, maxStops = 1024, 4096

// word is what an election client, or the controller manager of a node, has said. One stands for a row of failures.
type word struct {
	evidence.Period
	kind   evidence.SignKind
	writer *evidence.Writer
	line   evidence.Line
	client evidence.Client
	// ranOut says that it quotes a deadline that has passed, and bySignal that it names a signal.
	ranOut, bySignal bool
	noticed          time.Time
	isSettled        bool
}

// AddSign takes any sign.
func (b *Book) AddSign(s *evidence.Sign, now time.Time) {
	wasCanceled := s.Kind == evidence.ElectorFailed && strings.HasSuffix(s.Error, "context canceled")
	isStop := wasCanceled || s.Kind == evidence.ElectorStopping || s.Kind == evidence.WatchesEnded
	if s.Kind == evidence.ElectorFailed && !isStop {
		b.lastErrors = append(b.lastErrors[max(len(b.lastErrors)+1-maxWords, 0):], &word{Period: s.Period, writer: s.Writer, line: s.Line, noticed: now})
	}
	if !isStop && s.Lease.Name == "" || s.Kind == evidence.KnownError {
		return
	}
	w := &word{
		Period: s.Period, kind: s.Kind, writer: s.Writer, client: s.Client.At(s.Writer), noticed: now,
		ranOut: strings.HasSuffix(s.Error, "context deadline exceeded"), bySignal: s.Name == evidence.BySignal,
	}
	if isStop {
		b.stops = insert(b.stops, w, maxStops)
		return
	}
	r := b.recordOf(s.Lease)
	w.line = s.Line
	if last := r.lastWordOf(s.Writer); s.Kind == evidence.ElectorFailed && last != nil && last.kind == s.Kind && last.Near(s.Period, r.longestRetry()) {
		last.Cover(s.Period)
		last.noticed, last.line = now, s.Line
		return
	}
	r.words = insert(r.words, w, maxWords)
}

// longestRetry is how far apart two failures of one row can lie. A kubelet backs off for up to 7 s, and then waits a heartbeat.
func (r *record) longestRetry() time.Duration {
	if r.lease.LeasePurpose() == apipath.NodeHeartbeat {
		return 2 * heartbeat
	}
	return DefaultElectionDeadline
}

// lastErrorOf returns the line of the last request that failed before the holder gave up, if it logged one.
func (b *Book) lastErrorOf(gaveUp *word, deadline time.Duration) evidence.Line {
	for _, w := range slices.Backward(b.lastErrors) {
		if w.writer == gaveUp.writer && !w.End.After(gaveUp.End) && w.Near(gaveUp.Period, 2*deadline) {
			return w.line
		}
	}
	return evidence.Line{}
}

// endingOf returns Unjudged for a word that ends nothing.
func (j *judge) endingOf(w *word) Ending {
	const longBarred = 2 * time.Minute
	isNode, hasFailed := j.lease.LeasePurpose() == apipath.NodeHeartbeat, w.kind == evidence.ElectorFailed
	switch {
	case w.kind == evidence.NodeMarked:
		return Marked
	case w.kind == evidence.ElectorGaveUp && !j.wasToldToStop(w):
		return GaveUp
	case hasFailed && isNode && heartbeat+w.Duration() >= j.deadline(w.End).Length: // a kubelet never gives up
		return Refused
	case hasFailed && !isNode && w.Duration() >= longBarred && !j.isHeldDuring(w):
		return Barred
	default:
		return Unjudged
	}
}

func (j *judge) isHeldDuring(w *word) bool {
	return j.leaderAt(w.End) != nil || slices.ContainsFunc(j.tenures, func(t tenure) bool { return t.Near(w.Period, 0) })
}

func insert(words []*word, w *word, most int) []*word {
	at := sort.Search(len(words), func(i int) bool { return words[i].Start.After(w.Start) })
	words = slices.Insert(words, at, w)
	return words[max(len(words)-most, 0):]
}

func (r *record) lastWordOf(writer *evidence.Writer) *word {
	for _, w := range slices.Backward(r.words) {
		if w.writer == writer {
			return w
		}
	}
	return nil
}

// leaderAt returns the word with which the client that led at that time acquired the lease, if its log is there.
func (r *record) leaderAt(at time.Time) (leader *word) {
	for _, w := range r.words {
		switch {
		case w.Start.After(at):
			return leader
		case w.kind == evidence.ElectorAcquired:
			leader = w
		case leader != nil && w.writer == leader.writer && w.kind != evidence.ElectorFailed:
			leader = nil
		}
	}
	return leader
}

// leaderThrough is leaderAt for one whose log shows that it led all through p.
func (r *record) leaderThrough(p evidence.Period) *word {
	leader := r.leaderAt(p.Start)
	if leader == nil || leader != r.leaderAt(p.End) || leader.writer.Logged.End.Before(p.End) {
		return nil
	}
	return leader
}

func (r *record) saysItFailed(writer *evidence.Writer, p evidence.Period) bool {
	return slices.ContainsFunc(r.words, func(w *word) bool {
		return w.writer == writer && w.kind == evidence.ElectorFailed && w.Near(p, evidence.Skew)
	})
}

// addWords gives each word of a loss to the gap that it tells of, or else a gap of its own.
func (j *judge) addWords(gaps []*Gap) []*Gap {
	for _, w := range j.words {
		if w.isSettled {
			continue
		}
		ending := j.endingOf(w)
		if ending == Unjudged {
			continue
		}
		g := j.gapBehind(w, gaps)
		if g == nil {
			g = j.gapOfWord(w)
			at := sort.Search(len(gaps), func(i int) bool { return gaps[i].Start.After(g.Start) })
			gaps = slices.Insert(gaps, at, g)
		}
		if len(g.words) == 0 {
			g.Word, g.Speaker, g.LastError = w.line, w.writer, j.book.lastErrorOf(w, g.Deadline.Length)
		}
		g.Ending, g.words, g.Noticed = max(g.Ending, ending), append(g.words, w), evidence.Later(g.Noticed, w.noticed)
	}
	return gaps
}

// wasToldToStop tells a shutdown in mid-renewal, which is logged in the same words, from a loss.
func (j *judge) wasToldToStop(gaveUp *word) bool {
	return !gaveUp.ranOut && slices.ContainsFunc(j.book.stops, func(w *word) bool {
		// A real loss stops the program too, so what follows it counts only if it names a signal.
		isOwn := w.writer == gaveUp.writer && w.kind != evidence.WatchesEnded
		return isOwn && w.Near(gaveUp.Period, time.Second) && (w.bySignal || !w.End.After(gaveUp.End))
	})
}

// lastAcquired returns the latest such word before w that holds, or nil.
func (j *judge) lastAcquired(w *word, holds func(*word) bool) *word {
	for _, other := range slices.Backward(j.words) {
		if other.kind == evidence.ElectorAcquired && other.End.Before(w.End) && other.Near(w.Period, longestPause) && holds(other) {
			return other
		}
	}
	return nil
}

// gapBehind takes gaps that are sorted by start.
func (j *judge) gapBehind(w *word, gaps []*Gap) *Gap {
	for _, g := range slices.Backward(gaps) {
		if g.Start.After(w.End) || !g.isTooLong {
			continue
		}
		if w.kind != evidence.ElectorGaveUp && g.Near(w.Period, g.Deadline.Length) {
			return g
		}
		own := j.lastAcquired(w, func(other *word) bool { return other.writer == w.writer })
		ledSince := own != nil && own.End.After(g.Decisive.End.Add(-evidence.Skew))
		if w.kind == evidence.ElectorGaveUp && len(g.words) == 0 && !ledSince && g.Near(w.Period, longestPause) {
			return g
		}
		return nil
	}
	return nil
}

// gapOfWord times a loss that only w shows. A holder that was paused learns of it only after another has taken over.
func (j *judge) gapOfWord(w *word) *Gap {
	g, end := j.newGap(j.deadline(w.End)), w.End
	if last := j.lastAcquired(w, func(*word) bool { return true }); last != nil && last.writer != w.writer {
		end = last.End
	}
	g.Period = evidence.Between(end.Add(-g.Deadline.Length), end)
	if w.kind == evidence.ElectorFailed {
		g.Period = w.Period
	}
	g.Decisive, g.Server, g.Ending, g.isTooLong = g.Period, w.writer, j.endingOf(w), true
	if w.kind != evidence.NodeMarked {
		g.Holder = nameOf(w.writer)
	}
	j.findRenewals(g)
	return g
}

func nameOf(w *evidence.Writer) string {
	if !w.IsServer() && w.Node != "" {
		return w.Program + " on " + w.Node
	}
	return w.Label()
}

// isRetired reports a node that was deleted instead of coming back.
func (j *judge) isRetired(g *Gap) bool {
	if g.Deadline.purpose != apipath.NodeHeartbeat || g.before == nil && len(g.words) == 0 {
		return false
	}
	return slices.ContainsFunc(j.words, func(w *word) bool {
		cameBack := !g.RenewedAgain.Time.IsZero() && g.RenewedAgain.Time.Before(w.End)
		return w.kind == evidence.NodeDeleted && !cameBack && w.Near(g.Period, longestPause) && w.End.After(g.Start.Add(-heartbeat))
	})
}
