package traceblock

import (
	"slices"
	"time"
)

const (
	day = 24 * time.Hour
	// slack covers clocks and lengths that were each truncated to a millisecond.
	slack = 2 * time.Millisecond
)

// zoneShifts are what daylight saving can add to a clock in the middle of a block.
var zoneShifts = []time.Duration{0, time.Hour, -time.Hour, 30 * time.Minute, -30 * time.Minute}

// placeClocks turns printed times of day into offsets from the block's start.
func (b *Block) placeClocks() {
	items, total := b.Items, maxLength
	if root := b.Root(); root != nil {
		items, total = items[1:], root.To
	}
	if len(items) == 0 {
		return
	}
	// From 1.19 to 1.21 every clock prints its seconds as 00.
	secondsLost := !slices.ContainsFunc(items, func(it Item) bool { return it.clock%time.Minute >= time.Second })
	if b.Anchor != WallStart && !b.anchorOnItems(items, secondsLost) {
		return
	}

	start := b.Start.Sub(b.Start.Truncate(day))
	var lastStepEnd time.Duration
	for i := range items {
		it := &items[i]
		offset := ((it.clock-start)%day + day) % day
		earliest := it.length
		if it.Kind == Nested {
			earliest = 0
			if b.Root() != nil {
				earliest = total - it.length // its length runs until the block was printed
			}
		}
		if secondsLost {
			if it.Kind == Step {
				earliest += lastStepEnd
			}
			offset = restoreSeconds(offset, earliest, total)
		} else {
			offset = fitOffset(offset, earliest, total)
		}

		if it.Kind == Step {
			it.From, it.To = offset-max(it.length, 0), offset
			lastStepEnd = offset
		} else {
			it.From, it.To = offset, offset+max(it.length, 0)+slack
			lastStepEnd = 0 // what follows may overlap this trace
		}
	}
}

// anchorOnItems finds a start for a block whose header gives none. It reports false,
// and drops the items, if their clocks cannot be trusted without one.
func (b *Block) anchorOnItems(items []Item, secondsLost bool) bool {
	if secondsLost {
		b.Items = b.Items[:len(b.Items)-len(items)]
		if root := b.Root(); root != nil {
			root.next = 1
		}
		return false
	}
	var from, to time.Duration // relative to the first item's clock
	for i := range items {
		it := &items[i]
		at := (it.clock-items[0].clock+day+day/2)%day - day/2
		if it.Kind == Step {
			from, to = min(from, at-it.length), max(to, at)
		} else {
			from, to = min(from, at), max(to, at+it.length)
		}
	}
	if root := b.Root(); root != nil {
		from = min(from, to-root.To)
	}
	b.Anchor, b.Start = ClockOnly, time.Unix(0, 0).UTC().Add(((items[0].clock+from)%day+day)%day)
	return true
}

// fitOffset picks the reading of a clock that lies between earliest and total, allowing for
// blocks that last for days or span a change of zone. If none does, it returns the nearest.
func fitOffset(offset, earliest, total time.Duration) time.Duration {
	// A wall clock that is being slewed drifts from the monotonic lengths.
	drift := time.Second + total/1000
	if total == maxLength {
		drift = time.Second
	}
	earliest = max(earliest, 0) - drift
	for _, shift := range zoneShifts {
		candidate := earliest + ((offset-shift-earliest)%day+day)%day
		if candidate <= total+drift {
			return candidate
		}
	}
	if offset-total > day-offset {
		return offset - day
	}
	return offset
}

// restoreSeconds picks the first second of the printed minute at which the item can lie.
// Steps too short to print add up to less than a second, so that is the true one.
func restoreSeconds(offset, earliest, total time.Duration) time.Duration {
	candidate := offset
	if candidate > day-time.Minute {
		candidate -= day
	}
	for range 60 {
		if candidate >= max(earliest, 0)-slack && candidate <= total+slack {
			return candidate
		}
		candidate += time.Second
	}
	return fitOffset(offset, earliest, total)
}
