package incident

import (
	"cmp"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// hungCalls are the webhook calls of the incident's time that got no answer.
// Those of a webhook that hangs all day count only where there are no others, and never for a lease, which it leaves alone.
func (s *scene) hungCalls() signList {
	hung := filter(s.signs, func(sign *Sign) bool { return sign.Hung && (s.family.webhook == "" || sign.Name == s.family.webhook) })
	if s.family.webhook != "" || len(hung) == 0 {
		return hung
	}
	fresh := filter(hung, func(sign *Sign) bool { return !sign.isUsual })
	if len(fresh) > 0 || s.touchesLease() {
		return fresh
	}
	return hung
}

func (s *scene) couldBeAdmission() bool {
	return s.hitOnlyWrites() && len(s.outages)+len(s.signs.of(etcdOwnWord...)) == 0
}

// Admission runs for writes alone (the Kubernetes docs on admission control), so a fault that holds up reads too is no webhook's.
func fitsWebhook(s *scene) *Diagnosis {
	waited := s.inPhase(attr.PhaseAdmission)
	name := s.family.webhook
	if name == "" {
		if len(s.Requests) == 0 || !s.couldBeAdmission() {
			return nil
		}
		usual := mostCommon(s.hungCalls(), func(s *Sign) string { return s.Name })
		if len(usual) > 0 {
			name = usual[0].Name
		} else if len(waited)*2 <= len(s.Requests) {
			return nil
		}
	}

	d := &Diagnosis{Advice: []string{
		"Check the pods and endpoints behind " + cmp.Or(name, "the webhook that apiserver_admission_webhook_admission_duration_seconds shows to be slow") +
			". kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations -o yaml names its service.",
		"Keep leases and kube-system out of its rules, and lower its timeoutSeconds. With failurePolicy: Ignore, each write still waits that long.",
	}}
	if name != "" {
		d.Culprits = []Culprit{{WebhookCulprit, name}}
	}
	if len(waited) > 0 {
		d.Evidence = append(d.Evidence, claim(linesOf(waited), "%d of %d requests spent most of their time in admission webhooks.", len(waited), len(s.Requests)))
	}
	// Up to three lines tell of one call, so only one kind is counted.
	for _, kind := range []SignKind{WebhookFailed, WebhookAudited, WebhookBlamed} {
		failed := filter(s.signs.of(kind), func(s *Sign) bool { return s.Name == name })
		if usual := mostCommon(failed, func(s *Sign) string { return s.Error }); len(usual) > 0 {
			d.Evidence = append(d.Evidence, claim(linesOf(failed), "%s to %s failed%s.", plaintext.Count(len(failed), "call"), name, quoting(usual[0].Error)))
			break
		}
	}
	return d
}

func quoting(err string) string {
	if err == "" {
		return ""
	}
	return `, most often with "` + err + `"`
}
