package detect

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const (
	// ManyNodes do not fail by themselves at once. One that does takes its pods' leases with it, so only nodes count.
	ManyNodes = 3
	// oneBeat is how far apart the last renewals of nodes lie that are cut off at the same moment.
	oneBeat = 12 * time.Second
	// maxTold bounds the leases of a symptom that get a claim of their own.
	maxTold = 5
)

// Troubles returns the symptoms as a lease's verdict sees them.
func Troubles(symptoms []*Symptom) (troubles []lease.Trouble) {
	for _, s := range symptoms {
		if s.Faint && s.Kind != Restart || s.IsBackground() || s.Kind == Known || s.Kind == Exit {
			continue
		}
		isOutage := !s.Down.IsZero() && !s.Planned
		troubles = append(troubles, lease.Trouble{Period: s.Period, Server: s.Server, IsStall: s.Kind == Stalled, IsOutage: isOutage, HitRequests: s.Requests.All.Count > 0})
	}
	return troubles
}

// IsBackground reports what fails all day, and so lies beside every fault by chance.
func (s *Symptom) IsBackground() bool {
	return s.Kind == Loop || s.Kind == Webhook && s.Habit.Duration() >= LastingWebhook
}

// OfLeases returns the symptoms of gaps that have a verdict. others are the servers' own.
func (d *Detector) OfLeases(gaps []*lease.Gap, others []*Symptom) []*Symptom {
	var harms []*Symptom
	for _, g := range gaps {
		if !g.Silent {
			harms = append(harms, harm(g))
		}
	}
	silent := pick.Where(gaps, func(g *lease.Gap) bool { return g.Silent })
	return slices.Concat(harms, findSilences(silent), d.findSlowClients(slices.Concat(harms, others)))
}

func ofGaps(kind Kind, gaps ...*lease.Gap) *Symptom {
	s := &Symptom{Kind: kind, Gaps: gaps, Subject: gaps[0].Lease.FullName(), Faint: !slices.ContainsFunc(gaps, (*lease.Gap).IsTrouble)}
	for _, g := range gaps {
		s.Servers, s.Noticed = s.Servers.With(g.Server).With(g.Tries.Servers...), evidence.Later(s.Noticed, g.Noticed)
	}
	return s
}

// harm is a lease that was lost, or whose requests were slow or failed.
func harm(g *lease.Gap) *Symptom {
	h, tries := ofGaps(Harm, g), &g.Tries
	h.Period, h.Obstacle = g.Decisive, tries.Obstacle
	if tries.Count > 0 {
		h.Period = tries.Period
	}
	if len(h.Servers) == 1 {
		h.Server = h.Servers[0]
	}
	h.Requests.All.Add(tries.First)
	h.Requests.All.Count, h.Requests.Locks, h.Requests.Reads = tries.Count, tries.Count, tries.Reads
	h.Requests.Client, h.Requests.Unexplained = tries.Process, tries.Unexplained
	if tries.Obstacle == evidence.Unnamed {
		h.Waited.Others = tries.Count - tries.Failed
	}
	return h
}

// A holder asks every retry period, and a kubelet every 10 s, whatever answer it gets (client-go's renew, and component-helpers' lease controller).
// So if nothing of it arrives at a server that serves others, the fault is on its side.
func findSilences(gaps []*lease.Gap) (found []*Symptom) {
	nodes := pick.Where(gaps, isOfNode)
	for len(nodes) > 0 {
		n := 1
		for n < len(nodes) && nodes[n].Start.Sub(nodes[n-1].Start) <= oneBeat {
			n++
		}
		if n >= ManyNodes {
			onset := evidence.Between(nodes[0].Start, nodes[n-1].Start.Add(oneBeat))
			isPart := func(g *lease.Gap) bool {
				return !g.Start.After(onset.End) && g.Decisive.Near(onset, 0) && (!isOfNode(g) || onset.Near(evidence.Instant(g.Start), 0))
			}
			found = append(found, cutOff(pick.Where(gaps, isPart), onset.Start))
			gaps = slices.DeleteFunc(gaps, isPart)
		}
		nodes = nodes[n:]
	}
	for _, own := range pick.Groups(gaps, culpritOf) {
		for _, together := range evidence.Chains(own, evidence.Skew) {
			found = append(found, silence(Silence, together))
		}
	}
	return found
}

func isOfNode(g *lease.Gap) bool {
	return g.Purpose() == apipath.NodeHeartbeat
}

func culpritOf(g *lease.Gap) Culprit {
	if isOfNode(g) {
		return Culprit{NodeCulprit, g.Lease.Name}
	}
	return Culprit{ClientCulprit, g.Holder}
}

func silence(kind Kind, gaps []*lease.Gap) *Symptom {
	s := ofGaps(kind, gaps...)
	s.Culprits = []Culprit{culpritOf(gaps[0])}
	for _, g := range gaps {
		s.Cover(g.Absence())
	}
	for _, g := range gaps[:min(len(gaps), maxTold)] {
		s.say([]evidence.Line{g.LastRenewed}, "No request for %s came from %s in the %v after its last renewal, while the server on %s served others.",
			g.Lease.FullName(), g.Holder, g.Deadline.Length, g.Server.Label())
	}
	return s
}

// cutOff is many clients that fall silent at once. None of them is to blame.
func cutOff(gaps []*lease.Gap, onset time.Time) *Symptom {
	nodes := pick.Where(gaps, isOfNode)
	s := ofGaps(CutOff, gaps...)
	s.Period, s.Subject = evidence.Between(onset, evidence.Whole(nodes).End), ""
	var lines []evidence.Line
	for _, g := range nodes {
		lines = append(lines, g.LastRenewed)
	}
	who := plaintext.Count(len(nodes), "node")
	if others := len(gaps) - len(nodes); others > 0 {
		who += " and " + plaintext.Count(others, "other client")
	}
	s.say(lines, "%s fell silent after these renewals, while the servers served others.", who)
	return s
}

// findSlowClients finds the times in which only one client's requests were slow, for no reason that the server shows.
func (d *Detector) findSlowClients(symptoms []*Symptom) (found []*Symptom) {
	hit := pick.Where(symptoms, func(s *Symptom) bool {
		return s.Kind == Harm && !s.Faint || s.Kind == Failures && s.Failing || s.Kind == Stalled || !s.Down.IsZero() || s.Kind >= LeaderChange && s.Kind <= StorageWait
	})
	for _, together := range evidence.Chains(hit, evidence.Skew) {
		client, servers, whole := together[0].Requests.Client, together[0].Servers, evidence.Whole(together)
		isItsOwn := func(s *Symptom) bool {
			t := &s.Requests
			return (s.Kind == Harm || s.Kind == Failures) && t.Client == client && t.Others == 0 && t.Unexplained == t.All.Count && slices.Equal(s.Servers, servers)
		}
		if client.Program == "" || len(servers) != 1 || !pick.All(together, isItsOwn) || !d.Servers.Of(servers[0]).WasServing(whole) {
			continue
		}
		s := &Symptom{Kind: SlowClient, Period: whole, Noticed: together[0].Noticed, Servers: servers, Faint: true, Culprits: []Culprit{{ClientCulprit, client.String()}}}
		s.Requests.Client = client
		s.say(d.Servers.Of(servers[0]).Serving.In(whole).Edges(), "Only %s was slow. The server answered others quickly between these lines.", client)
		found = append(found, s)
	}
	return found
}
