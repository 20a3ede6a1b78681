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
	Memory    Memory

	// Found receives each incident once. With a bound on Memory, only its claims have lines that can be read.
	Found func(*Incident)
	// Slow and Failed receive each request once, at the first Settle that knows it to be so.
	Slow, Failed func(*Request)
	// Done receives each slow or failed request once nothing more can be learned of it.
	// With a bound on Memory its lines cannot be read. Readable, if called at once, gives its Lines.
	Done func(*Request)
	// Sign receives each sign as it comes. It must copy one whose line it keeps.
	Sign func(*Sign)
	// Unjudged receives each gap in which a lease may have been lost, once no verdict on it can come.
	Unjudged func(*Gap)
	// Bound receives each bound whenever it is reached.
	Bound func(Bound)
}

// Analyzer holds evidence until its incidents can be reported. It is not safe for concurrent use.
// The times passed to it say only when to stop waiting for more.
type Analyzer struct {
	options  Options
	writers  map[string]*Writer
	clusters map[string]*cluster
	seen     seenSet
	held     int
	// weighed is the bytes that weigh last found. bytes adds the most that what came since can take.
	weighed, bytes int
	// horizon is the last that HasAllBefore was given, and judged the time that was let go for the sake of Memory.
	horizon time.Time
	judged  Period
	// lastGain is when a file last gained on the clock.
	lastGain time.Time
	// lapsed has a hash of each lease whose renewals were all let go with it.
	lapsed map[uint64]bool
	// timeouts has the last that each election lease was seen with, by timeoutKey.
	timeouts map[uint64]sentTimeout
	packer   packer
}

// NewAnalyzer returns an Analyzer that has seen nothing.
func NewAnalyzer(options Options) *Analyzer {
	return &Analyzer{
		options: options, writers: map[string]*Writer{}, clusters: map[string]*cluster{},
		seen: seenSet{seed: maphash.MakeSeed()}, lapsed: map[uint64]bool{}, timeouts: map[uint64]sentTimeout{},
	}
}

// Writers returns those that are tracked, by name.
func (a *Analyzer) Writers() []*Writer {
	return slices.SortedFunc(maps.Values(a.writers), func(x, y *Writer) int {
		return cmp.Or(cmp.Compare(x.Name, y.Name), cmp.Compare(x.ID, y.ID))
	})
}

// Clusters returns the names of their clusters.
func (a *Analyzer) Clusters() map[string]bool {
	names := map[string]bool{}
	for _, w := range a.writers {
		names[w.Cluster] = true
	}
	return names
}

// Tracks reports whether the writer with this id is tracked.
func (a *Analyzer) Tracks(id string) bool {
	return a.writers[id] != nil
}

// Load returns how many writers are tracked, and how many facts are held.
func (a *Analyzer) Load() (writers, held int) {
	return len(a.writers), a.held
}

// Add takes evidence that arrived at now, and keeps its requests and signs. For saved logs, now is zero.
func (a *Analyzer) Add(e *Evidence, now time.Time) {
	a.keepToMemory(e)
	a.makeRoom(e.Source)
	w := a.writers[e.Source.ID]
	if w == nil {
		w = &Writer{Source: e.Source, files: map[logFile]*progress{}}
		a.writers[w.ID] = w
	}
	w.learn(e, now)
	a.noteProgress(w, e, now)

	c := a.clusters[w.Cluster]
	if c == nil {
		c = newCluster(a.options.Deadlines)
		a.clusters[w.Cluster] = c
	}
	c.minor = max(c.minor, w.minor)
	isNew := func(f *Fact) bool {
		f.Writer, f.arrived = w, now
		added := a.seen.add(w.ID, f.ID)
		c.changed = c.changed || added
		return added
	}
	a.held -= c.held()
	for _, r := range e.Requests {
		if isNew(&r.Fact) {
			r.detach()
			r.kind = kindOf(r)
			bytes, before := r.Bytes(), len(c.requests)
			c.addRequest(r)
			if len(c.requests) == before { // it was joined to another
				bytes -= requestBytes
			}
			a.bytes += bytes
		}
	}
	for _, s := range e.Signs {
		if isNew(&s.Fact) {
			a.bytes += s.mostBytes()
			c.addSign(s)
			call(a.options.Sign, s)
		}
	}
	for i := range e.Pulses {
		p := &e.Pulses[i]
		p.Writer, p.arrived, p.isLent, c.changed = w, now, true, true
		before := c.stretches
		c.addPulse(p)
		if c.stretches > before {
			a.bytes += p.mostBytes()
		}
	}
	c.ownEdges()
	a.held += c.held()
}

func call[T any](callback func(T), value T) {
	if callback != nil {
		callback(value)
	}
}
