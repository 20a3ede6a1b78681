package health

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Two healthy days differ a little in everything. So a figure must have doubled, by more than chance explains, and by enough to matter.

// Compare sets Worse, and says what the baseline cannot be compared in.
func (h *Health) Compare(before *Health) {
	h.Worse = []string{}
	h.compareLeases(before)
	h.compareEtcd(before)
	h.compareWebhooks(before)
	if h.OnlySlow == before.OnlySlow {
		h.compareLengths(before)
		h.compareClients(before)
	}
	for what, isUnlike := range map[string]bool{
		"leases": len(before.Leases) == 0 && len(h.Leases) > 0, "etcd": len(before.Etcd) == 0 && len(h.Etcd) > 0, "requests": h.OnlySlow != before.OnlySlow,
	} {
		if isUnlike {
			h.BlindSpots = append(h.BlindSpots, "The baseline has other logs, so "+what+" could not be compared.")
		}
	}
	slices.Sort(h.BlindSpots)
}

func (h *Health) worsef(format string, args ...any) {
	h.Worse = append(h.Worse, fmt.Sprintf(format, args...))
}

func byName[T any](items []T, name func(T) string) map[string]T {
	named := map[string]T{}
	for _, item := range items {
		named[name(item)] = item
	}
	return named
}

// hasRisen takes two counts, and how many times as long the second was taken over.
func hasRisen(before, now int, times float64) bool {
	const least, deviations = 5, 3
	expected := (float64(before) + 0.5) * times // none in a short baseline does not show that there are never any
	return now >= least && float64(now) > 2*expected+deviations*math.Sqrt(expected)
}

func perHour(count int, over time.Duration) string {
	return fmt.Sprintf("%.0f an hour", float64(count)/over.Hours())
}

func (h *Health) compareLeases(before *Health) {
	const leastLoss = 0.2
	earlier := byName(before.Leases, Lease.FullName)
	var nodes []string
	for _, l := range h.Leases {
		was, isKnown := earlier[l.FullName()]
		switch {
		case !isKnown || was.Headroom-l.Headroom < leastLoss || l.LongestGap-was.LongestGap < 0.5:
		case l.isOfNode():
			nodes = append(nodes, l.Name)
		default:
			h.worsef("%s had a gap of %.1f s, from %.1f s at most. Its headroom fell from %.0f%% to %.0f%%.", l.FullName(), l.LongestGap, was.LongestGap, 100*was.Headroom, 100*l.Headroom)
		}
	}
	if len(nodes) > 0 {
		h.worsef("The leases of %s had longer gaps: %s.", plaintext.Count(len(nodes), "node"), plaintext.Some(nodes, 3))
	}
}

func (h *Health) compareEtcd(before *Health) {
	earlier, times := byName(before.Etcd, func(m Member) string { return m.Name }), h.length().Seconds()/before.length().Seconds()
	for _, m := range h.Etcd {
		was := earlier[m.Name]
		if len(earlier) > 0 && hasRisen(was.SlowSyncs, m.SlowSyncs, times) {
			h.worsef("etcd on %s had %s slow syncs, from %s.", m.Name, perHour(m.SlowSyncs, h.length()), perHour(was.SlowSyncs, before.length()))
		}
		if len(earlier) > 0 && hasRisen(was.SlowApplies, m.SlowApplies, times) {
			h.worsef("etcd on %s had %s slow requests, from %s.", m.Name, perHour(m.SlowApplies, h.length()), perHour(was.SlowApplies, before.length()))
		}
	}
}

func (h *Health) compareWebhooks(before *Health) {
	earlier, times := byName(before.Webhooks, func(w Webhook) string { return w.Name }), h.length().Seconds()/before.length().Seconds()
	for _, w := range h.Webhooks {
		was, now := earlier[w.Name].SlowCalls+earlier[w.Name].Failures, w.SlowCalls+w.Failures
		if hasRisen(was, now, times) {
			h.worsef("The webhook %s had %s slow or failed calls, from %s.", w.Name, perHour(now, h.length()), perHour(was, before.length()))
		}
	}
}

func (h *Health) compareLengths(before *Health) {
	const enough, leastRise = 30, 20 * time.Millisecond
	for _, kind := range slices.Sorted(maps.Keys(h.kinds)) {
		now, was := h.kinds[kind], before.kinds[kind]
		if was == nil || min(now.total, was.total) < enough {
			continue
		}
		for _, part := range []struct {
			share float64
			name  string
		}{{0.5, "Half"}, {0.9, "A tenth"}} {
			if length, earlier := now.quantile(part.share), was.quantile(part.share); length >= 2*earlier && length-earlier >= leastRise {
				h.worsef("%s of the requests to %s took over %s, from %s.", part.name, kind, roughly(length), roughly(earlier))
				break
			}
		}
	}
}

func roughly(d time.Duration) string {
	return fmt.Sprintf("%.0f ms", max(d.Seconds()*1000, 1))
}

// usualRate leaves out a job's one burst, which another day has at another hour.
func (c Client) usualRate() float64 {
	if c.Requests == 0 {
		return 0
	}
	upperQuartile := slices.Sorted(slices.Values(c.Plot))[len(c.Plot)*3/4]
	return c.Rate * float64(upperQuartile*len(c.Plot)) / float64(c.Requests)
}

func (h *Health) compareClients(before *Health) {
	const leastRise = 1 // requests a second
	earlier := byName(before.Clients, func(c Client) string { return c.Name })
	times := max(h.served.Duration().Seconds(), 1) / max(before.served.Duration().Seconds(), 1)
	for _, c := range h.Clients {
		was := earlier[c.Name]
		switch {
		case hasRisen(was.Requests, c.Requests, times) && c.Rate-was.Rate >= leastRise && c.usualRate() > 2*was.usualRate():
			h.worsef("%s sent %.1f requests a second, from %.1f.", c.Name, c.Rate, was.Rate)
		case hasRisen(was.Failed+was.Slow, c.Failed+c.Slow, times) && (c.Failed+c.Slow)*100 >= c.Requests:
			h.worsef("%s had %d slow and %d failed requests, from %d and %d.", c.Name, c.Slow, c.Failed, was.Slow, was.Failed)
		}
	}
}
