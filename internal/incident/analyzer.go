package incident

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
	"time"
)

// Options configure an Analyzer. Any callback may be nil.
type Options struct {
	Deadlines Deadlines

	// Found receives each incident once.
	Found func(*Incident)
	// Slow and Failed receive each request once, at the first Settle that knows it to be so.
	Slow, Failed func(*Request)
	// Done receives each slow or failed request once nothing more can be learned of it.
	Done func(*Request)
	// Sign receives each sign as it comes.
	Sign func(*Sign)
	// Bound receives a sentence whenever a bound is reached.
	Bound func(string)
}

// Analyzer holds evidence until its incidents can be reported. It is not safe for concurrent use.
// The times passed to it say only when to stop waiting for more.
type Analyzer struct {
	options  Options
	servers  map[string]*Server
	clusters map[string]*cluster
	seen     seenSet
	held     int
}

// cluster holds the evidence of the servers that can share an incident.
type cluster struct {
	requests []*Request
	byTrace  map[[16]byte][]*Request
	signs    []*Sign

	// incidents are what the evidence showed when it last changed.
	incidents []*Incident
	changed   bool
}

// NewAnalyzer returns an Analyzer that has seen nothing.
func NewAnalyzer(options Options) *Analyzer {
	return &Analyzer{options: options, servers: map[string]*Server{}, clusters: map[string]*cluster{}, seen: seenSet{seed: maphash.MakeSeed()}}
}

// Servers returns the servers that are tracked, by name.
func (a *Analyzer) Servers() []*Server {
	return slices.SortedFunc(maps.Values(a.servers), func(x, y *Server) int {
		return cmp.Or(cmp.Compare(x.Name, y.Name), cmp.Compare(x.Key, y.Key))
	})
}

// Add takes evidence that arrived at now, and keeps its requests and signs.
func (a *Analyzer) Add(e *Evidence, now time.Time) {
	a.makeRoom(e.Source)
	s := a.servers[e.Source.Key]
	if s == nil {
		s = &Server{Source: e.Source}
		a.servers[s.Key] = s
	}
	s.covered.Cover(e.Covered)
	s.showsSlow = s.showsSlow || e.ShowsSlow
	s.minor = max(s.minor, e.Minor)
	s.reading, s.heard = cmp.Or(e.Covered.End, s.reading), now

	c := a.clusters[s.Cluster]
	if c == nil {
		c = &cluster{byTrace: map[[16]byte][]*Request{}}
		a.clusters[s.Cluster] = c
	}
	isNew := func(f *Fact) bool {
		f.Server, f.arrived = s, now
		return a.seen.add(s.Key, f.ID)
	}
	a.held -= c.held()
	for _, r := range e.Requests {
		if isNew(&r.Fact) {
			c.addRequest(r)
		}
	}
	for _, sign := range e.Signs {
		if isNew(&sign.Fact) {
			c.signs, c.changed = append(c.signs, sign), true
			call(a.options.Sign, sign)
		}
	}
	a.held += c.held()
}

func (c *cluster) addRequest(r *Request) {
	c.changed = true
	if r.TraceID == [16]byte{} {
		c.requests = append(c.requests, r)
		return
	}
	known := c.byTrace[r.TraceID]
	at := slices.IndexFunc(known, r.isSameAs)
	if at < 0 {
		c.requests = append(c.requests, r)
		c.byTrace[r.TraceID] = append(known[max(len(known)+1-maxMergeSearch, 0):], r)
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

func (c *cluster) held() int {
	return len(c.requests) + len(c.signs)
}

func call[T any](callback func(T), value T) {
	if callback != nil {
		callback(value)
	}
}
