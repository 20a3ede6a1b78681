package detect

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/incident/traffic"
)

const (
	// longestElection is how long a quorum needs to replace its leader. A follower waits for up to twice
	// --election-timeout (raft's resetRandomizedElectionTimeout), and that is 1 s by default and seldom over 5 s.
	longestElection = 10 * time.Second
	// longestChange adds etcd's time-out, which a write that was sent to the old leader waits out.
	longestChange = longestElection + 7*time.Second
	// notableWait is more than load alone makes a small write wait.
	notableWait = time.Second
)

// nameState tells the three states apart in which etcd serves no one, by what only each of them shows.
func (e *episode) nameState() {
	servers, blackout := e.blackout()
	if servers > 0 && e.Requests.Failed.Count > 0 {
		e.Blackout = blackout
	}
	if !e.isLeaderChange(servers, blackout) && !e.isUnreachable() {
		e.checkQuorum(servers, blackout)
	}
}

func (e *episode) become(kind Kind, lines []evidence.Line, format string, args ...any) {
	e.Kind, e.Says = kind, slices.Insert(e.Says, 0, evidence.Claimf(lines, format, args...))
}

func (e *episode) raft(kind evidence.SignKind) []*spell {
	return near(e.signs(kind), e.Period, evidence.Skew)
}

func (e *episode) member(part *spell) string {
	return cmp.Or(e.members[part.subject], part.subject)
}

// blackout returns how many servers log every request, and the longest time in which none of them served any.
func (e *episode) blackout() (servers int, longest time.Duration) {
	var served []evidence.Period
	for _, server := range e.Detector.Servers {
		if len(server.Active.In(e.Period)) == 0 {
			continue
		}
		servers++
		for _, stretch := range server.Serving.In(e.Period) {
			served = append(served, stretch.Period)
		}
	}
	for _, part := range near(e.madeOf(answers), e.Period, 0) {
		served = append(served, part.Period)
	}
	slices.SortFunc(served, func(a, b evidence.Period) int { return a.Start.Compare(b.Start) })
	return servers, evidence.LongestGap(served, e.Period)
}

func (e *episode) isLeaderChange(servers int, blackout time.Duration) bool {
	elected, errors := e.raft(evidence.LeaderElected), linesOf(ofKinds(e.parts, evidence.EtcdLeaderChanged))
	// A slow disk, or members that come back from a long absence, bring an election too.
	isBrief := e.Duration() <= longestChange && (servers == 0 || blackout <= longestElection)
	switch lines := linesOf(elected); {
	case len(elected) > 0 && elected[0].End.Sub(e.Start) <= longestElection:
		e.become(LeaderChange, lines.Lines(), "etcd elected %s as its new leader at %s.", e.member(elected[0]), evidence.TimeOfDay(elected[0].End))
	case len(elected) == 0 && errors.Count > 0 && isBrief && len(ofKinds(e.parts, evidence.EtcdNoLeader)) == 0:
		e.become(LeaderChange, errors.Lines(), "etcd said that its leader had changed.")
	default:
		return false
	}
	if lost := e.raft(evidence.LeaderLost); len(lost) > 0 {
		lines := linesOf(lost)
		e.Culprits = []Culprit{{EtcdMemberCulprit, e.member(lost[0])}}
		e.say(lines.Lines(), "Its members had lost their leader, %s.", e.member(lost[0]))
	}
	return true
}

// Every write needs etcd's quorum. So if another server kept serving, etcd was sound, and the fault lay on the way to it.
func (e *episode) isUnreachable() bool {
	wasHit := func(part *spell) bool {
		return part.of == etcdWaits && part.requests.Longest >= notableWait || part.of == crowded && part.requests.Failed.Count > 0 || part.sign.IsEtcdError()
	}
	hit := pick.Groups(pick.Where(e.parts, wasHit), writerOf)
	if len(hit) != 1 || e.Duration() < evidence.ShortestHole {
		return false
	}
	cut, own := hit[0][0].writer, evidence.Whole(hit[0])
	hasStall := slices.ContainsFunc(e.own(crowded), func(part *spell) bool { return part.writer == cut })
	healthy := pick.Where(e.Detector.Servers, func(other *traffic.Server) bool { return other.WasServing(own) })
	if !hasStall || len(healthy) == 0 || e.Detector.Servers.Of(cut).WasServing(own) {
		return false
	}
	e.Server, e.Servers, e.Culprits = cut, evidence.Writers{cut}, []Culprit{{ServerCulprit, cut.Label()}}
	e.become(Unreachable, healthy[0].Serving.In(own).Edges(), "Only the server on %s waited for etcd. That on %s kept answering between these lines.", cut.Label(), healthy[0].Label())
	return true
}

// Without a quorum etcd answers nothing. A member that is left says "no leader" after three election timeouts (v3rpc's monitorLeader).
func (e *episode) checkQuorum(servers int, blackout time.Duration) {
	leaderless, elected := ofKinds(e.parts, evidence.EtcdNoLeader), e.raft(evidence.LeaderElected)
	switch lines := linesOf(leaderless); {
	case len(leaderless) > 0:
		e.become(Unavailable, lines.Lines(), "etcd said that it had no leader.")
		if servers == 0 {
			e.Blackout = evidence.Whole(leaderless).Duration()
		}
	case servers > 1 && blackout > longestElection && len(ofKinds(e.parts, evidence.EtcdLeaderChanged)) == 0:
		e.become(Unavailable, e.Requests.All.Lines(), "For %s none of %d servers got an answer from etcd.", evidence.Seconds(blackout), servers)
	case len(elected) > 0 && e.wasLeaderless(elected[0]):
		e.become(Unavailable, elected[0].lines.Lines(), "etcd had a leader again only after %s.", evidence.Seconds(elected[0].End.Sub(e.Start)))
	}
}

// wasLeaderless tells a long election from a member that was away, and learns of the leader only when it is back.
func (e *episode) wasLeaderless(elected *spell) bool {
	lost := pick.Where(e.raft(evidence.LeaderLost), func(part *spell) bool { return part.writer == elected.writer })
	return len(lost) > 0 && elected.End.Sub(lost[0].End) > longestElection
}
