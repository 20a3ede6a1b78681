package incident

import (
	"fmt"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

func fitsWebhook(i *Incident, signs []*Sign) *Diagnosis {
	if i.webhook == "" {
		return nil
	}
	d := Diagnosis{Webhook: i.webhook}
	if len(i.Requests) > 0 {
		d.Evidence = append(d.Evidence, fmt.Sprintf("all %d requests spent most of their time calling it", len(i.Requests)))
	}
	failed := count(signs, func(s *Sign) bool { return s.Kind == WebhookFailed && s.Name == i.webhook })
	if failed > 0 {
		d.Evidence = append(d.Evidence, plaintext.Count(failed, "call")+" to it failed")
	}
	return &d
}
