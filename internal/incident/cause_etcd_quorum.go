package incident

import (
	"cmp"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// longestElection is how long a quorum needs to replace its leader. A follower waits for up to twice
// --election-timeout (raft's resetRandomizedElectionTimeout), and that is 1 s by default and seldom over 5 s.
const longestElection = 10 * time.Second

// longestChange adds etcd's time-out, which a write that was sent to the old leader waits out.
const longestChange = longestElection + 7*time.Second

func fitsLeaderChange(s *scene) *Diagnosis {
	elected, errors := s.signs.of(LeaderElected), s.signs.of(EtcdLeaderChanged)
	servers, blackout := s.blackout()
	d := &Diagnosis{Advice: []string{
		"Find out why the leader went away: the end of its log, its restart count, dmesg for an OOM kill, and etcd_network_peer_round_trip_time_seconds.",
		"Before planned work on a leader, run etcdctl move-leader, which takes no election.",
	}}
	switch {
	case len(elected) > 0 && elected[0].End.Sub(s.Start) <= longestElection && s.storageClaims() != nil:
		d.Evidence = []Claim{claim(linesOf(elected), "etcd elected %s as its new leader at %s.", s.member(elected[0].Name), clock(elected[0].End))}
	case len(elected) > 0, len(errors) == 0, len(s.signs.of(EtcdNoLeader)) > 0:
		return nil
	case servers > 0 && blackout > longestElection, s.Duration() > longestChange:
		return nil // a slow disk, or members that come back from a long absence, bring an election too
	}
	if lost := s.signs.of(LeaderLost); len(lost) > 0 {
		d.Culprits = []Culprit{{EtcdMemberCulprit, s.member(lost[0].Name)}}
		d.Evidence = append(d.Evidence, claim(linesOf(lost), "Its members had lost their leader, %s.", d.Culprits[0].Name))
	}
	d.Evidence = append(d.Evidence, s.storageClaims()...)
	return d
}

func (s *scene) member(id string) string {
	return cmp.Or(s.cluster.members[id], id)
}

// Without a quorum etcd answers nothing. A member that is left says "no leader" after three election timeouts (v3rpc's monitorLeader).
func fitsUnavailable(s *scene) *Diagnosis {
	claims := s.storageClaims()
	if claims == nil {
		return nil
	}
	servers, blackout := s.blackout()
	leaderless, elected := s.signs.of(EtcdNoLeader), s.signs.of(LeaderElected)
	var shown Claim
	switch {
	case len(leaderless) > 0:
		shown = claim(linesOf(leaderless), "etcd said that it had no leader.")
	case servers > 1 && blackout > longestElection && len(s.signs.of(EtcdLeaderChanged)) == 0:
		shown = claim(linesOf(s.Requests), "For %s none of %d servers got an answer from etcd.", seconds(blackout), servers)
	case len(elected) > 0 && s.wasLeaderless(elected[0]):
		shown = claim(linesOf(elected), "etcd had a leader again only after %s.", seconds(elected[0].End.Sub(s.Start)))
	default:
		return nil
	}
	return &Diagnosis{Evidence: append([]Claim{shown}, claims...), Advice: []string{
		"See which members were away: etcdctl endpoint status --cluster, and etcd_server_has_leader. Most of them must be up and reach each other.",
		"Look for what those share: a host, a zone, a switch, or a snapshot that paused their machines.",
	}}
}

// wasLeaderless tells a long election from a member that was away, and learns of the leader only when it is back.
func (s *scene) wasLeaderless(elected *Sign) bool {
	lost := s.signs.of(LeaderLost).from(elected.Writer)
	return len(lost) > 0 && elected.End.Sub(lost[0].End) > longestElection
}

// Every write needs etcd's quorum. So if another server kept serving, etcd was sound, and the fault lay on the way to it.
func fitsUnreachable(s *scene) *Diagnosis {
	claims := s.storageClaims()
	if claims == nil || len(s.Servers) != 1 || len(s.Stalls) == 0 || s.Duration() < shortestHole {
		return nil
	}
	cut := s.Servers[0]
	healthy := s.healthyBeside(cut)
	if healthy == nil || s.cluster.wasServing(cut, s.Period) {
		return nil
	}
	beside := claim(s.cluster.traffic[healthy].serving.in(s.Period).edges(), "The server on %s kept answering between these lines, and did not wait for etcd meanwhile.", healthy.Label())
	return &Diagnosis{Culprits: []Culprit{{ServerCulprit, cut.Label()}}, Evidence: append(claims, beside), Advice: []string{
		"From " + cut.Label() + ", test each address in its --etcd-servers with etcdctl endpoint health, and check its firewall, routes and conntrack table.",
		"If that list has only the local member, look at that member's log. Have the load balancer probe /readyz, so that clients leave such a server.",
	}}
}

// healthyBeside returns a server other than cut that served all through the incident, provided that no other waited for etcd.
func (s *scene) healthyBeside(cut *Writer) (healthy *Writer) {
	for _, r := range s.cluster.requestsIn(s.Period) {
		if r.Writer != cut && r.mayHaveWaitedForEtcd() {
			return nil
		}
	}
	for w := range s.cluster.traffic {
		if w != cut && s.cluster.wasServing(w, s.Period) && (healthy == nil || w.ID < healthy.ID) {
			healthy = w
		}
	}
	return healthy
}

// mayHaveWaitedForEtcd leaves out what is slow by nature, such as a large object. Few writes show where their time went, but a lease is never large.
func (r *Request) mayHaveWaitedForEtcd() bool {
	if !r.counts() || !r.IsSlow() || r.isList() || r.kind.deletesMany {
		return false
	}
	phase := r.Phase()
	return phase == attr.PhaseStorage || phase == Unknown && (r.kind.locks || r.Abandoned)
}
