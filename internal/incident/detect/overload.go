package detect

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// FloodSize slow LISTs from one sender are a flood if they keep coming: floodOpen at a time, or floodRate a second.
// The rate catches one whose LISTs are mostly just too quick to count as slow.
const FloodSize, floodOpen, floodRate = 20, 5, 3

func (d *Detector) addList(r *evidence.Request, now time.Time) {
	switch {
	case !r.IsList():
	case len(d.spells) >= maxNames:
		d.full()
	case r.IsSlow():
		d.spells.extend(key{of: slowLists, writer: r.Writer, subject: r.Sender()}, r.Period, evidence.Skew, now).addRequest(r)
	case r.Estimated():
		k := key{of: droppedLists, writer: r.Writer, subject: r.Target.Namespace + "/" + r.Resource()}
		d.spells.extend(k, evidence.Instant(r.End), time.Second, now).addRequest(r)
	}
}

func findFloods(s *scene) (found []*Symptom) {
	for _, part := range s.madeOf(slowLists) {
		lists, length := &part.requests, part.Duration()
		// LISTs that one stall held up are open together too, but none of them follows another.
		keptComing := lists.All.Count >= FloodSize && length > 2*lists.Open/time.Duration(lists.All.Count)
		isHeavy := lists.Open >= floodOpen*length || float64(lists.All.Count) >= floodRate*length.Seconds()
		// Or they are so large that one each takes most of the server's minute.
		isAtOnce := !keptComing && lists.All.Count >= FloodSize/2 && lists.Failed.Count == 0 && lists.Open >= time.Duration(lists.All.Count)*evidence.LongestRequest/2
		if !keptComing && !isAtOnce || !isHeavy && length >= lastingLoop {
			continue
		}
		f := newSymptom(Flood, part)
		f.Server, f.Habit, f.Faint = part.writer, f.Period, !isHeavy || isAtOnce
		f.blame(part.subject)
		f.say(lists.All.Lines(), "%s sent %s that were slow, to the server on %s.", part.subject, plaintext.Count(lists.All.Count, "LIST"), part.writer.Label())
		found = append(found, f)
	}
	// Time-out lines name no sender. But only one client's requests are all alike, and dropped in the same second.
	for _, part := range s.madeOf(droppedLists) {
		if lists := part.requests.All; lists.Count >= FloodSize && part.Duration() <= time.Second {
			q := newSymptom(Queueing, part)
			q.Start, q.Faint = q.Start.Add(-time.Second), true
			q.say(lists.Lines(), "%d LISTs of one kind were cut off in the same second.", lists.Count)
			found = append(found, q)
		}
	}
	return found
}

func (s *Symptom) blame(sender string) {
	if sender != evidence.Unknown {
		s.Subject, s.Culprits = sender, []Culprit{{ClientCulprit, sender}}
	}
}

// Priority and Fairness queues what passes a priority level's share, and answers 429 past that (the Kubernetes docs on flow control).
// That is a flood too if one sender has most of it.
func findQueueing(s *scene) (found []*Symptom) {
	for _, parts := range evidence.Chains(s.obstructedBy(evidence.Queue), failureGap) {
		q, senders := newSymptom(Queueing, parts...), map[string]int{}
		all, queued := q.Requests.All, q.Requests.InQueue
		q.Obstacle, q.Habit, q.Faint, q.Failing = evidence.Queue, q.Period, all.Count < minBurst, q.Requests.Failed.Count > 0
		if _, refused := q.Requests.Failed.Usual(); all.Count > queued.Count {
			q.say(refused.Lines(), "%s got 429 Too Many Requests.", plaintext.Count(all.Count-queued.Count, "request"))
		}
		if queued.Count > 0 {
			q.say(queued.Lines(), "%s spent most of their time in the queues of Priority and Fairness.", plaintext.Count(queued.Count, "request"))
		}
		for _, part := range parts {
			for name, own := range part.senders {
				senders[name] += own.count
			}
		}
		if most := pick.Commonest(senders); !q.Faint && senders[most]*2 > all.Count && most != evidence.Unknown {
			q.Kind = Flood
			q.blame(most)
			q.say(linesBy(most, parts), "%s sent %d of those %d.", most, senders[most], all.Count)
		}
		found = append(found, q)
	}
	return found
}

// addSender keeps a line only of one who sends again and again, since thousands of kubelets may each be refused a few times.
func (s *spell) addSender(r *evidence.Request) {
	if s.senders == nil {
		s.senders = map[string]*sender{}
	}
	if len(s.senders) >= maxNames && s.senders[r.Sender()] == nil {
		return
	}
	own := pick.Entry(s.senders, r.Sender())
	if own.count++; own.count*2 > s.requests.All.Count || own.count == FloodSize {
		own.line = r.Line
	}
}

func linesBy(name string, parts []*spell) (lines []evidence.Line) {
	for _, part := range parts {
		if own := part.senders[name]; own != nil {
			lines = append(lines, own.line)
		}
	}
	return lines
}
