package incident

import "time"

// Memory bounds what an Analyzer holds by its size, beside its number.
type Memory struct {
	// Bytes is the bound. Zero sets none.
	Bytes int
	// NewDictionary returns one that suits texts like the sample. Quoted lines are packed with it before the bound is reached.
	NewDictionary func(sample []byte) Dictionary
}

// HasAllBefore promises that no evidence which ends before the horizon is still to come. The zero time takes that back.
func (a *Analyzer) HasAllBefore(horizon time.Time) {
	a.horizon = horizon
}

// HasJudged reports whether some time was judged for the sake of Memory.
func (a *Analyzer) HasJudged() bool {
	return !a.judged.Start.IsZero()
}

// keepToMemory makes room for e in the way that loses least. Packing loses nothing, and judging what is long past only if more of that time comes.
func (a *Analyzer) keepToMemory(e *Evidence) {
	if a.options.Memory.Bytes == 0 {
		return
	}
	coming := timeOf(e)
	if a.HasJudged() && (coming.near(a.judged, reach) || a.renewsLapsed(e)) {
		call(a.options.Bound, BoundMemory)
	}
	switch grown := a.bytes - a.weighed; {
	case a.IsFilling() || grown < a.options.Memory.Bytes/3:
	case a.HasJudged() || !a.horizon.IsZero():
		// Where the past can be let go, it goes early. That needs no packing, and the garbage collector works harder for all that is held.
		a.settlePast(coming)
	default:
		a.shrink() // so that IsFilling knows in time
	}
	if !a.fills(1) {
		return
	}
	// With less room than this, the next shrinking would come too soon.
	const nearlyFull = 0.85
	a.shrink()
	if !a.fills(nearlyFull) {
		return
	}
	a.settlePast(coming)
	if a.fills(mostlyFull) {
		a.freeRoom(BoundMemory)
	}
}

// timeOf returns the time in which the evidence was written, with that of its spans.
func timeOf(e *Evidence) Period {
	p := e.written()
	for _, r := range e.Requests {
		p.Cover(Instant(r.End))
	}
	for _, s := range e.Signs {
		p.Cover(Instant(s.End))
	}
	return p
}

// fills reports whether what is held passes a share of the bound on its bytes, or on its number.
func (a *Analyzer) fills(share float64) bool {
	return a.outgrows(share) || float64(a.held) >= share*MaxHeld
}

// outgrows reports whether what is held takes more than a share of the bound.
func (a *Analyzer) outgrows(share float64) bool {
	bound := a.options.Memory.Bytes
	return bound > 0 && float64(a.bytes) > share*float64(bound)
}

// IsFilling reports whether a quarter of the bound on Memory is known to be taken.
func (a *Analyzer) IsFilling() bool {
	return a.weighed > a.options.Memory.Bytes/4
}

// shrink makes what is held smaller without losing any of it.
func (a *Analyzer) shrink() {
	a.packer.packAll(a.quotes(), a.options.Memory.NewDictionary)
	for _, c := range a.clusters {
		c.changed = true // its incidents quote the lines as they were
	}
	a.weigh()
}

func (a *Analyzer) weigh() {
	if a.options.Memory.Bytes == 0 {
		return
	}
	a.bytes = a.packer.bytes()
	for _, text := range a.quotes() {
		a.bytes += len(*text)
	}
	shared := names{}
	for _, c := range a.clusters {
		a.bytes += c.weigh(shared)
	}
	a.weighed = a.bytes
}

// quotes returns the text of every line that is held.
func (a *Analyzer) quotes() []*string {
	texts := make([]*string, 0, 2*a.held)
	for _, c := range a.clusters {
		for _, r := range c.requests {
			texts = append(texts, &r.Line.Text)
			for i := range r.Lines {
				texts = append(texts, &r.Lines[i].Text)
			}
		}
		for _, s := range c.signs {
			texts = append(texts, &s.Line.Text)
		}
		for _, t := range c.timelines() {
			for _, s := range t {
				texts = append(texts, &s.first.Line.Text, &s.Line.Text)
			}
		}
	}
	return texts
}

func (c *cluster) timelines() (all []timeline) {
	for _, t := range c.traffic {
		all = append(all, t.active, t.serving)
	}
	for _, h := range c.leases {
		for _, t := range h.renewed {
			all = append(all, *t)
		}
		for _, t := range h.asked {
			all = append(all, *t)
		}
	}
	return all
}
