package kubeapiserverlogreceiver

import (
	"net/http"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// maxHeld bounds the elections whose holder is remembered. Past it all are forgotten, and each one's next renewal is kept.
const maxHeld = 10_000

// holders has the last renewal of each election's lease, by the hash of its path.
type holders map[uint64]renewal

type renewal struct {
	client uint64
	at     time.Time
	// pause is the time since the one before.
	pause time.Duration
}

// isWorthReading is IsNotable without the requests for leases that went as they always do.
func (h *holders) isWorthReading(e *audit.Event) bool {
	switch isLock := e.Target.Resource == "leases" || e.Target.IsLock(e.UserAgent); {
	case !isLock:
		return e.IsNotable() && e.Verb != "watch"
	case !e.IsLast() || audit.IsRead(e.Verb):
		return e.HasSpan() || e.Failed()
	case e.Verb != "update":
		return true
	default:
		isElection := e.Target.LeasePurpose() == apipath.LeaderElection || !e.Target.IsLease()
		return isElection && e.Status == http.StatusOK && h.changesHands(e) || e.HasSpan() || e.Failed()
	}
}

// changesHands is true too after a long pause, since a holder that was restarted has the same address.
func (h *holders) changesHands(e *audit.Event) bool {
	const leastPause = 5 * time.Second
	if *h == nil || len(*h) >= maxHeld {
		*h = holders{}
	}
	lease := xxhash.Sum64String(e.Path)
	last, next := (*h)[lease], renewal{client: xxhash.Sum64String(e.User + " " + e.Client), at: e.At}
	if last.client == next.client {
		next.pause = e.At.Sub(last.at)
	}
	(*h)[lease] = next
	return last.client != next.client || next.pause > max(2*last.pause, leastPause)
}
