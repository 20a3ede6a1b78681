package order

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/spool"
)

const (
	// A bundle ends at so many items, or so much time. Only those that overlap in time are in memory together.
	maxBundled, longestBundle = 250, 10 * time.Minute
	// maxKept is how many bytes of items stay in memory. More go to a temporary file.
	maxKept = 32 << 20
)

// Saved sorts the evidence of logs that are read one after another. Its zero value is empty.
// It sorts bundles of one clock each, since what a clock is off by is known only at the end.
type Saved struct {
	bundles []*bundle
	open    map[bundleKey]*bundle
	// kept is the bytes that are in memory, and spilled counts the bundles that are not.
	kept, spilled int
	store         store
}

type bundleKey struct {
	evidence.Clock
	// A run comes when it ends, and is placed where it began.
	isRun bool
}

type bundle struct {
	evidence.Period
	clock evidence.Clock
	// items is nil once they are in part.
	items []Item
	part  spool.Part
}

// Put takes an item that has no writer yet.
func (s *Saved) Put(clock evidence.Clock, item Item) {
	key, at := bundleKey{clock, item.Run != nil}, evidence.Instant(item.At())
	b := s.open[key]
	if b == nil || len(b.items) == maxBundled || !evidence.Instant(b.Start).Near(at, longestBundle) {
		if s.open == nil {
			s.open = map[bundleKey]*bundle{}
		}
		b = &bundle{clock: clock}
		s.open[key], s.bundles = b, append(s.bundles, b)
	}
	b.Cover(at)
	b.items = append(b.items, item)
	if s.kept += item.bytes(); s.kept > maxKept {
		s.spill()
	}
}

func (s *Saved) spill() {
	for _, b := range s.bundles[s.spilled:] {
		b.items, b.part = nil, s.store.put(b.items)
	}
	s.kept, s.spilled, s.open = 0, len(s.bundles), nil
}

// Correction returns the writer that a clock's items really have, and what must be added to their times.
type Correction func(evidence.Clock) (*evidence.Writer, time.Duration)

// Drain passes on every item once and in order, and leaves s empty. It returns an error if some were lost.
func (s *Saved) Drain(correct Correction, take func(Item)) error {
	for _, b := range s.bundles {
		_, by := correct(b.clock)
		b.Period = b.Shifted(by)
	}
	slices.SortStableFunc(s.bundles, func(a, b *bundle) int { return a.Start.Compare(b.Start) })
	var waiting queue
	var seen Seen
	for _, b := range s.bundles {
		for waiting.hasUntil(b.Start.Add(-1)) {
			take(waiting.take())
		}
		w, by := correct(b.clock)
		for _, item := range s.load(b) {
			if item.stamp(w, by); !seen.Repeats(item) {
				waiting.put(item)
			}
		}
	}
	for len(waiting) > 0 {
		take(waiting.take())
	}
	return s.Close()
}

// Close leaves s empty.
func (s *Saved) Close() error {
	s.store.Fail(s.store.Close())
	err := s.store.Err()
	*s = Saved{}
	return err
}

func (s *Saved) load(b *bundle) (items []Item) {
	if b.items != nil {
		items, b.items = b.items, nil
		return items
	}
	return s.store.get(b.part)
}
