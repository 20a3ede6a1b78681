package incident

import (
	"fmt"
	"time"
)

// Bounds on an Analyzer's state.
const (
	// MaxWriters bounds the writers that are tracked: a server, an etcd and two clients on each of 4,096 nodes.
	MaxWriters = 16_384
	// MaxHeld bounds the requests and signs that wait. Reaching it settles those that their log has left behind.
	MaxHeld = 250_000
	// MaxOpen is how long an incident that goes on is held back. What follows is reported as another.
	MaxOpen = 5 * time.Minute
	// maxDeadlines bounds the leases whose deadline is remembered: 100 controllers in each of 1,000 clusters.
	maxDeadlines = 100_000
)

// Bound names a bound that was reached.
type Bound string

// The bounds, by the names that metrics give them.
const (
	BoundWriters        Bound = "writers"
	BoundHeld           Bound = "held"
	BoundIncidentSize   Bound = "incident_size"
	BoundIncidentLength Bound = "incident_length"
	BoundDeadlines      Bound = "deadlines"
	BoundBacklog        Bound = "backlog"
)

// BoundMemory and BoundIncidentMemory are BoundHeld and BoundIncidentSize for Options.Memory.
const (
	BoundMemory         Bound = "memory"
	BoundIncidentMemory Bound = "incident_memory"
)

// Bounds lists them all.
var Bounds = []Bound{
	BoundWriters, BoundHeld, BoundIncidentSize, BoundIncidentLength, BoundDeadlines, BoundBacklog, BoundMemory, BoundIncidentMemory,
}

// Sentence says what reaching the bound did to the answer.
func (b Bound) Sentence() string {
	switch b {
	case BoundWriters:
		return fmt.Sprintf("There are over %d servers and other programs. Those that had been quiet longest were judged early and forgotten.", MaxWriters)
	case BoundHeld:
		return fmt.Sprintf("Over %d requests and lines were waiting. The older ones were judged without the logs read after them.", MaxHeld)
	case BoundIncidentSize:
		return fmt.Sprintf("One incident passed the bound of %d requests and lines. It was cut in two, so its verdicts may be too mild.", MaxHeld)
	case BoundDeadlines:
		return fmt.Sprintf("Over %d leases showed their deadlines, which were then forgotten. Until a lease shows its own again, it is judged by the default.", maxDeadlines)
	case BoundBacklog:
		return fmt.Sprintf("A log has been catching up for %.0f minutes, or has over %d files. What other logs show is reported without it, and may be reported again.",
			MaxOpen.Minutes(), maxFiles)
	case BoundMemory:
		return "The requests and lines that were waiting filled the memory that is set aside for them. The older ones were judged without the logs read after them."
	case BoundIncidentMemory:
		return "What went on at one time filled that memory alone. It was cut in two, so its verdicts may be too mild."
	default:
		return fmt.Sprintf("An incident has gone on for %.0f minutes. It is reported now, and its rest as another.", MaxOpen.Minutes())
	}
}
