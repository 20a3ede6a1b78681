package incident

import (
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
	for _, r := range c.requests {
		requestsOf[r.Writer], writers[r.Writer.ID] = append(requestsOf[r.Writer], r), r.Writer
	}
	for _, s := range c.signs {
		signsOf[s.Writer], writers[s.Writer.ID] = append(signsOf[s.Writer], s), s.Writer
	}
	for w := range c.traffic {
		writers[w.ID] = w
	}

	for _, id := range slices.Sorted(maps.Keys(writers)) {
		server := writers[id]
		requests := requestsOf[server]
		estimateStarts(requests, rules)
		slices.SortFunc(requests, byStart)
		mergeWithoutIDs(requests)
		explainByNearbyLines(requests, signsOf[server])
		for _, o := range c.findOutages(server, requests, signsOf[server]) {
			troubles = append(troubles, o.trouble())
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
	return family{webhook: r.heldBy()}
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
		for _, t := range chain(eachRequest(own), skew) {
			if open, whole := openTime(t.Requests); keptComing(t.Requests) && open >= floodAt*whole {
				t.Requests = filter(requests, func(r *Request) bool { return r.near(t.Period, 0) })
				troubles = append(troubles, t)
			}
		}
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

func eachRequest(requests []*Request) (troubles []*Incident) {
	for _, r := range requests {
		troubles = append(troubles, &Incident{Period: r.Period, Requests: []*Request{r}, family: familyOf(r)})
	}
	return troubles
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
	bursts := chain(eachRequest(filter(requests, (*Request).wasRefused)), failureGap)
	return filter(bursts, func(t *Incident) bool { return len(t.Requests) >= minBurst })
}

func signTroubles(signs signList) (troubles []*Incident) {
	bursts := func(least int, kinds ...SignKind) {
		var each []*Incident
		for _, s := range signs.of(kinds...) {
			each = append(each, &Incident{Period: s.Period, signs: []*Sign{s}, family: family{webhook: s.Name}})
		}
		troubles = append(troubles, filter(chain(each, errorGap), func(t *Incident) bool { return len(t.signs) >= least })...)
	}
	bursts(1, SlowSync, SlowSQL, EtcdNoSpace)
	bursts(minBurst, etcdErrors...)
	bursts(minBurst, SlowApply)
	bursts(minBurst, WebhookFailed)
	bursts(minBurst, WebhookAudited)
	return troubles
}
