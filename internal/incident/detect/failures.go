package detect

import (
	"net/http"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// warmingUp is how long a watch cache may answer 429 while it fills, as each does for a new resource and after a start.
const warmingUp = 30 * time.Second

func isObstructed(r *evidence.Request) bool {
	return r.Failure != "" || r.Obstacle() != evidence.Unnamed
}

// addObstructed reports whether the request is one of a loop.
func (d *Detector) addObstructed(r *evidence.Request, now time.Time) bool {
	if !isObstructed(r) {
		return false
	}
	k := key{of: obstructed, obstacle: r.Obstacle(), writer: r.Writer, mayLoop: d.mayLoop(r)}
	switch {
	case k.obstacle == evidence.Webhook:
		k.subject, k.ofLocks = d.subject(r.Webhook, now), r.Webhook == "" && r.MayContend()
	case k.obstacle == evidence.Denial:
		k.status = r.Status
	case k.mayLoop:
		k.subject, k.status = d.subject(r.Target.Resource, now), r.Status
	}
	s := d.spells.extend(k, r.Period, failureGap, now)
	s.addRequest(r)
	if k.obstacle == evidence.Queue {
		s.addSender(r)
	}
	if k.mayLoop {
		s.habit = d.addToHabit(loopKey{k.subject, k.status}, r, now)
	}
	return s.habit.isLoop()
}

// findFailures finds requests that failed close together, and that no other detector takes.
func findFailures(s *scene) (found []*Symptom) {
	for _, obstacle := range []evidence.Obstacle{evidence.Unnamed, evidence.Impatience, evidence.ColdCache} {
		for _, parts := range evidence.Chains(s.obstructedBy(obstacle), failureGap) {
			found = append(found, failures(obstacle, parts))
		}
	}
	for _, alike := range pick.Groups(s.obstructedBy(evidence.Denial), func(part *spell) int { return part.status }) {
		for _, parts := range evidence.Chains(alike, failureGap) {
			found = append(found, denials(parts))
		}
	}
	return found
}

func failures(obstacle evidence.Obstacle, parts []*spell) *Symptom {
	f := newSymptom(Failures, parts...)
	f.Obstacle = obstacle
	f.Failing = obstacle == evidence.Unnamed || obstacle == evidence.ColdCache && f.Duration() > warmingUp
	// A few time-out lines alone do not show that their clients had to wait.
	f.Faint = !f.Failing || f.Requests.All.Count < minBurst || f.Requests.Timed == 0 && f.Requests.All.Count < FloodSize
	f.Says = []evidence.Claim{FailuresOf(&f.Requests)}
	return f
}

// FailuresOf says how many failed, and cites those that failed in the commonest way.
func FailuresOf(requests *evidence.Tally) evidence.Claim {
	const longestQuote = 160
	text, usual := requests.Failed.Usual()
	return evidence.Claimf(usual.Lines(), "%s failed, %d of them with %q.",
		plaintext.Count(requests.Failed.Count, "request"), usual.Count, plaintext.Shorten(text, longestQuote))
}

// denials takes the spells of one status. Only a request for a lease fails by being denied.
func denials(parts []*spell) *Symptom {
	d, status := newSymptom(Denials, parts...), parts[0].status
	d.Obstacle, d.Subject, d.Failing, d.Faint = evidence.Denial, http.StatusText(status), true, d.Requests.All.Count < minBurst
	d.say(d.Requests.All.Lines(), "%s for leases got %d %s.", plaintext.Count(d.Requests.All.Count, "request"), status, d.Subject)
	if d.Requests.Others == 0 {
		d.Culprits = []Culprit{{ClientCulprit, d.Requests.Client.String()}}
	}
	return d
}
