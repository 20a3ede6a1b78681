package incident

import "github.com/klogtrace/klogtrace/internal/plaintext"

// A server logs its version as it starts, and then makes requests that no running one does (its post-start hooks).
func fitsRestart(s *scene) *Diagnosis {
	restarts := filter(s.outages, func(o *outage) bool { return o.started != nil })
	// A server that etcd fails is restarted by its liveness probe. The restart is then the effect.
	if len(restarts) == 0 || restarts[0].Start.Sub(s.Start) > shortestHole && s.storageClaims() != nil {
		return nil
	}
	d := blameServers(restarts)
	for _, o := range restarts {
		if o.stopped != nil {
			d.Evidence = append(d.Evidence, claim([]Line{o.stopped.Line, o.started.Line}, "The server on %s was shut down in order at %s, and started again at %s.",
				o.server.Label(), clock(o.stopped.End), clock(o.started.End)))
			continue
		}
		d.Evidence = append(d.Evidence, claim(append(o.edges(), o.started.Line), "The server on %s started again at %s, with no sign of a shutdown before.",
			o.server.Label(), clock(o.started.End)))
	}
	d.Advice = []string{
		"See why it stopped: kubectl -n kube-system logs --previous for its pod, the pod's Last State, and dmesg on " + d.Culprits[0].Name + " for an OOM kill.",
		"A controller that talks only to its own node's server loses its lease with it. Point it at the load balancer, or move the lead away first.",
	}
	return d
}

// The kernel accepts connections for a process that does not run. When it runs again it reads requests whose clients have left.
func fitsFrozen(s *scene) *Diagnosis {
	holes := filter(s.outages, func(o *outage) bool { return o.started == nil })
	if len(holes) == 0 {
		return nil
	}
	d := blameServers(holes)
	for _, o := range holes {
		d.Evidence = append(d.Evidence,
			claim(o.edges(), "The server on %s logged no request for %s, and did not restart.", o.server.Label(), seconds(o.Duration())),
			claim(linesOf(o.abandoned), "When it woke, the clients of %s had already left.", plaintext.Count(len(o.abandoned), "request")))
	}
	d.Advice = []string{
		"Look for what stopped the process on " + d.Culprits[0].Name + ": a paused or migrated machine, swapping (/proc/pressure/memory), or CPU steal and throttling.",
		"A hung disk under --audit-log-path does the same. Have the load balancer probe /readyz, so that clients leave such a server.",
	}
	return d
}

func blameServers(outages []*outage) *Diagnosis {
	var d Diagnosis
	for _, name := range distinct(outages, func(o *outage) string { return o.server.Label() }) {
		d.Culprits = append(d.Culprits, Culprit{ServerCulprit, name})
	}
	return &d
}

// edges are the last line before the hole and the first after it.
func (o *outage) edges() []Line {
	if o.before == nil {
		return nil
	}
	return []Line{o.before.Line, o.after.first.Line}
}
