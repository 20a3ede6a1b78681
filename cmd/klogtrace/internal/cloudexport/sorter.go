package cloudexport

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
)

const (
	// maxHeld is how many bytes of events are sorted in memory. More go to a temporary file, in runs of that size.
	maxHeld = 16 << 20
	// maxMerged is how many runs are read at once, each with one event in memory.
	maxMerged = 16
)

// sorter puts events in the order of their timestamps.
type sorter struct {
	limit int

	held []event
	size int

	// backward is the direction of ties. The first run decides it for all.
	backward bool
	file     runFile
	runs     []run
}

func (s *sorter) add(e event) error {
	s.held, s.size = append(s.held, e), s.size+e.size()
	if s.size < s.limit {
		return nil
	}
	return s.spill()
}

func (s *sorter) compare(a, b event) int {
	if s.backward {
		return cmp.Or(a.time.Compare(b.time), cmp.Compare(b.position, a.position))
	}
	return cmp.Or(a.time.Compare(b.time), cmp.Compare(a.position, b.position))
}

func (s *sorter) sortHeld() {
	if len(s.runs) == 0 {
		s.backward = tiesRunBackward(s.held)
	}
	slices.SortFunc(s.held, s.compare)
}

func (s *sorter) spill() error {
	s.sortHeld()
	written, err := s.file.write(func(put func(event) error) error {
		for _, e := range s.held {
			if err := put(e); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	clear(s.held)
	s.runs, s.held, s.size = append(s.runs, written), s.held[:0], 0
	return nil
}

// drain passes on every event in order.
func (s *sorter) drain(ctx context.Context, put func(event) error) error {
	s.sortHeld()
	for len(s.runs) > maxMerged {
		merged, err := s.file.write(func(put func(event) error) error { return s.merge(ctx, s.runs[:maxMerged], nil, put) })
		if err != nil {
			return err
		}
		s.runs = append(s.runs[maxMerged:], merged)
	}
	return s.merge(ctx, s.runs, s.held, put)
}

// cursor is the next event of a sorted sequence.
type cursor struct {
	event event
	next  func() (event, error)
}

// merge passes on the events of runs and of held, each of which is sorted.
func (s *sorter) merge(ctx context.Context, runs []run, held []event, put func(event) error) error {
	var cursors []cursor // sorted by event
	advance := func(next func() (event, error)) error {
		e, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		at, _ := slices.BinarySearchFunc(cursors, e, func(c cursor, e event) int { return s.compare(c.event, e) })
		cursors = slices.Insert(cursors, at, cursor{e, next})
		return err
	}
	err := advance(each(held))
	for _, r := range runs {
		err = cmp.Or(err, advance(s.file.read(r)))
	}
	for err == nil && len(cursors) > 0 {
		first := cursors[0]
		cursors = slices.Delete(cursors, 0, 1)
		err = cmp.Or(context.Cause(ctx), put(first.event), advance(first.next))
	}
	return err
}

func each(events []event) func() (event, error) {
	return func() (event, error) {
		if len(events) == 0 {
			return event{}, io.EOF
		}
		e := events[0]
		events = events[1:]
		return e, nil
	}
}

func (s *sorter) close() error {
	return s.file.remove()
}
