package witness

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// An audit event does not name its server. But cat */audit.log starts over in time with each server's file.

const (
	// stepBack is further than one audit log goes back. A server holds a batch for its audit webhook for up to 30 s.
	stepBack = time.Minute
	// A part ends with at least leastPart events in order, which a file in no order never has. The last of maxParts takes the rest.
	leastPart, maxParts = 100, 64
)

type partKey struct {
	file   string
	writer telemetry.Writer
}

// part is the one that is being read.
type part struct {
	number, inOrder int
	reached         time.Time
	// hasLoopback says that it has the server's requests to itself, as a whole audit log does.
	hasLoopback bool
}

func (s *Saved) partOf(key partKey) *part {
	if s.parts == nil {
		s.parts = map[partKey]*part{}
	}
	return pick.Entry(s.parts, key)
}

// numberOf takes each entry in turn. A server's own lines are of the first part.
func (p *part) numberOf(e *decode.Entry) int {
	if e.Event == nil {
		return 0
	}
	switch {
	case p.reached.Sub(e.Time) <= stepBack:
		p.inOrder++
	case p.hasLoopback && p.inOrder >= leastPart && p.number < maxParts:
		*p = part{number: p.number + 1}
	default:
		p.inOrder = 0
	}
	p.reached, p.hasLoopback = evidence.Later(p.reached, e.Time), p.hasLoopback || e.Event.User == evidence.LoopbackUser
	return p.number
}
