package incident

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// placeLosses gives each loss to the incident that explains it. One that none explains is an incident itself, if it is proven.
func (c *cluster) placeLosses(incidents []*Incident, losses []*loss) (placed []*Incident, unjudged []*Gap) {
	if len(losses) == 0 {
		return chain(incidents, skew), nil
	}
	attempts := lastAttempts(incidents)
	faults := slices.DeleteFunc(slices.Clone(incidents), c.isBackground)
	var alone []*Incident
	for _, l := range losses {
		isUnexplained := func(hole Period) bool { return !anyCovers(faults, hole) }
		l.doubted = !l.Confessed && (l.doubted || slices.ContainsFunc(l.holes, isUnexplained))
		var askedIn []*Incident
		for _, a := range attempts[asker{l.target(), l.client}] {
			// A holder that stopped asking early may only have turned to another server.
			if waited := a.ended.Sub(l.Start); waited > 0 && (l.proven || waited >= l.Deadline.Length*3/4) {
				askedIn = append(askedIn, a.in)
			}
		}
		home := l.closest(askedIn, l.Deadline.Length/2)
		if home == nil && !l.silent {
			home = l.closest(filter(faults, l.couldBeDueTo), skew)
		}
		own := &Incident{Period: l.decisive, losses: []*loss{l}, signs: l.signs}
		switch {
		case home != nil:
			own.Period = home.Period // the lease's clock began before the fault, and may run on after it
			home.absorb(own)
		case l.doubt == doubtLongWait && !l.Confessed:
			unjudged = append(unjudged, l.unjudged(doubtLongWait))
		case l.wasReleased && !l.Confessed:
		case l.doubted:
			unjudged = append(unjudged, l.unjudged(doubtHole))
		case l.proven && l.silent:
			own.Period, own.family = l.absence(), family{silent: l.client.Address + "/"}
			alone = append(alone, own)
		case l.proven:
			alone = append(alone, own)
		case l.pause.Duration() > 0 && l.closest(faults, skew) == nil && !c.hadFaultNear(l.decisive):
			l.Verdict, l.Period = Delayed, l.pause
			own.Period, own.family = l.pause, family{silent: l.client.Address + "/"}
			alone = append(alone, own)
		default:
			unjudged = append(unjudged, l.unjudged(l.doubt))
		}
	}
	return chain(append(incidents, alone...), skew), unjudged
}

func (l *loss) unjudged(why doubt) *Gap {
	return &Gap{Period: l.gap, Lease: l.target(), doubt: why, before: l.before}
}

// asker is one client of one lease.
type asker struct {
	lease  apipath.Target
	client Client
}

// attempt is an asker's last request in one incident.
type attempt struct {
	in    *Incident
	ended time.Time
}

// lastAttempts keeps one for each incident, since each of an asker's losses goes over them all.
func lastAttempts(incidents []*Incident) map[asker][]attempt {
	attempts := map[asker][]attempt{}
	for _, i := range incidents {
		for _, r := range i.Requests {
			lease, isLease := r.lease()
			if !isLease {
				continue
			}
			key := asker{lease, r.process()}
			own := attempts[key]
			if last := len(own) - 1; last >= 0 && own[last].in == i {
				own[last].ended = later(own[last].ended, r.End)
				continue
			}
			attempts[key] = append(own, attempt{i, r.End})
		}
	}
	return attempts
}

// anyCovers reports whether an incident accounts for at least half of p.
func anyCovers(incidents []*Incident, p Period) bool {
	return slices.ContainsFunc(incidents, func(i *Incident) bool { return i.overlap(p) >= p.Duration()/2 })
}

// absence is how long a silent holder is known to have been away. An elector's lease does not wait for it.
func (l *loss) absence() Period {
	if l.Purpose != apipath.NodeHeartbeat && l.Duration() > longestLease*l.Deadline.Length {
		return l.decisive
	}
	return l.Period
}

// couldBeDueTo asks more of a loss that is not proven: its holder may only have been stopped, or the log may have a hole.
func (l *loss) couldBeDueTo(i *Incident) bool {
	if l.doubted && len(i.Requests) == 0 {
		return false
	}
	if l.proven {
		// A node's grace is long, so a short fault that falls into it is chance.
		return l.Deadline.Length <= 2*DefaultElectionDeadline || i.overlap(l.decisive) >= l.decisive.Duration()/3
	}
	return slices.ContainsFunc(i.outages, func(o *outage) bool {
		return o.server == l.Server && o.stopped == nil && o.overlap(l.decisive) >= l.Deadline.Length
	})
}

// closest returns the incident that covers most of the decisive time, if any comes within gap of it.
func (l *loss) closest(incidents []*Incident, gap time.Duration) *Incident {
	near := filter(incidents, func(i *Incident) bool { return i.near(l.decisive, gap) })
	if len(near) == 0 {
		return nil
	}
	return slices.MaxFunc(near, func(a, b *Incident) int { return int(a.overlap(l.decisive) - b.overlap(l.decisive)) })
}
