package cloudexport

import (
	"cmp"
	"time"

	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
)

// blockPart is a line's role in its Trace block, in the order of printing.
type blockPart uint8

const (
	blockHeader blockPart = iota
	blockItem
	blockEnd
)

// blockLine has no marker for a line that is not in a block.
type blockLine struct {
	marker string
	part   blockPart
}

func blockLineOf(line string) blockLine {
	if _, body, ok := klog.ParseHeader(line); ok {
		line = body
	}
	marker := traceblock.Marker(line)
	if marker == "" || traceblock.Opens(line, marker) {
		return blockLine{marker, blockHeader}
	}
	if _, ends := traceblock.Ends(line, marker); ends {
		return blockLine{marker, blockEnd}
	}
	return blockLine{marker, blockItem}
}

// printedClock returns the time of year that a record printed itself, or zero.
func printedClock(line string) time.Duration {
	const day = 24 * time.Hour
	if header, _, ok := klog.ParseHeader(line); ok {
		return time.Duration(int(header.Stamp.Month)*31+header.Stamp.Day)*day + header.Stamp.Clock
	}
	if klog.StartsJSON(line) {
		if record, ok := klog.ParseJSON(nil, line); ok {
			t := record.Time.UTC()
			return time.Duration(int(t.Month())*31+t.Day())*day + t.Sub(t.Truncate(day))
		}
	}
	return 0
}

// votes counts the pairs of neighbours that run each way.
type votes struct {
	forward, backward int
}

func (v *votes) add(order int) {
	if order > 0 {
		v.forward++
	} else if order < 0 {
		v.backward++
	}
}

func (v *votes) lead() int { return v.forward - v.backward }

// evidence is what each writer's neighbouring events say of an export's direction. An export
// that runs newest first may list the events of one timestamp either way, so those count apart.
type evidence struct {
	timestamps             votes
	tiedBlocks, tiedClocks votes
}

func weigh(events []event) evidence {
	type latest struct {
		time  time.Time
		block blockLine
		clock time.Duration
	}
	var found evidence
	writers := map[writer]latest{}
	for i := range events {
		e := &events[i]
		line := e.firstLine()
		now := latest{e.time, blockLineOf(line), printedClock(line)}
		before, ok := writers[e.writer]
		if ok && !before.time.Equal(now.time) {
			found.timestamps.add(now.time.Compare(before.time))
		} else if ok {
			if now.block.marker != "" && now.block.marker == before.block.marker {
				found.tiedBlocks.add(cmp.Compare(now.block.part, before.block.part))
			}
			now.clock = cmp.Or(now.clock, before.clock)
			if before.clock != 0 {
				found.tiedClocks.add(cmp.Compare(now.clock, before.clock))
			}
		}
		writers[e.writer] = now
	}
	return found
}

// tiesRunBackward reports whether events that share a timestamp are listed newest first.
func tiesRunBackward(events []event) bool {
	found := weigh(events)
	// klog itself writes some neighbours out of order, so one pair of clocks does not outvote the timestamps.
	trend := 2 * cmp.Compare(found.timestamps.lead(), 0)
	return cmp.Or(found.tiedBlocks.lead(), found.tiedClocks.lead()+trend, trend) < 0
}

// runsNewestFirst asks for more proof, since its answer tells an export from an ordinary log.
func runsNewestFirst(events []event) bool {
	const enough = 4
	found := weigh(events)
	forward := found.timestamps.forward + found.tiedClocks.forward
	backward := found.timestamps.backward + found.tiedClocks.backward
	onlyBlocksReversed := found.tiedBlocks.backward > 0 && found.tiedBlocks.forward == 0
	mostlyBackward := backward >= enough && backward > 3*forward
	return mostlyBackward || onlyBlocksReversed && backward >= forward
}
