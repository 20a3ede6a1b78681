package cloudexport

import "github.com/klogtrace/klogtrace/internal/format/klog"

// maxGathered bounds the events that wait for the later lines of their records.
const maxGathered = 8 << 20

// gatherer moves a block's later lines up to its header. An agent that dates a header by klog's clock,
// and other lines by their arrival, sorts every header of a burst before the first of those lines.
type gatherer struct {
	emit func(event)

	records []*gathered // oldest first
	size    int
	blocks  map[blockName]*gathered
	// latest is the record of each writer's latest line, which a line with no mark goes on with.
	latest map[writer]*gathered
}

type blockName struct {
	writer
	marker string
}

// gathered is the events of one record.
type gathered struct {
	name   blockName
	events []event
}

func newGatherer(emit func(event)) *gatherer {
	return &gatherer{emit: emit, blocks: map[blockName]*gathered{}, latest: map[writer]*gathered{}}
}

func (g *gatherer) add(e event) {
	text := e.firstLine()
	line := blockLineOf(text)
	name := blockName{e.writer, line.marker}
	var record *gathered
	if line.part != blockHeader {
		record = g.blocks[name]
	} else if line.marker == "" && !klog.HasHeader(text) {
		record = g.latest[e.writer]
	}
	if record == nil {
		record = &gathered{name: name}
		g.records = append(g.records, record)
		g.blocks[name] = record
	}
	record.events = append(record.events, e)
	g.latest[e.writer] = record
	g.size += e.size()
	g.release(maxGathered)
}

// release sends on the oldest records, until no more than keep bytes wait.
func (g *gatherer) release(keep int) {
	for g.size > keep {
		record := g.records[0]
		g.records[0], g.records = nil, g.records[1:]
		if g.blocks[record.name] == record {
			delete(g.blocks, record.name)
		}
		if g.latest[record.name.writer] == record {
			delete(g.latest, record.name.writer)
		}
		for _, e := range record.events {
			g.size -= e.size()
			g.emit(e)
		}
	}
}
