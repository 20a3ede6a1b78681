package cloudexport

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// maxTied bounds the events of one timestamp that are looked at together.
const maxTied = 8 << 20

// tieGroup holds the sorted events of one timestamp. They come in the direction that holds
// for the export at large; it puts right those whose own blocks show another.
type tieGroup struct {
	emit   func(event)
	report func(error)

	events []event
	size   int
}

func (g *tieGroup) add(e event) {
	tied := len(g.events) > 0 && !e.time.IsZero() && e.time.Equal(g.events[0].time)
	if !tied || g.size > maxTied {
		g.flush()
	}
	g.events = append(g.events, e)
	g.size += e.size()
}

func (g *tieGroup) flush() {
	events := g.events
	if len(events) > 1 {
		events = withoutRepeats(events)
		g.orderEachWriter(events)
	}
	for _, e := range events {
		g.emit(e)
	}
	clear(g.events)
	g.events, g.size = g.events[:0], 0
}

// withoutRepeats drops an event that came twice, as where pages overlap. Sorted side by side, the copies would break their block.
func withoutRepeats(events []event) []event {
	type identity struct {
		writer
		id, text string
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(events, func(e event) bool {
		if e.id == "" {
			return false
		}
		key := identity{e.writer, e.id, e.text}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// orderEachWriter leaves each writer the places that it has among the others.
func (g *tieGroup) orderEachWriter(events []event) {
	places := map[writer][]int{}
	for i := range events {
		places[events[i].writer] = append(places[events[i].writer], i)
	}
	for i := range events {
		own := places[events[i].writer]
		if own[0] != i || len(own) == 1 {
			continue
		}
		if !allInOrder(findBlocks(events, own)) {
			g.reorder(events, own)
		}
	}
}

// reorder tries the other direction. Failing that, it moves each block's header to its front and END to its back.
func (g *tieGroup) reorder(events []event, own []int) {
	reverse := func() {
		for i, j := 0, len(own)-1; i < j; i, j = i+1, j-1 {
			events[own[i]], events[own[j]] = events[own[j]], events[own[i]]
		}
	}
	reverse()
	if allInOrder(findBlocks(events, own)) {
		return
	}
	reverse()
	for _, b := range findBlocks(events, own) {
		if b.inOrder() {
			continue
		}
		if b.count[blockItem] > 1 {
			g.report(fmt.Errorf("the lines of %s share the timestamp %s and are shuffled, so its steps may be misplaced",
				b.marker[:len(b.marker)-1], events[own[0]].time.Format(time.RFC3339Nano)))
		}
		b.sortByPart(events)
	}
}

// tiedBlock is the lines of one block within a tieGroup.
type tiedBlock struct {
	marker string
	places []int
	parts  []blockPart
	count  [blockEnd + 1]int
}

func findBlocks(events []event, own []int) []tiedBlock {
	var blocks []tiedBlock
	byMarker := map[string]int{}
	for _, i := range own {
		line := blockLineOf(events[i].firstLine())
		if line.marker == "" {
			continue
		}
		at, ok := byMarker[line.marker]
		if !ok {
			at, byMarker[line.marker] = len(blocks), len(blocks)
			blocks = append(blocks, tiedBlock{marker: line.marker})
		}
		b := &blocks[at]
		b.places, b.parts = append(b.places, i), append(b.parts, line.part)
		b.count[line.part]++
	}
	return blocks
}

// inOrder also holds for a block that is there twice, since nothing says which copy a line belongs to.
func (b *tiedBlock) inOrder() bool {
	return slices.IsSorted(b.parts) || b.count[blockHeader] > 1 || b.count[blockEnd] > 1
}

func allInOrder(blocks []tiedBlock) bool {
	return !slices.ContainsFunc(blocks, func(b tiedBlock) bool { return !b.inOrder() })
}

func (b *tiedBlock) sortByPart(events []event) {
	lines := make([]event, len(b.places))
	for i, at := range b.places {
		lines[i] = events[at]
	}
	slices.SortStableFunc(lines, func(x, y event) int {
		return cmp.Compare(blockLineOf(x.firstLine()).part, blockLineOf(y.firstLine()).part)
	})
	for i, at := range b.places {
		events[at] = lines[i]
	}
}
