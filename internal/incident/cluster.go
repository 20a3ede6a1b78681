package incident

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

const (
	// shortestHole is the least silence in an audit log that can be an outage. Probes and standbys alone ask more often.
	shortestHole = 5 * time.Second
	// servingGap is the longest pause between quick answers in which a server still counts as serving.
	servingGap = 3 * time.Second
	// maxMembers bounds the etcd members whose nodes are remembered.
	maxMembers = 256
)

// cluster holds the evidence of the writers that can share an incident.
type cluster struct {
	set Deadlines

	requests []*Request
	// byTrace is nil while all requests are audit events, since none of those is a second sight of another.
	byTrace map[[16]byte][]*Request
	signs   signList
	traffic map[*Writer]*traffic
	leases  map[apipath.Target]*history
	// stretches counts those in traffic and leases.
	stretches int
	// touched are the stretches that pulses have changed since ownEdges.
	touched []*stretch
	// members names etcd's members by their ids.
	members map[string]string
	minor   int

	// incidents are what the evidence showed when it last changed.
	incidents []*Incident
	changed   bool
	// unjudged are the gaps that it showed, and that have no verdict.
	unjudged []*Gap
	// restsUntil is when Settle next looks at it.
	restsUntil time.Time
	// judgedUntil is the latest end of what settlePast has judged.
	judgedUntil time.Time
	// pastFaults are the times of the latest faults that were reported, and whose facts are gone.
	pastFaults []Period
	// pastCalls has one sign for all the calls of each of the latest webhook incidents that were reported.
	pastCalls signList
}

// traffic says when a server had any request, and when it served one well.
type traffic struct {
	active, serving timeline
}

// history says when each client of a lease renewed it, and when it asked without renewing.
type history struct {
	renewed, asked map[Client]*timeline
}

func newCluster(set Deadlines) *cluster {
	return &cluster{
		set: set, traffic: map[*Writer]*traffic{},
		leases: map[apipath.Target]*history{}, members: map[string]string{},
	}
}

func (c *cluster) held() int {
	return len(c.requests) + len(c.signs) + c.stretches
}

func (c *cluster) addRequest(r *Request) {
	if c.byTrace == nil && r.Seen&AsAuditEvent == 0 {
		c.byTrace = map[[16]byte][]*Request{}
		for _, event := range c.requests {
			c.index(event)
		}
	}
	if c.byTrace == nil || r.TraceID == [16]byte{} {
		c.requests = append(c.requests, r)
		return
	}
	known := c.byTrace[r.TraceID]
	at := slices.IndexFunc(known, r.isSameAs)
	if at < 0 {
		c.requests = append(c.requests, r)
		c.index(r)
		return
	}
	// A root's times can reach parts that lay too far from each other to be joined.
	whole := known[at]
	whole.absorb(r)
	for _, other := range known {
		if other != whole && whole.isSameAs(other) {
			whole.absorb(other)
		}
	}
}

func (c *cluster) index(r *Request) {
	known := c.byTrace[r.TraceID]
	c.byTrace[r.TraceID] = append(known[max(len(known)+1-maxMergeSearch, 0):], r)
}

func (c *cluster) addSign(s *Sign) {
	if s.Member != "" && len(c.members) < maxMembers {
		c.members[s.Member] = s.Writer.Label()
	}
	if s.Kind != APIUnavailable { // a standing problem, and no part of any incident
		c.signs = append(c.signs, s)
	}
}

func (c *cluster) addPulse(p *Pulse) {
	t := entry(c.traffic, p.Writer)
	c.extend(&t.active, p, p.Start, shortestHole)
	c.extend(&t.active, p, p.End, shortestHole)
	if p.Served {
		c.extend(&t.serving, p, p.End, servingGap)
	}
	if p.Lease.Name == "" || p.Lease.LeasePurpose() == apipath.APIServerIdentity {
		return
	}
	h := c.leases[p.Lease]
	if h == nil {
		h = &history{renewed: map[Client]*timeline{}, asked: map[Client]*timeline{}}
		c.leases[apipath.Lease(strings.Clone(p.Lease.Namespace), strings.Clone(p.Lease.Name))] = h
	}
	gap := c.set.of(p.Lease, sentTimeout{length: p.Timeout, share: p.Share}, 0).shortest().safeGap()
	if p.Renews {
		renewing := c.extend(timelineOf(h.renewed, p.Client), p, p.End, gap)
		renewing.latest.add(p.End.UnixNano())
	} else {
		c.extend(timelineOf(h.asked, p.Client), p, p.Start, gap)
	}
}

func timelineOf(byClient map[Client]*timeline, client Client) *timeline {
	if t := byClient[client]; t != nil {
		return t
	}
	return entry(byClient, client.Clone())
}

func (c *cluster) extend(t *timeline, p *Pulse, at time.Time, gap time.Duration) *stretch {
	before := len(*t)
	s := t.add(&p.Fact, at, gap)
	if at.Equal(s.End) {
		s.timeout, s.share = p.Timeout, p.Share
	}
	c.touched = append(c.touched, s)
	c.stretches += len(*t) - before
	return s
}

// ownEdges copies the lines of the few pulses that begin or end a stretch.
func (c *cluster) ownEdges() {
	for _, s := range c.touched {
		s.first.ownText()
		s.ownText()
	}
	clear(c.touched)
	c.touched = c.touched[:0]
}

// trimStretches lets go of the stretches that are over, and of the leases that have none left.
func (c *cluster) trimStretches(isOver func(*Fact) bool) {
	isEmptied := func(_ Client, t *timeline) bool {
		c.stretches -= t.trim(isOver)
		return len(*t) == 0
	}
	maps.DeleteFunc(c.traffic, func(_ *Writer, t *traffic) bool {
		c.stretches -= t.active.trim(isOver) + t.serving.trim(isOver)
		return len(t.active)+len(t.serving) == 0
	})
	maps.DeleteFunc(c.leases, func(_ apipath.Target, h *history) bool {
		maps.DeleteFunc(h.renewed, isEmptied)
		maps.DeleteFunc(h.asked, isEmptied)
		return len(h.renewed)+len(h.asked) == 0
	})
}

// wasServing reports whether the server gave quick answers all through p.
func (c *cluster) wasServing(server *Writer, p Period) bool {
	t := c.traffic[server]
	return t != nil && len(t.serving.in(p)) > 0 && t.serving.longestGap(p) <= max(servingGap, p.Duration()/2)
}

// servedFor reports whether a server gave quick answers for so long on end in p. A log of slow requests alone never shows that.
func (c *cluster) servedFor(length time.Duration, p Period) bool {
	for _, t := range c.traffic {
		if slices.ContainsFunc(t.serving.in(p), func(s *stretch) bool { return s.overlap(p) >= length }) {
			return true
		}
	}
	return false
}

// entry returns the value for key, which it makes if there is none.
func entry[K comparable, V any](m map[K]*V, key K) *V {
	value := m[key]
	if value == nil {
		value = new(V)
		m[key] = value
	}
	return value
}

// requestsIn returns the requests that began in p. They must be sorted by start.
func (c *cluster) requestsIn(p Period) []*Request {
	return startedIn(c.requests, p)
}

func startedIn(requests []*Request, p Period) []*Request {
	after := func(t time.Time) int {
		i, _ := slices.BinarySearchFunc(requests, t, func(r *Request, t time.Time) int { return r.Start.Compare(t) })
		return i
	}
	return requests[after(p.Start):after(p.End.Add(1))]
}
