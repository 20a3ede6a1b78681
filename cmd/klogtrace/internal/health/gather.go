package health

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const (
	// maxNames bounds the leases, members, clients and kinds of request that are told apart, and maxName a name's characters.
	maxNames, maxName = 10_000, 256
	// tight is the headroom under which one request that times out would cost the lease.
	tight = 0.4
)

// Gatherer takes what the analysis reads, and what it passes over.
type Gatherer struct {
	touches   func(evidence.Period) bool
	leases    map[apipath.Target]*renewals
	deadlines map[apipath.Target]time.Duration
	members   map[string]*member
	// A server can log a request in its audit log and its request log too, so they are counted apart.
	audited, logged traffic
	isCut           bool
}

type member struct {
	syncs, applies operations
}

type operations struct {
	timeline
	count   int
	slowest time.Duration
}

type traffic struct {
	evidence.Period
	clients  map[string]*client
	kinds    map[string]*lengths
	ordinary int
}

type client struct {
	timeline
	requests, slow, failed int
	total                  time.Duration
}

// NewGatherer returns one for the time that touches is true of.
func NewGatherer(touches func(evidence.Period) bool) *Gatherer {
	newTraffic := func() traffic { return traffic{clients: map[string]*client{}, kinds: map[string]*lengths{}} }
	return &Gatherer{
		touches: touches, leases: map[apipath.Target]*renewals{}, deadlines: map[apipath.Target]time.Duration{}, members: map[string]*member{},
		audited: newTraffic(), logged: newTraffic(),
	}
}

// entry returns nil if there is no room for another.
func entry[K comparable, V any](g *Gatherer, all map[K]*V, key K) *V {
	if all[key] == nil && len(all) < maxNames {
		all[key] = new(V)
	}
	g.isCut = g.isCut || all[key] == nil
	return all[key]
}

// AddBatch takes what the analysis passes over.
func (g *Gatherer) AddBatch(b *evidence.Batch) {
	if b.Source.IsEtcd() {
		entry(g, g.members, b.Source.Label())
	}
	for _, p := range b.MildApplies {
		if m := entry(g, g.members, b.Source.Label()); m != nil && g.touches(p) {
			m.applies.add(p)
		}
	}
	for _, r := range b.Ordinary {
		t := &g.logged
		if r.IsAudited() {
			t = &g.audited
		}
		t.ordinary++
		g.count(t, r)
	}
}

// AddRequest takes one that was slow or failed, which all logs' sights of it have become.
func (g *Gatherer) AddRequest(r *evidence.Request) {
	if !r.IsInternal() {
		g.count(&g.audited, r)
		g.count(&g.logged, r)
	}
}

func (g *Gatherer) count(t *traffic, r *evidence.Request) {
	if !g.touches(r.Period) {
		return
	}
	t.Cover(evidence.Instant(r.End))
	if kind := entry(g, t.kinds, r.Verb()+" "+plaintext.Shorten(r.Resource(), maxName)); kind != nil && r.Target.Resource != "" {
		kind.add(r.Duration())
	}
	c := entry(g, t.clients, plaintext.Shorten(r.Client(), maxName))
	if c == nil {
		return
	}
	c.add(r.End)
	c.requests, c.total = c.requests+1, c.total+r.Duration()
	if r.IsSlow() {
		c.slow++
	}
	if r.Failure != "" {
		c.failed++
	}
}

// AddSign takes any.
func (g *Gatherer) AddSign(s *evidence.Sign) {
	if s.Kind != evidence.SlowSync && s.Kind != evidence.SlowApply && s.Kind != evidence.SlowSQL || !g.touches(s.Period) {
		return
	}
	switch m := entry(g, g.members, s.Writer.Label()); {
	case m == nil:
	case s.Kind == evidence.SlowSync:
		m.syncs.add(s.Period)
	default:
		m.applies.add(s.Period)
	}
}

func (o *operations) add(p evidence.Period) {
	o.timeline.add(p.End)
	o.count, o.slowest = o.count+1, max(o.slowest, p.Duration())
}

// Finish takes the time that the logs cover, and the webhooks, which the report has counted.
func (g *Gatherer) Finish(whole evidence.Period, webhooks []Webhook) *Health {
	t := &g.audited
	if g.logged.ordinary > g.audited.ordinary {
		t = &g.logged
	}
	h := &Health{
		Start: whole.Start.UTC(), End: whole.End.UTC(), Warnings: []string{}, BlindSpots: []string{}, OnlySlow: t.ordinary == 0,
		Leases: g.tightestLeases(), Etcd: []Member{}, Clients: []Client{}, Webhooks: append([]Webhook{}, webhooks...), kinds: t.kinds, served: t.Period,
	}
	if h.OnlySlow {
		h.served = whole
	}
	for name, m := range g.members {
		h.Etcd = append(h.Etcd, Member{
			name, m.syncs.count, seconds(m.syncs.slowest), m.syncs.plot(whole), m.applies.count, seconds(m.applies.slowest), m.applies.plot(whole),
		})
	}
	slices.SortFunc(h.Etcd, func(a, b Member) int {
		return cmp.Or(b.SlowSyncs-a.SlowSyncs, b.SlowApplies-a.SlowApplies, cmp.Compare(a.Name, b.Name))
	})
	for name, c := range t.clients {
		rate := math.Round(float64(c.requests)/max(h.served.Duration().Seconds(), 1)*1000) / 1000
		h.Clients = append(h.Clients, Client{name, c.requests, rate, seconds(c.total), c.slow, c.failed, c.plot(whole)})
	}
	slices.SortFunc(h.Clients, func(a, b Client) int { return cmp.Or(b.Requests-a.Requests, cmp.Compare(a.Name, b.Name)) })
	slices.SortStableFunc(h.Webhooks, func(a, b Webhook) int { return cmp.Compare(b.Slowest, a.Slowest) })
	h.warn()
	h.noteUnseen(g.isCut)
	return h
}

func (h *Health) warn() {
	const manyApplies = 10
	var names []string
	for _, l := range h.Leases {
		if l.Headroom < tight {
			names = append(names, l.FullName())
		}
	}
	if len(names) > 0 {
		h.warnf("%s used over %.0f%% of its deadline in one gap: %s.", plaintext.Count(len(names), "lease"), 100*(1-tight), plaintext.Some(names, 3))
	}
	for _, m := range h.Etcd {
		if m.SlowSyncs > 0 {
			h.warnf("etcd on %s had %s of over 1 s, the longest %.1f s. Its disk is too slow.", m.Name, plaintext.Count(m.SlowSyncs, "sync"), m.SlowestSync)
		} else if m.SlowApplies >= manyApplies && m.SlowestApply >= 1 {
			h.warnf("etcd on %s was slow for %d requests, the longest %.1f s.", m.Name, m.SlowApplies, m.SlowestApply)
		}
	}
	for _, w := range h.Webhooks {
		if w.Failures+w.SlowCalls > 0 {
			h.warnf("The webhook %s had %s, and %s.", w.Name, plaintext.Count(w.SlowCalls, "slow call"), plaintext.Count(w.Failures, "failure"))
		}
	}
}

func (h *Health) warnf(format string, args ...any) {
	h.Warnings = append(h.Warnings, fmt.Sprintf(format, args...))
}

func (h *Health) noteUnseen(isCut bool) {
	for _, spot := range []struct {
		holds bool
		says  string
	}{
		{len(h.Leases) == 0, "No log shows a lease's renewals, so their headroom is not known. The audit log has them."},
		{len(h.Etcd) == 0, "No log of etcd, so a slow disk would not show."},
		{h.OnlySlow, "No log has the ordinary requests, so the clients' figures are of slow and failed ones alone."},
		{isCut, fmt.Sprintf("There are over %d leases, clients or kinds of request, and the later ones are not counted.", maxNames)},
	} {
		if spot.holds {
			h.BlindSpots = append(h.BlindSpots, spot.says)
		}
	}
}
