package explain

import (
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
)

// PlannedWork returns what was done in order in a tree, if its root is that.
func PlannedWork(t *Tree) (work Step, ok bool) {
	if !t.Root.Planned || t.Root.Down.IsZero() && t.Root.Server != nil { // a server's stop is told with its start
		return Step{}, false
	}
	return Step{t.Root.Start, t.Root.Says[0]}, true
}

// Handover tells of a gap that was planned.
func Handover(g *lease.Gap) Step {
	name, lines := g.Lease.FullName(), []evidence.Line{g.LastRenewed, g.RenewedAgain}
	said := g.Holder + " gave up " + name
	if g.Ending == lease.Restarted {
		said = g.Holder + " was restarted with no failure, and left " + name + " to run out"
	}
	switch {
	case g.Successor != "":
		return Step{g.Start, evidence.Claimf(lines, "%s. %s took over after %s.", said, g.Successor, LengthOf(g))}
	case !g.RenewedAgain.Time.IsZero():
		return Step{g.Start, evidence.Claimf(lines, "%s. It had it again after %s.", said, LengthOf(g))}
	default:
		return Step{g.Start, evidence.Claimf(lines, "%s.", said)}
	}
}
