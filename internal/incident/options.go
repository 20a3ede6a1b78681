// Package incident is the engine of the analysis: evidence goes in, is put in order of time, and incidents come out.
// design.md says how its packages share the work.
package incident

import (
	"fmt"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/join"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/order"
)

// Options configure an analysis. Any callback may be nil.
type Options struct {
	Deadlines lease.Deadlines

	// Found receives each incident once no more can come of it.
	Found func(*explain.Incident)
	// Planned receives each piece of work that was done in order.
	Planned func(explain.Step)
	// Handover receives the gap of each that was one of a lease.
	Handover func(*lease.Gap)
	// Standing receives each known error that kept coming, and touched only bystanders. One that goes on can come in parts.
	Standing func(explain.Standing)
	// Unjudged receives each gap in which a lease may have been lost, once no verdict on it can come.
	Unjudged func(*lease.Gap)
	// Bound receives each bound whenever it is reached.
	Bound func(Bound)

	// These receive the evidence in order. Request gets each that was slow or failed, once all its sights are joined.
	Request func(*evidence.Request)
	Sign    func(*evidence.Sign)
	// Run gets its lease's deadline too.
	Run func(run *evidence.Run, deadline time.Duration)
}

func call[T any](callback func(T), value T) {
	if callback != nil {
		callback(value)
	}
}

// MaxWriters bounds the writers that are tracked live: a server, an etcd and two clients on each of 4,096 nodes.
const MaxWriters = 16_384

// Bound names a bound that was reached.
type Bound string

// The bounds, by the names that metrics give them.
const (
	BoundWriters   Bound = "writers"
	BoundHeld      Bound = "held"
	BoundDeadlines Bound = "deadlines"
	BoundNames     Bound = "names"
	BoundBacklog   Bound = "backlog"
	BoundStalls    Bound = "stalls"
)

// Bounds lists them all.
var Bounds = []Bound{BoundWriters, BoundHeld, BoundDeadlines, BoundNames, BoundBacklog, BoundStalls}

// Sentence says what reaching the bound did to the answer.
func (b Bound) Sentence() string {
	switch b {
	case BoundWriters:
		return fmt.Sprintf("There are over %d servers and other programs. The clusters that had been quiet longest were judged early and forgotten.", MaxWriters)
	case BoundHeld:
		return fmt.Sprintf("Over %d requests waited for another log's sight of them. Some may count twice, or lack their steps.", join.MaxHeld)
	case BoundDeadlines:
		return fmt.Sprintf("Over %d leases showed their deadlines, which were then forgotten. Until a lease shows its own again, it is judged by the default.", lease.MaxTimeouts)
	case BoundNames:
		return fmt.Sprintf("A cluster had over %d leases, or senders of slow LISTs, or over %d failing webhooks and resources. Further leases and senders were not judged, and the others count as one.",
			lease.MaxLeases, detect.MaxSubjects)
	case BoundStalls:
		return fmt.Sprintf("One incident has over %d stalls. The later ones count in it, but are not listed.", explain.MaxStalls)
	default:
		return fmt.Sprintf("A log has been catching up for %.0f minutes, or what waited for it filled max_held_mib. What other logs show is judged without it, and may be reported again.",
			order.LongestWait.Minutes())
	}
}
