package incident

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/coverage"
	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/order"
	"github.com/klogtrace/klogtrace/internal/incident/traffic"
)

const (
	// LongestSilence is how long an incident that goes on stays untold, at most.
	LongestSilence = 5 * time.Minute
	// A cluster is judged this often while evidence comes or an incident waits to be told, less often once it is known to be in trouble, and otherwise seldom.
	busyPace, troubledPace, calmPace = 2 * time.Second, 5 * time.Second, 10 * time.Second
	// tickJitter keeps a tick that comes a moment early from being passed over.
	tickJitter = 100 * time.Millisecond
	// forgetAfter is how long a writer that has had no line is tracked.
	forgetAfter = time.Hour
	// defaultHeld is the bytes of evidence that can wait for a log that is catching up.
	defaultHeld = 400 << 20
)

// LiveOptions add to those of any analysis.
type LiveOptions struct {
	Options
	// Wait is how long an incident must gain nothing before it is due.
	Wait time.Duration
	// MaxHeld bounds the bytes of evidence that wait for their turn. Zero is a default.
	MaxHeld int
	// Due receives an open incident that has been quiet for Wait, or has gone on for long. It can come again, and Found has it last.
	// Evidence that was noticed before quiet can gain no more.
	Due func(i *explain.Incident, quiet time.Time)
	// State receives a cluster's each time that it is judged.
	State func(State)
	// Askew receives a sentence for each clock that is found to be off.
	Askew func(sentence string)
}

// Live analyses evidence as it comes. It is not safe for concurrent use.
type Live struct {
	options  LiveOptions
	timeouts lease.Timeouts
	clusters map[string]*liveCluster
	seen     order.Seen
	heard    map[*evidence.Writer]time.Time
	// held is the bytes that wait in all clusters.
	held int
}

type liveCluster struct {
	*cluster
	order    order.Live
	activity activity
	hearing  hearing
	// These are by the clock. News is judged from nextNews on.
	nextJudged, nextNews, nextCompared time.Time
	askew                              []string
}

// NewLive returns a Live that has seen nothing.
func NewLive(options LiveOptions) *Live {
	options.MaxHeld = cmp.Or(options.MaxHeld, defaultHeld)
	l := &Live{options: options, clusters: map[string]*liveCluster{}, heard: map[*evidence.Writer]time.Time{}}
	l.timeouts.Full = func() { call(options.Bound, BoundDeadlines) }
	return l
}

// Add takes a batch that arrived at that time, and keeps its requests and signs.
func (l *Live) Add(b *evidence.Batch, clock time.Time) {
	if b.IsHeartbeat {
		l.addHeartbeat(&b.Source, clock)
		return
	}
	if len(l.heard) >= MaxWriters && !l.Tracks(b.Source.Cluster, b.Source.ID) {
		l.forgetQuietest()
	}
	c := l.clusterOf(b.Source.Cluster)
	w := c.add(b)
	l.heard[w] = clock
	if w.Node != "" {
		c.hearing.noteNode(w.Node, clock)
	}
	if b.Events > 0 {
		c.hearing.noteAudit(w, b.Audited().End, clock)
	}
	if c.order.Note(w, b, clock) {
		call(l.options.Bound, BoundBacklog)
	}
	for l.held > l.options.MaxHeld && c.order.Len() > 0 {
		c.order.Force(l.takeFor(c))
	}
}

func (l *Live) addHeartbeat(from *evidence.Source, clock time.Time) {
	if c := l.clusters[from.Cluster]; c != nil {
		c.hearing.noteNode(from.Node, clock)
	}
}

func (l *Live) clusterOf(name string) *liveCluster {
	if c := l.clusters[name]; c != nil {
		return c
	}
	c := &liveCluster{order: order.Live{Bytes: &l.held}, activity: activity{}, hearing: newHearing()}
	c.cluster = newCluster(name, &l.options.Options, &l.timeouts, func(clock evidence.Clock, item order.Item) { c.order.Put(clock.Writer, item) })
	l.clusters[name] = c
	return c
}

func (l *Live) takeFor(c *liveCluster) order.Take {
	return func(item order.Item, now time.Time) {
		if !l.seen.Repeats(item) {
			c.take(item, now)
		}
	}
}

// Tick moves the analysis on. It is to be called about once a second.
func (l *Live) Tick(clock time.Time) {
	for _, c := range l.clusters {
		c.flush()
		before := c.taken
		c.now = c.order.Tick(clock, l.takeFor(c))
		c.requests.Advance(c.now)
		c.activity.update(c.cluster, c.taken != before)
		c.detector.Silent = c.hearing.silent(c.detector.Servers, c.now, clock)
		hasNews := c.taken > 0 || len(c.detector.Silent) > 0
		if !c.now.IsZero() && (!clock.Before(c.nextJudged) || hasNews && !clock.Before(c.nextNews)) {
			l.judge(c, clock)
		}
	}
	for w, heard := range l.heard {
		if clock.Sub(heard) > forgetAfter {
			l.forget(w)
		}
	}
}

func (l *Live) judge(c *liveCluster, clock time.Time) {
	c.nextJudged = clock.Add(calmPace)
	quiet := c.now.Add(-l.options.Wait)
	judged := c.judge()
	state := c.stateAfter(judged, quiet)
	call(l.options.State, state)
	c.nextNews = clock.Add(busyPace - tickJitter)
	if slices.ContainsFunc(state.Ongoing, func(i *explain.Incident) bool { return i.Severity == explain.Critical }) {
		c.nextNews = clock.Add(troubledPace)
	}
	for _, i := range judged.open {
		if !i.Noticed.After(quiet) && !c.mayChange(i) || i.Duration() >= patienceWith(i) {
			l.options.Due(i, quiet)
		} else {
			c.nextJudged = clock.Add(max(busyPace, min(i.Noticed.Sub(quiet), calmPace)))
		}
	}
	if clock.Before(c.nextCompared) {
		return
	}
	c.nextCompared = clock.Add(time.Minute)
	askew := sayOffsets(c.anchors.Offsets(c.sortedWriters()), "Live times are not corrected, so incidents may be split and their causes wrong.")
	for _, sentence := range askew {
		if !slices.Contains(c.askew, sentence) {
			call(l.options.Askew, sentence)
		}
	}
	c.askew = askew
}

// patienceWith is how long an incident that goes on stays untold at first. Failures with no cause may yet prove to go on all day, under another id.
func patienceWith(i *explain.Incident) time.Duration {
	if i.Cause.Name == evidence.Unknown && i.Severity != explain.Critical {
		return LongestSilence
	}
	return time.Minute
}

// mayChange reports evidence that is on its way. A silent client is not to blame if the nodes prove to have fallen silent with it.
func (c *liveCluster) mayChange(i *explain.Incident) bool {
	return c.requests.HoldsAnyBefore(i.End.Add(evidence.Skew)) || i.BlamesClient() && c.book.OverdueNodes(c.now) >= detect.ManyNodes
}

// Finish reports everything, as at the end of the input.
func (l *Live) Finish() {
	for _, name := range slices.Sorted(maps.Keys(l.clusters)) {
		l.finish(l.clusters[name])
	}
}

func (l *Live) finish(c *liveCluster) {
	c.flush()
	for c.order.Len() > 0 {
		c.order.Force(l.takeFor(c))
	}
	c.finish()
}

// forget ends a cluster with its last writer.
func (l *Live) forget(w *evidence.Writer) {
	c := l.clusters[w.Cluster]
	if len(c.writers) == 1 {
		l.finish(c)
		delete(l.clusters, w.Cluster)
	}
	delete(l.heard, w)
	delete(c.activity, w)
	delete(c.hearing.audits, w)
	c.forget(w)
	c.requests.Forget(w)
	c.detector.Servers = slices.DeleteFunc(c.detector.Servers, func(s *traffic.Server) bool { return s.Writer == w })
}

func (l *Live) forgetQuietest() {
	call(l.options.Bound, BoundWriters)
	byQuiet := slices.SortedFunc(maps.Keys(l.heard), func(a, b *evidence.Writer) int { return cmp.Or(l.heard[a].Compare(l.heard[b]), evidence.ByName(a, b)) })
	for _, w := range byQuiet[:MaxWriters/4] {
		l.forget(w)
	}
}

// Tracks reports whether the writer with this id is tracked.
func (l *Live) Tracks(cluster, id string) bool {
	c := l.clusters[cluster]
	return c != nil && c.writers[writerKey{id: id}] != nil
}

// Clusters returns the names of those that are tracked.
func (l *Live) Clusters() []string {
	return slices.Collect(maps.Keys(l.clusters))
}

// Load returns how many writers are tracked, and how many requests, lines and runs wait.
func (l *Live) Load() (writers, held int) {
	for _, c := range l.clusters {
		held += c.order.Len() + c.requests.Len()
	}
	return len(l.heard), held
}

// Omitted returns what each cluster's audit logs have lacked lately. It has an entry for each whose logs are long enough to tell.
func (l *Live) Omitted() map[string][]coverage.Omission {
	all := map[string][]coverage.Omission{}
	for name, c := range l.clusters {
		if omitted, isKnown := coverage.OmittedLately(slices.Collect(maps.Values(c.writers))); isKnown {
			all[name] = omitted
		}
	}
	return all
}
