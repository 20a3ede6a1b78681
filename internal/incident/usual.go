package incident

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// What a cluster has all day lies beside every fault by chance, even where it is too rare to be an incident. So it is marked, and proves less.

// markUsual takes requests that are sorted by start, and know their webhooks.
func (c *cluster) markUsual() {
	c.markUsualCalls()
	c.markUsualLists()
}

// markUsualCalls marks the failed calls of a webhook that has them for long, and holds up no lease.
func (c *cluster) markUsualCalls() {
	failed := append(c.signs.of(WebhookFailed, WebhookAudited, WebhookBlamed), c.pastCalls...)
	for _, b := range findBursts(failed, familyOfSign, lastingWebhook, 1) {
		isUsual := b.Duration() >= lastingWebhook && !c.mayHoldLease(b.facts[0].Name, b.Period)
		for _, s := range b.facts {
			s.isUsual = isUsual
		}
	}
}

// rememberCalls keeps the time of a webhook's incident that is reported, since its next calls may be too few to show how long it has failed.
func (c *cluster) rememberCalls(i *Incident) {
	if i.family.webhook == "" || i.touchesLease() {
		return
	}
	c.pastCalls = slices.DeleteFunc(c.pastCalls, func(s *Sign) bool { return !s.near(i.Period, reach) })
	c.pastCalls = append(c.pastCalls, &Sign{Fact: Fact{Period: i.Period}, Name: i.family.webhook})
}

// mayHoldLease takes the time from a webhook's first failed call to its last.
func (c *cluster) mayHoldLease(webhook string, failing Period) bool {
	// The last calls can have begun this long before they ran out, and the webhook be well again since.
	const longestCall = 30 * time.Second
	surelyFailing := Period{failing.Start, failing.End.Add(-longestCall)}
	return slices.ContainsFunc(c.requestsIn(Period{failing.Start.Add(-longestCall), failing.End}), func(r *Request) bool {
		lease, isLease := r.lease()
		if !isLease {
			return false
		}
		if named := familyOf(r).webhook; named != "" {
			return named == webhook
		}
		// The audit event of a write that was given up names no webhook. But a renewal shows that this one lets the lease pass.
		return r.Audited && r.mayHaveHung() && !c.wasRenewedIn(lease, surelyFailing)
	})
}

func (c *cluster) wasRenewedIn(lease apipath.Target, p Period) bool {
	h := c.leases[lease]
	if h == nil {
		return false
	}
	for _, renewed := range h.renewed {
		if len(renewed.in(p)) > 0 {
			return true
		}
	}
	return false
}

// markUsualLists marks the slow LISTs of a resource that has them for as long as a loop lasts.
func (c *cluster) markUsualLists() {
	lists := filter(c.requests, func(r *Request) bool { return r.isList() && r.IsSlow() })
	for _, b := range findBursts(lists, byResource, loopGap, 1) {
		for _, r := range b.facts {
			r.isUsual = b.Duration() >= lastingLoop
		}
	}
}

func byResource(r *Request) family {
	return family{loop: loop{resource: r.Target.Resource}}
}
