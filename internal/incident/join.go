package incident

import (
	"cmp"
	"slices"
	"time"
)

const (
	// skew is how far two machines' clocks may differ.
	skew = 2 * time.Second
	// A burst is at least minBurst failures, each within burstGap of the one before.
	minBurst, burstGap = 5, 10 * time.Second
)

// Incident is one fault, and all that it did.
type Incident struct {
	Period
	Diagnosis
	Requests []*Request
	// Stalls are each server's view of it. OtherLeases were likely lost in it, but outside those.
	Stalls      []*Stall
	OtherLeases []*Lease

	// webhook is the one that all its requests waited for, if any.
	webhook string
	signs   []*Sign
}

// analyse finds the incidents in all that the cluster holds. It can be called again when more has come.
func (c *cluster) analyse(set Deadlines) []*Incident {
	slices.SortFunc(c.signs, func(a, b *Sign) int { return cmp.Or(a.End.Compare(b.End), cmp.Compare(a.ID, b.ID)) })
	rules := newLeaseRules(set, c.requests)
	signsOf := map[*Server][]*Sign{}
	for _, s := range c.signs {
		signsOf[s.Server] = append(signsOf[s.Server], s)
	}

	var troubles []*Incident
	for _, requests := range groupBy(c.requests, func(r *Request) string { return r.Server.Key }) {
		estimateStarts(requests, rules)
		slices.SortFunc(requests, byStart)
		mergeWithoutIDs(requests)
		blameHungWebhooks(requests, signsOf[requests[0].Server])
		for _, s := range findStalls(counted(requests), rules) {
			reviseInStall(s, rules)
			troubles = append(troubles, &Incident{Period: s.Period, Requests: slices.Clone(s.Requests), Stalls: []*Stall{s}, webhook: s.Requests[0].heldBy()})
		}
	}

	requests := counted(c.requests)
	slices.SortFunc(requests, byStart)
	leases := judgeLeases(requests, rules)
	incidents := join(slices.Concat(troubles, leaseTroubles(leases), failureBursts(requests), errorBursts(c.signs)))
	shareOut(leases, incidents)
	for _, incident := range incidents {
		incident.diagnose(signsIn(c.signs, incident.Period, release))
	}
	return incidents
}

func counted(requests []*Request) []*Request {
	return slices.DeleteFunc(slices.Clone(requests), func(r *Request) bool { return !r.counts() })
}

// leaseTroubles leaves out a single time-out line, which a client that is being stopped causes too.
func leaseTroubles(leases []*Lease) (troubles []*Incident) {
	for _, l := range leases {
		first := l.Requests[0]
		if l.Verdict == LikelyLost || l.Verdict == AtRisk && (len(l.Requests) > 1 || first.IsSlow()) {
			troubles = append(troubles, &Incident{Period: l.Period, Requests: slices.Clone(l.Requests), webhook: first.heldBy()})
		}
	}
	return troubles
}

func failureBursts(requests []*Request) (troubles []*Incident) {
	for _, r := range requests {
		if r.Failure != "" {
			troubles = append(troubles, &Incident{Period: r.Period, Requests: []*Request{r}, webhook: r.heldBy()})
		}
	}
	return slices.DeleteFunc(chain(troubles, burstGap), func(t *Incident) bool { return len(t.Requests) < minBurst })
}

func errorBursts(signs []*Sign) (troubles []*Incident) {
	for _, s := range signs {
		if s.Kind == EtcdError || s.Kind == WebhookFailed {
			troubles = append(troubles, &Incident{Period: s.Period, signs: []*Sign{s}, webhook: s.Name})
		}
	}
	return slices.DeleteFunc(chain(troubles, burstGap), func(t *Incident) bool { return len(t.signs) < minBurst })
}

// join makes one incident of the troubles that touch, unless they wait for different webhooks.
func join(troubles []*Incident) []*Incident {
	incidents := chain(troubles, skew)
	for _, incident := range incidents {
		slices.SortFunc(incident.Requests, byStart)
		incident.Requests = slices.Compact(incident.Requests)
	}
	return incidents
}

func chain(troubles []*Incident, gap time.Duration) (chained []*Incident) {
	slices.SortStableFunc(troubles, func(a, b *Incident) int { return a.Start.Compare(b.Start) })
	latest := map[string]*Incident{}
	for _, t := range troubles {
		open := latest[t.webhook]
		if open == nil || !open.near(t.Period, gap) {
			latest[t.webhook] = t
			chained = append(chained, t)
			continue
		}
		open.Cover(t.Period)
		open.Requests = append(open.Requests, t.Requests...)
		open.Stalls = append(open.Stalls, t.Stalls...)
		open.signs = append(open.signs, t.signs...)
	}
	return chained
}

// shareOut gives each lease to the first incident that has one of its requests, and in that, to one stall of each server.
func shareOut(leases []*Lease, incidents []*Incident) {
	incidentOf, stallOf := map[*Request]*Incident{}, map[*Request]*Stall{}
	for _, incident := range incidents {
		for _, r := range incident.Requests {
			incidentOf[r] = incident
		}
		for _, s := range incident.Stalls {
			for _, r := range s.Requests {
				stallOf[r] = s
			}
		}
	}
	for _, l := range leases {
		at := slices.IndexFunc(l.Requests, func(r *Request) bool { return incidentOf[r] != nil })
		if at < 0 {
			continue
		}
		incident := incidentOf[l.Requests[at]]
		shown := map[*Server]bool{}
		for _, r := range l.Requests {
			if s := stallOf[r]; s != nil && !shown[s.Server] {
				shown[s.Server] = true
				s.Leases = append(s.Leases, l)
			}
		}
		if len(shown) == 0 && l.Verdict == LikelyLost {
			incident.OtherLeases = append(incident.OtherLeases, l)
		}
	}
	for _, incident := range incidents {
		for _, s := range incident.Stalls {
			s.Leases = worstOfEach(s.Leases)
		}
	}
}
