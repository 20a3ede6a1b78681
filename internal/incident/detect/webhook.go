package detect

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// LastingWebhook is how long a webhook must fail to be in the background, and how seldom it may be called meanwhile.
const LastingWebhook = time.Minute

// callSigns are the lines that one failed call can have.
var callSigns = []evidence.SignKind{evidence.WebhookFailed, evidence.WebhookAudited, evidence.WebhookBlamed}

// findWebhooks finds the calls to one webhook that failed or were slow. An audit event can show such a wait, and name none.
func findWebhooks(s *scene) (found []*Symptom) {
	webhookOf := func(part *spell) key { return key{subject: part.subject, ofLocks: part.ofLocks} }
	for _, own := range pick.Groups(append(s.signs(callSigns...), s.obstructedBy(evidence.Webhook)...), webhookOf) {
		for _, habit := range evidence.Chains(own, LastingWebhook) {
			// One that holds up a lease is a fault of the control plane, however long it lasts.
			touchesLease := slices.ContainsFunc(habit, func(part *spell) bool { return part.requests.Locks > 0 })
			for _, parts := range evidence.Chains(habit, errorGap) {
				w := webhook(parts)
				if !touchesLease {
					w.Habit = cmp.Or(evidence.Whole(ofKinds(habit, callSigns...)), evidence.Whole(habit))
				}
				found = append(found, w)
			}
		}
	}
	return found
}

func webhook(parts []*spell) *Symptom {
	w := newSymptom(Webhook, parts...)
	w.Obstacle, w.Subject, w.Faint = evidence.Webhook, parts[0].subject, w.Requests.Failed.Count < minBurst
	if w.Subject != "" {
		w.Culprits = []Culprit{{WebhookCulprit, w.Subject}}
	}
	for _, part := range parts {
		// Without the audit log, a webhook's own line is all that shows the request to have failed.
		w.Hung, w.Failing = w.Hung || part.hung, w.Failing || part.closed || part.requests.Failed.Count > 0
	}
	// Up to three lines tell of one call, so only one kind is counted.
	for _, kind := range callSigns {
		calls, errors := linesOf(ofKinds(parts, kind)), errorsOf(ofKinds(parts, kind))
		w.Faint = w.Faint && (calls.Count < minBurst || kind == evidence.WebhookBlamed)
		if calls.Count > 0 && len(w.Says) == 0 {
			w.say(calls.Lines(), "%s to %s failed%s.", plaintext.Count(calls.Count, "call"), w.Subject, quoting(errors))
		}
	}
	if waited := w.Requests.InWebhooks; waited.Count > 0 {
		w.say(waited.Lines(), "%s spent most of their time in admission webhooks.", plaintext.Count(waited.Count, "request"))
	}
	if len(w.Says) == 0 {
		w.Says = []evidence.Claim{FailuresOf(&w.Requests)}
	}
	return w
}

func quoting(errors evidence.Wordings) string {
	if text, _ := errors.Usual(); text != "" {
		return `, most often with "` + text + `"`
	}
	return ""
}
