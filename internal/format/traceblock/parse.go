package traceblock

import (
	"strconv"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// Parse reads a block, or what is left of one, from its first "Trace[N]:" on.
// Items are found by that marker and not by line breaks, so flattened text and values with
// newlines both parse, and a client, who cannot know N, cannot add an item.
// It reports false if text does not start with a marker.
func Parse(text string) (*Block, bool) {
	marker := Marker(text)
	if marker == "" {
		return nil, false
	}
	number, _ := strconv.ParseInt(marker[len(markerOpen):len(marker)-len("]:")], 10, 64) // Marker checked it
	p := parser{block: &Block{Number: number}, open: NoParent}
	p.total, p.hasEnd = Ends(text, marker)
	p.block.Items = make([]Item, 0, likelyItems(text, marker))

	rest, more := text[len(marker):], true
	var piece string
	if Opens(text, marker) {
		piece, rest, more = cutPiece(rest, marker)
		p.header(piece[len(" "):])
	}
	for more && !p.block.OverLimit {
		piece, rest, more = cutPiece(rest, marker)
		if more || !p.hasEnd {
			p.item(strings.TrimLeft(piece, " \t"))
		}
	}
	p.finish()
	return p.block, true
}

// likelyItems says how many items to make room for. In a short block a line break follows each, which is fastest to count.
func likelyItems(text, marker string) int {
	const short = 8
	if breaks := strings.Count(text, "\n"); breaks > 0 && breaks <= short {
		return breaks
	}
	return min(max(strings.Count(text, marker)-1, 1), MaxItems) // END is no item
}

// cutPiece returns the text up to the next marker, without what a log viewer put before that on its line.
func cutPiece(text, marker string) (piece, rest string, more bool) {
	piece, rest, more = strings.Cut(text, marker)
	if before, lastLine, ok := cutLast(piece, "\n"); ok && more && !strings.Contains(lastLine, ")") {
		piece = before
	}
	return piece, rest, more
}

type parser struct {
	block *Block
	open  int // the innermost trace that encloses the next item, or NoParent
	depth int // how many enclose it

	total     time.Duration
	hasEnd    bool
	hasStart  bool
	hasOffset bool // the old format, whose steps give offsets and no clocks
}

func (p *parser) header(piece string) {
	name, rest, ok := klog.CutQuoted(piece)
	if !ok {
		return
	}
	root := Item{Kind: Root, Name: name}
	fields, tail, ok := CutHeaderTail(rest)
	switch {
	case ok:
		p.hasStart, p.hasOffset, p.block.Start = true, tail.Old, tail.Start
		if !p.hasEnd {
			p.total = tail.Total
		} else if (p.total - tail.Total).Abs() > time.Millisecond {
			p.block.Incomplete = true
		}
		root.Fields = splitFields(fields)
	case p.hasEnd:
		// The header was chopped, perhaps in the middle of its last field.
		root.Fields = splitUnknownFields(strings.TrimSpace(rest))
		root.Fields = root.Fields[:max(len(root.Fields)-1, 0)]
	default:
		return
	}
	p.add(root)
}

func (p *parser) item(piece string) {
	kind := Step
	quoted, ok := strings.CutPrefix(piece, "---")
	if !ok && strings.HasPrefix(piece, `["`) {
		kind, quoted, ok = Nested, piece[len("["):], true
	}
	if !ok {
		p.oldStep(piece)
		return
	}
	name, rest, named := klog.CutQuoted(quoted)
	fields, tail, timed := cutItemTail(rest)
	if !named || !timed || p.hasOffset {
		p.block.Incomplete = true
		return
	}
	p.add(Item{Kind: kind, Name: name, Fields: splitFields(fields), clock: tail.clock, length: tail.length})
	for range tail.closes {
		if p.depth == 0 || p.block.Items[p.open].Kind == Root {
			p.block.Incomplete = true
			break
		}
		p.closeTrace()
	}
}

func (p *parser) oldStep(piece string) {
	line, _, _ := strings.Cut(piece, "\n")
	end, length, message, ok := cutOffsets(trimEnd(line))
	if ok && !p.hasStart && len(p.block.Items) == 1 {
		p.hasOffset = true // the header was chopped, so the first step shows the format
	}
	if !ok || !p.hasOffset || p.block.Root() == nil {
		p.block.Incomplete = true
		return
	}
	name, fields := cutUnquotedMessage(message)
	p.add(Item{Kind: Step, Name: name, Fields: fields, From: end - max(length, 0), To: end})
}

func (p *parser) add(it Item) {
	b := p.block
	if len(b.Items) >= MaxItems || p.depth > MaxDepth {
		b.Incomplete, b.OverLimit = true, true
		return
	}
	it.Parent, it.next = p.open, len(b.Items)+1
	if it.Kind != Step {
		p.open, p.depth = len(b.Items), p.depth+1
	}
	b.Items = append(b.Items, it)
}

func (p *parser) closeTrace() {
	trace := &p.block.Items[p.open]
	trace.next = len(p.block.Items)
	p.open, p.depth = trace.Parent, p.depth-1
}

func (p *parser) finish() {
	b := p.block
	if !p.hasStart || p.depth != 1 || !p.hasEnd && !p.hasOffset {
		b.Incomplete = true
	}
	for p.depth > 0 {
		p.closeTrace()
	}

	switch {
	case p.hasStart && p.hasOffset:
		b.Anchor = ZonedStart
	case p.hasStart:
		b.Anchor = WallStart
	case b.Root() != nil:
		b.Anchor = EndsAtPrint
	default:
		b.Anchor = ClockOnly
	}
	if root := b.Root(); root != nil {
		root.To = p.total
	}
	if !p.hasOffset {
		b.placeClocks()
		b.boundNested()
	}
	b.clampToParents()
	b.markFailures()
}
