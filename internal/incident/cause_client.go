package incident

import (
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// A holder asks every retry period, and a kubelet every 10 s, whatever answer it gets (client-go's renew, and component-helpers' lease controller).
// So if nothing of it arrives at a server that serves others, the fault is on its side.
func fitsClient(s *scene) *Diagnosis {
	if s.family.silent == "" {
		return fitsOneSlowClient(s)
	}
	var d Diagnosis
	for _, l := range s.losses {
		culprit, advice := Culprit{ClientCulprit, l.client.String()}, "Read the log of "+l.client.String()+" for that time. Time-outs mean that its network was cut; silence, that it was paused, throttled or stopped."
		if l.Purpose == apipath.NodeHeartbeat {
			culprit, advice = Culprit{NodeCulprit, l.Name}, "On "+l.Name+", read journalctl -u kubelet for that time, and check its network, memory and uptime."
		}
		if len(d.Culprits) == 0 || d.Culprits[len(d.Culprits)-1] != culprit {
			d.Culprits = append(d.Culprits, culprit)
		}
		if len(d.Evidence) < maxTold {
			d.Advice = append(d.Advice, advice)
			d.Evidence = append(d.Evidence, claim([]Line{l.before.Line}, "No request for %s came from %s in the %v after its last renewal, while the server on %s served others.",
				l.FullName(), l.client, l.Deadline.Length, l.Server.Label()))
		}
	}
	return &d
}

func fitsOneSlowClient(s *scene) *Diagnosis {
	if len(s.Requests) == 0 || len(s.Servers) != 1 || len(s.outages)+len(s.hungCalls()) > 0 || s.family.webhook != "" {
		return nil
	}
	client := s.Requests[0].process()
	// Time that is known to have gone somewhere in the server is not the client's doing, nor is an error that the server chose.
	unexplained := all(s.Requests, func(r *Request) bool {
		return r.process() == client && r.Phase() == Unknown && r.IsSlow() && !r.isList() && (r.Failure == "" || r.Abandoned)
	})
	if client.Program == "" || !unexplained || s.storageClaims() != nil || !s.cluster.wasServing(s.Servers[0], s.Period) {
		return nil
	}
	others := s.cluster.traffic[s.Servers[0]].serving.in(s.Period).edges()
	return &Diagnosis{
		Culprits: []Culprit{{ClientCulprit, client.String()}},
		Evidence: []Claim{
			claim(linesOf(s.Requests), "Only %s was slow, in %s.", client, plaintext.Count(len(s.Requests), "request")),
			claim(others, "The server answered others quickly between these lines, so it did not stall."),
		},
		Advice: []string{"Check the network and the CPU throttling of " + client.String() + ", and any webhook that matches only its requests."},
	}
}
