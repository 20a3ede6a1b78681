package detect

import (
	"slices"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/incident/traffic"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// manyLate is how many lines about late heartbeats show a member that keeps being held up. Each has one for every peer.
const manyLate = 10

// A leader's heartbeat is a second late only if a sync took as long, which it would log, or if its process did not run.
// If the server on its node was held up with it, the fault is that node's.
func findHostStalls(s *scene) (found []*Symptom) {
	for _, late := range s.signs(evidence.LateHeartbeat) {
		isOwn := func(part *spell) bool { return part.writer.Node == late.writer.Node }
		if late.writer.Node == "" || slices.ContainsFunc(near(s.signs(evidence.SlowSync), late.Period, errorGap), isOwn) {
			continue
		}
		wasStarved := late.lines.Count >= manyLate && slices.ContainsFunc(near(s.madeOf(crowded), late.Period, 0), isOwn)
		if !wasStarved && !s.pausedWith(late) {
			continue
		}
		h := newSymptom(HostStall, late)
		h.Faint, h.Culprits = true, []Culprit{{NodeCulprit, late.writer.Node}}
		h.say(late.lines.Lines(), "etcd on %s logged %s, up to %s, with no slow sync. The server there was held up with it.",
			late.writer.Node, plaintext.Count(late.lines.Count, "late heartbeat"), evidence.Seconds(late.longest))
		found = append(found, h)
	}
	return found
}

// findPausedHosts is for a member that was no leader, and so sent no heartbeats. Its peers say that it hung, while the server beside it logged nothing.
func findPausedHosts(s *scene) (found []*Symptom) {
	hung := pick.Where(s.signs(evidence.KnownError), func(part *spell) bool { return part.problem == "etcd_member_stalled" })
	for _, server := range s.Servers {
		for i := 1; i < len(server.Active); i++ {
			freeze := s.freeze(server.Active[i-1], server.Active[i])
			if freeze == nil {
				continue
			}
			beside := pick.Where(near(hung, freeze.Down, 0), func(part *spell) bool { return s.members[part.subject] == server.Label() })
			if len(beside) == 0 {
				continue
			}
			h := &Symptom{Kind: HostStall, Period: freeze.Down, Faint: true, Noticed: freeze.Noticed, Culprits: []Culprit{{NodeCulprit, server.Label()}}}
			lines := linesOf(beside)
			h.say(lines.Lines(), "etcd on %s did not answer its peers, while the server there logged nothing.", server.Label())
			found = append(found, h)
		}
	}
	return found
}

// pausedWith reports a hole in the audit log of the same node, which began and ended as the member's did.
func (s *scene) pausedWith(late *spell) bool {
	isTheSame := func(hole evidence.Period) bool {
		return hole.End.Sub(late.End).Abs() <= evidence.Release && hole.Start.Sub(late.Start).Abs() <= evidence.Skew
	}
	return slices.ContainsFunc(s.Servers, func(server *traffic.Server) bool {
		return server.Node == late.writer.Node && slices.ContainsFunc(server.Active.Holes(late.Period), isTheSame)
	})
}
