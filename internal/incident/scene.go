package incident

import (
	"slices"
	"time"
)

// scene is an incident with all else that the cluster's logs show of its time.
type scene struct {
	*Incident
	cluster *cluster
	// signs hides the incident's own, which are among these.
	signs signList
}

func (c *cluster) sceneOf(i *Incident) *scene {
	if i.isLoop() { // what else was logged in so long a time is chance
		return &scene{Incident: i, cluster: c}
	}
	return &scene{Incident: i, cluster: c, signs: c.signs.within(i.Period, skew)}
}

// etcdOwnWord are the signs in which etcd or kine itself reports trouble.
var etcdOwnWord = append([]SignKind{SlowSync, SlowSQL}, etcdErrors...)

// hitOnlyWrites overlooks a few LISTs that were answered, since a large one is slow at any time.
// Beside any write, it overlooks all those that the cluster has all day.
func (s *scene) hitOnlyWrites() bool {
	hasWrites := !all(s.Requests, (*Request).isRead)
	lists := 0
	for _, r := range s.Requests {
		wasHit := r.isRead() && (r.IsSlow() || r.wasRefused())
		if !wasHit {
			continue
		}
		if !r.isList() || r.Failure != "" {
			return false
		}
		if !r.isUsual || !hasWrites {
			lists++
		}
	}
	return lists*2 <= len(s.Requests)
}

func (s *scene) inPhase(phase string) []*Request {
	return filter(s.Requests, func(r *Request) bool { return r.Phase() == phase })
}

// blackout returns how many servers log every request, and the longest time in which none of them served any.
func (s *scene) blackout() (servers int, longest time.Duration) {
	var serving []Period
	for _, t := range s.cluster.traffic {
		if len(t.active.in(s.Period)) == 0 {
			continue
		}
		servers++
		for _, part := range t.serving.in(s.Period) {
			serving = append(serving, part.Period)
		}
	}
	// A slow answer shows that etcd was there as well as a quick one does.
	for _, r := range s.Requests {
		if r.Failure == "" && !r.isList() {
			serving = append(serving, Instant(r.End))
		}
	}
	slices.SortFunc(serving, func(a, b Period) int { return a.Start.Compare(b.Start) })
	covered := s.Start
	for _, part := range serving {
		longest = max(longest, part.Start.Sub(covered))
		covered = later(covered, part.End)
	}
	return servers, max(longest, s.End.Sub(covered))
}

// severity follows the worst that came of the incident. Planned work is minor unless a lease was lost in it.
func (s *scene) severity() string {
	atRisk := slices.ContainsFunc(s.Leases, func(l *Lease) bool { return l.Verdict == AtRisk })
	failed := slices.ContainsFunc(s.Requests, (*Request).wasRefused) || s.Cause.Reason == "server_frozen"
	// Without the audit log, a webhook's own line is all that shows the request to have failed.
	failed = failed || slices.ContainsFunc(s.Incident.signs, func(sign *Sign) bool { return sign.Closed })
	switch {
	case slices.ContainsFunc(s.Leases, (*Lease).IsLost):
		return Critical
	case s.isUpkeep():
		return Minor
	case atRisk, failed, s.Cause.Name == causeStorage && len(s.signs.of(etcdOwnWord...)) > 0:
		return Major
	default:
		return Minor
	}
}

// isUpkeep reports whether a server or an etcd member was stopped in order, and nothing shows another fault.
func (s *scene) isUpkeep() bool {
	switch s.Cause.Reason {
	case "server_restart":
		return all(s.outages, func(o *outage) bool { return o.stopped != nil })
	case "etcd_no_space", "etcd_slow_disk", "sql_slow", "server_frozen":
		return false
	}
	// etcd drains its connections for some seconds after the signal.
	const drain = 15 * time.Second
	stops := s.cluster.signs.within(Period{s.Start.Add(-drain), s.Start.Add(aftermath)}, 0).of(EtcdStopping, ServerStopping)
	return len(stops) > 0 && (s.Cause.Name == causeStorage || s.Cause.Name == Unknown) && s.Duration() <= shutDown
}
