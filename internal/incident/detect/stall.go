package detect

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// maxLinks bounds the requests of a stall that keep their ids.
const maxLinks = 128

// Stall is a stretch in which one server kept several clients waiting together.
type Stall struct {
	evidence.Period
	Server           *evidence.Writer
	Requests, Failed int
	// Estimated says that it is known from time-out lines alone.
	Estimated bool
	// Spans counts the requests that have one.
	Spans int

	clients, namespaces map[string]int
	failed, answered    []evidence.Link
	late                []evidence.Period
}

// Clients returns the names of the programs that waited, in order.
func (s *Stall) Clients() []string {
	return pick.Sorted(s.clients)
}

// Namespaces returns those that the requests were about, in order.
func (s *Stall) Namespaces() []string {
	return pick.Sorted(s.namespaces)
}

// Links returns some of the requests' spans, failures first.
func (s *Stall) Links() []evidence.Link {
	links := append(append([]evidence.Link{}, s.failed...), s.answered...)
	return links[:min(len(links), maxLinks)]
}

// addToCrowd keeps those that waited for a webhook in stalls of their own.
func (d *Detector) addToCrowd(r *evidence.Request, retryGap time.Duration, now time.Time) {
	// A large answer or a slow reader holds up no one else.
	if r.Phase() == attr.PhaseResponse || r.DeletesMany() || !r.MayHaveWaited() {
		return
	}
	k := key{of: crowded, writer: r.Writer}
	if r.Phase() == attr.PhaseAdmission {
		k.obstacle, k.subject = evidence.Webhook, d.subject(r.Webhook, now)
	}
	if d.crowds[k] == nil {
		d.crowds[k] = &crowd{waits: map[evidence.Caller]*wait{}}
	}
	c := d.crowds[k]
	c.trim(r)
	stalled := c.add(r, retryGap, now)
	if len(stalled) == 0 {
		c.pending = append(c.pending, r)
	}
	for i, p := range stalled {
		s := d.spells.extend(k, p, lull, now)
		for _, earlier := range c.takePending(p) {
			s.addToStall(earlier)
		}
		// A request that spans several counts in the last, which is the one that let it go.
		if i == len(stalled)-1 {
			s.addToStall(r)
		}
	}
}

func (s *spell) addToStall(r *evidence.Request) {
	if s.stall == nil {
		s.stall = &Stall{Server: s.writer}
	}
	s.addRequest(r)
	stall := s.stall
	countName(&stall.clients, r.Client())
	countName(&stall.namespaces, r.Target.Namespace)
	// One that was answered long after the others was slow for a reason of its own as well, unless the stall proves to go on.
	if r.Failure != "" {
		stall.Cover(r.Period)
	} else if len(stall.late) < maxPending {
		stall.late = append(stall.late, r.Period)
	}
	isLate := func(p evidence.Period) bool { return p.End.Sub(s.End) > evidence.Release }
	for len(stall.late) > 0 && !isLate(stall.late[0]) {
		stall.Cover(stall.late[0])
		stall.late = stall.late[1:]
	}
	if r.SpanID == [8]byte{} {
		return
	}
	stall.Spans++
	links := &stall.answered
	if r.Failure != "" {
		links = &stall.failed
	}
	if len(*links) < maxLinks {
		*links = append(*links, evidence.Link{TraceID: r.TraceID, SpanID: r.SpanID})
	}
}

// join takes in a stall that proves to be the same.
func (s *Stall) join(other *Stall) {
	s.Cover(other.Period)
	for name := range other.clients {
		countName(&s.clients, name)
	}
	for name := range other.namespaces {
		countName(&s.namespaces, name)
	}
	s.Spans, s.failed, s.answered = s.Spans+other.Spans, append(s.failed, other.failed...), append(s.answered, other.answered...)
}

func findStalls(s *scene) (found []*Symptom) {
	filled := pick.Where(s.madeOf(crowded), func(part *spell) bool { return part.stall != nil })
	for _, alike := range pick.Groups(filled, func(part *spell) key { return part.key }) {
		var lastEnd time.Time
		for _, parts := range evidence.Chains(alike, lull) {
			symptom := stalled(parts, lastEnd)
			found, lastEnd = append(found, symptom), symptom.End
		}
	}
	return found
}

// stalled lets the stall begin with its first request, unless that began in the stall before.
func stalled(parts []*spell, lastEnd time.Time) *Symptom {
	s, stall := newSymptom(Stalled, parts...), *parts[0].stall
	if len(parts) > 1 {
		stall = Stall{Server: stall.Server}
		for _, part := range parts {
			stall.join(part.stall)
		}
	}
	stall.Cover(s.Period)
	if !stall.Start.After(lastEnd) {
		stall.Start = s.Start
	}
	stall.Requests, stall.Failed, stall.Estimated = s.Requests.All.Count, s.Requests.Failed.Count, s.Requests.Timed == 0
	s.Period, s.Stall, s.Server, s.Failing = stall.Period, &stall, stall.Server, stall.Failed > 0
	s.Obstacle, s.Subject = parts[0].obstacle, parts[0].subject
	s.say(s.Requests.All.Lines(), "The server on %s stalled for %s, and kept %s waiting.",
		s.Server.Label(), s.Length(), plaintext.Count(stall.Requests, "request"))
	return s
}

// Length is the symptom's, as a claim gives it.
func (s *Symptom) Length() string {
	if s.Stall != nil && s.Stall.Estimated {
		return "about " + evidence.Seconds(s.Duration())
	}
	return evidence.Seconds(s.Duration())
}
