package incident

import (
	"maps"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/incident/traffic"
)

// A dead server and a collector that is being replaced are both silent. All here goes by the time of arrival, which no node's clock can skew.

const (
	// ownRenewal is longer than any running server waits to renew its own lease.
	ownRenewal = 11 * time.Second
	// nextWord is the longest pause of a collector that is still there.
	nextWord = 6 * time.Second
	// replacement is longer than it takes to replace a collector.
	replacement = time.Minute
	// A log that lacks the server's own lease must have been busy for so long to be missed.
	longBusy = 5 * time.Minute
)

// hearing says when a cluster's nodes and audit logs were last heard from.
type hearing struct {
	nodes  map[string]*spellOfWords
	audits map[*evidence.Writer]*spellOfWords
}

// spellOfWords is a time in which something came without a pause.
type spellOfWords struct {
	evidence.Period
	// lag is how far an audit log was behind the clock when it began.
	lag time.Duration
}

func newHearing() hearing {
	return hearing{map[string]*spellOfWords{}, map[*evidence.Writer]*spellOfWords{}}
}

func (h hearing) noteNode(name string, clock time.Time) {
	node := pick.Entry(h.nodes, name)
	if clock.Sub(node.End) > nextWord {
		node.Start = clock
	}
	node.End = clock
}

// noteAudit starts anew while the log gains on the clock, since a backlog can end anywhere.
func (h hearing) noteAudit(w *evidence.Writer, reached, clock time.Time) {
	audit, lag := pick.Entry(h.audits, w), clock.Sub(reached)
	if clock.Sub(audit.End) > ownRenewal || (lag-audit.lag).Abs() > nextWord {
		audit.Start, audit.lag = clock, lag
	}
	audit.End = clock
}

// silent returns the servers that should have been heard from by now. now is the analysis's time.
func (h hearing) silent(servers traffic.Servers, now, clock time.Time) map[*evidence.Writer]detect.Hush {
	maps.DeleteFunc(h.nodes, func(_ string, node *spellOfWords) bool { return clock.Sub(node.End) > nextWord })
	var hushes map[*evidence.Writer]detect.Hush
	for _, server := range servers {
		audit := h.audits[server.Writer]
		if audit == nil || !isMissed(server, audit) {
			continue
		}
		hush := detect.Hush{Length: clock.Sub(audit.End), Noticed: now, IsProven: h.readInVain(server.Node, audit) > ownRenewal}
		if !hush.IsProven && (hush.Length < replacement || !h.hearsAnyServer(clock)) {
			continue
		}
		if hushes == nil {
			hushes = map[*evidence.Writer]detect.Hush{}
		}
		hushes[server.Writer] = hush
	}
	return hushes
}

func isMissed(server *traffic.Server, audit *spellOfWords) bool {
	if server.RenewsOwnLease() {
		return audit.Duration() >= evidence.ShortestHole
	}
	return audit.Duration() >= longBusy
}

// readInVain is how long the node's collector has been there with no word of the audit log. One with no name can be any node's.
func (h hearing) readInVain(name string, audit *spellOfWords) (longest time.Duration) {
	for _, node := range []*spellOfWords{h.nodes[name], h.nodes[""]} {
		if node != nil {
			longest = max(longest, node.End.Sub(evidence.Later(node.Start, audit.End)))
		}
	}
	return longest
}

// hearsAnyServer is false when the fault lies on the way here, or the cluster has moved to another gateway.
func (h hearing) hearsAnyServer(clock time.Time) bool {
	for _, audit := range h.audits {
		if clock.Sub(audit.End) <= ownRenewal && audit.Duration() >= replacement/2 {
			return true
		}
	}
	return false
}
