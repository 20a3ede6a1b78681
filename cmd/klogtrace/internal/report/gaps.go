package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
)

// maxGaps bounds the gaps with no verdict that get a sentence of their own.
const maxGaps = 10

// gaps counts them all, and keeps the sentences of the earliest.
type gaps struct {
	earliest []toldGap
	count    int
}

type toldGap struct {
	evidence.Period
	sentence string
}

func (c *Collector) addGap(gap *lease.Gap) {
	if !c.options.Window.Touches(gap.Period) {
		return
	}
	g := &c.gaps
	g.count++
	g.earliest = append(g.earliest, toldGap{gap.Period, gap.Doubt()})
	slices.SortFunc(g.earliest, func(a, b toldGap) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.sentence, b.sentence)) })
	g.earliest = g.earliest[:min(len(g.earliest), maxGaps)]
}

func (g *gaps) sentences() (all []string) {
	for _, gap := range g.earliest {
		all = append(all, gap.sentence)
	}
	if more := g.count - len(all); more > 0 {
		all = append(all, fmt.Sprintf("Later gaps in renewals have no verdict either: %d more. --since shows them.", more))
	}
	return all
}
