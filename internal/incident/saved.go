package incident

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/coverage"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/join"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/order"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Saved analyses logs that are read one after another. Its callbacks are all called by Finish.
type Saved struct {
	options  Options
	timeouts lease.Timeouts
	clusters map[string]*cluster
	order    order.Saved
}

// NewSaved returns a Saved that has seen nothing.
func NewSaved(options Options) *Saved {
	s := &Saved{options: options, clusters: map[string]*cluster{}}
	s.timeouts.Full = func() { call(options.Bound, BoundDeadlines) }
	return s
}

// Add keeps the batch's requests and signs.
func (s *Saved) Add(b *evidence.Batch) {
	name := b.Source.Cluster
	if s.clusters[name] == nil {
		s.clusters[name] = newCluster(name, &s.options, &s.timeouts, s.order.Put)
	}
	s.clusters[name].add(b)
}

// Coverage is what the logs showed of themselves.
type Coverage struct {
	// Writers are in order of name, with their times corrected.
	Writers []*evidence.Writer
	// Unwatched rule out a clear outcome, and Unseen do not.
	Unwatched, Unseen []string
}

// Finish makes the pass. It returns an error beside the coverage if some evidence was lost.
func (s *Saved) Finish() (Coverage, error) {
	var covered Coverage
	clusters := slices.Sorted(maps.Keys(s.clusters))
	owners, ahead := map[*evidence.Writer]*evidence.Writer{}, map[evidence.Clock]time.Duration{}
	for _, name := range clusters {
		c := s.clusters[name]
		c.flush()
		maps.Copy(owners, c.joinParts())
		offsets := c.anchors.Offsets(c.sortedWriters())
		for _, o := range offsets {
			ahead[o.Clock] = o.Ahead
			o.Writer.Shift(o.Stamp, -o.Ahead)
		}
		covered.Writers, covered.Unseen = append(covered.Writers, c.sortedWriters()...), append(covered.Unseen, sayOffsets(offsets, "The times in this report are corrected.")...)
	}
	correct := func(clock evidence.Clock) (*evidence.Writer, time.Duration) {
		if owner := owners[clock.Writer]; owner != nil {
			clock.Writer = owner
		}
		return clock.Writer, -ahead[clock]
	}
	err := s.order.Drain(correct, func(item order.Item) { s.clusters[item.Writer().Cluster].takeSaved(item) })
	for _, name := range clusters {
		s.clusters[name].finish()
	}
	covered.Unwatched, covered.Unseen = coverage.Unwatched(covered.Writers), append(covered.Unseen, coverage.Unseen(covered.Writers)...)
	return covered, err
}

// Close releases one that will not be finished.
func (s *Saved) Close() error {
	return s.order.Close()
}

func (c *cluster) joinParts() map[*evidence.Writer]*evidence.Writer {
	owners := join.Parts(slices.SortedFunc(maps.Values(c.writers), func(a, b *evidence.Writer) int { return a.Part - b.Part }))
	for part := range owners {
		c.forget(part)
	}
	return owners
}

// takeSaved judges whenever so much time has passed that something may be over.
func (c *cluster) takeSaved(item order.Item) {
	c.take(item, item.At())
	if c.now.Sub(c.judged) > lease.Recall && item.Run == nil || c.now.Sub(c.judged) > 2*lease.Recall {
		c.judge()
	}
}

// sayOffsets has a sentence for each machine and offset.
func sayOffsets(offsets []join.Offset, then string) (sentences []string) {
	for _, alike := range pick.Groups(offsets, func(o join.Offset) time.Duration { return o.Ahead.Round(time.Second) }) {
		names := plaintext.Some(pick.Names(alike, func(o join.Offset) string { return o.Writer.Label() }), 3)
		way, by := "ahead of", alike[0].Ahead.Round(time.Second)
		if by < 0 {
			way = "behind"
		}
		if pick.All(alike, join.Offset.IsZone) {
			sentences = append(sentences, fmt.Sprintf("Logs of %s are in a local time, %v %s UTC, as events that other logs share show. %s", names, by.Abs(), way, then))
		} else {
			sentences = append(sentences, fmt.Sprintf("The clock of %s is %v %s the others, as events that their logs share show. %s", names, by.Abs(), way, then))
		}
	}
	return sentences
}
