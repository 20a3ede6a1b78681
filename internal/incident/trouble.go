package incident

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// A trouble is an Incident that has one symptom, and is not yet joined to the others.

const (
	// A burst is at least minBurst failed requests or error lines, each close to the one before.
	minBurst           = 5
	failureGap         = 5 * time.Second
	errorGap           = 10 * time.Second
	floodSize, floodAt = 20, 5 // a flood is that many slow LISTs from one sender, with that many open on average
)

// serverTroubles finds what each server shows by itself: stalls, floods and outages.
func (c *cluster) serverTroubles(rules *leaseRules) (troubles []*Incident) {
	requestsOf, signsOf := map[*Writer][]*Request{}, map[*Writer]signList{}
	writers := map[string]*Writer{}
	for w, run := range runs(c.requests, func(r *Request) *Writer { return r.Writer }) {
		requestsOf[w], writers[w.ID] = append(requestsOf[w], run...), w
	}
	for _, s := range c.signs {
		signsOf[s.Writer], writers[s.Writer.ID] = append(signsOf[s.Writer], s), s.Writer
	}
	for w := range c.traffic {
		writers[w.ID] = w
	}

	for server, requests := range requestsOf {
		estimateStarts(requests, rules)
		slices.SortFunc(requests, byStart)
		mergeWithoutIDs(requests)
		explainByNearbyLines(requests, signsOf[server])
	}
	c.markLoops()

	for _, id := range slices.Sorted(maps.Keys(writers)) {
		server := writers[id]
		requests := requestsOf[server]
		for _, o := range c.findOutages(server, requests, signsOf[server]) {
			t := o.trouble()
			for _, denied := range o.deniedAtStart(requests, signsOf[server]) {
				t.Cover(denied.Period)
			}
			troubles = append(troubles, t)
		}
		requests = counted(requests)
		for _, s := range findStalls(requests, rules) {
			reviseInStall(s, rules)
			troubles = append(troubles, &Incident{Period: s.Period, Requests: slices.Clone(s.Requests), Stalls: []*Stall{s}, family: familyOf(s.Requests[0])})
		}
		troubles = append(troubles, floods(requests)...)
	}
	return troubles
}

func familyOf(r *Request) family {
	switch {
	case r.WebhookDown:
		return family{webhook: r.Webhook}
	case r.inLoop:
		return loopOf(r)
	default:
		return family{webhook: r.heldBy()}
	}
}

func familyOfSign(s *Sign) family {
	return family{webhook: s.Name}
}

func (o *outage) trouble() *Incident {
	t := &Incident{Period: o.Period, outages: []*outage{o}, Requests: counted(o.abandoned)}
	if o.started != nil {
		t.signs = []*Sign{o.started}
	}
	return t
}

// floods takes one server's requests. A flood's trouble has all those that were slow or failed beside it.
func floods(requests []*Request) (troubles []*Incident) {
	lists := filter(requests, func(r *Request) bool { return r.isList() && r.IsSlow() })
	for _, own := range groupBy(lists, (*Request).sender) {
		for _, t := range requestBursts(own, skew, floodSize) {
			if open, whole := openTime(t.Requests); keptComing(t.Requests) && open >= floodAt*whole {
				troubles = append(troubles, t)
			}
		}
	}
	if len(troubles) == 0 {
		return nil
	}
	sorted := slices.Clone(requests)
	slices.SortFunc(sorted, byStart)
	longest := slices.MaxFunc(requests, func(a, b *Request) int { return cmp.Compare(a.Duration(), b.Duration()) }).Duration()
	for _, t := range troubles {
		t.Requests = filter(startedIn(sorted, Period{t.Start.Add(-longest), t.End}), func(r *Request) bool { return r.near(t.Period, 0) })
	}
	return troubles
}

// openTime returns the sum of the requests' lengths, and the time that they span.
func openTime(requests []*Request) (open, whole time.Duration) {
	var span Period
	for _, r := range requests {
		span.Cover(r.Period)
		open += r.Duration()
	}
	return open, span.Duration()
}

// keptComing tells a flood from requests that one stall held up. Those are open together too, but none of them follows another.
func keptComing(requests []*Request) bool {
	open, whole := openTime(requests)
	return len(requests) >= floodSize && whole > 2*open/time.Duration(len(requests))
}

// leaseTroubles leaves out one quick failure, which a client that is being stopped causes too.
func leaseTroubles(leases []*Lease) (troubles []*Incident) {
	for _, l := range leases {
		first := l.Requests[0]
		suffered := first.IsSlow() || len(filter(l.Requests, (*Request).wasRefused)) > 1
		if l.IsLost() || l.Verdict == AtRisk && suffered {
			troubles = append(troubles, &Incident{Period: l.Period, Requests: slices.Clone(l.Requests), family: familyOf(first)})
		}
	}
	return troubles
}

func failureBursts(requests []*Request) []*Incident {
	return requestBursts(filter(requests, (*Request).wasRefused), failureGap, minBurst)
}

func requestBursts(requests []*Request, gap time.Duration, least int) (troubles []*Incident) {
	for _, b := range findBursts(requests, familyOf, gap, least) {
		troubles = append(troubles, &Incident{Period: b.Period, Requests: b.facts, family: familyOf(b.facts[0])})
	}
	return troubles
}

func signTroubles(signs signList) (troubles []*Incident) {
	bursts := func(least int, kinds ...SignKind) {
		for _, b := range findBursts(signs.of(kinds...), familyOfSign, errorGap, least) {
			troubles = append(troubles, &Incident{Period: b.Period, signs: b.facts, family: familyOfSign(b.facts[0])})
		}
	}
	bursts(1, SlowSync, SlowSQL, EtcdNoSpace)
	bursts(minBurst, etcdErrors...)
	bursts(minBurst, SlowApply)
	bursts(minBurst, WebhookFailed)
	bursts(minBurst, WebhookAudited)
	return troubles
}
