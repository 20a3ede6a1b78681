package incident

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

const (
	// skew is how far two machines' clocks may differ.
	skew = 2 * time.Second
	// aftermath is how soon after a fault a trouble with no cause of its own is put down to it.
	aftermath = 10 * time.Second
)

// chain joins the troubles of one family that have at most gap between them, and sorts them by start.
func chain(troubles []*Incident, gap time.Duration) (chained []*Incident) {
	slices.SortStableFunc(troubles, func(a, b *Incident) int { return a.Start.Compare(b.Start) })
	latest := map[family]*Incident{}
	for _, t := range troubles {
		if open := latest[t.family]; open != nil && open.near(t.Period, gap) {
			open.absorb(t)
			continue
		}
		latest[t.family] = t
		chained = append(chained, t)
	}
	return chained
}

// placeLosses gives each loss to the incident that explains it. One that none explains is an incident itself, if it is proven.
func placeLosses(incidents []*Incident, losses []*loss) []*Incident {
	if len(losses) == 0 {
		return chain(incidents, skew)
	}
	type attempt struct {
		*Request
		in *Incident
	}
	type asker struct {
		lease  apipath.Target
		client Client
	}
	attempts := map[asker][]attempt{}
	for _, i := range incidents {
		for _, r := range i.Requests {
			if lease, isLease := r.lease(); isLease {
				key := asker{lease, r.process()}
				attempts[key] = append(attempts[key], attempt{r, i})
			}
		}
	}
	var alone []*Incident
	for _, l := range losses {
		l.doubted = l.doubted || slices.ContainsFunc(l.holes, func(hole Period) bool { return !anyCovers(incidents, hole) })
		var askedIn []*Incident
		for _, a := range attempts[asker{l.target(), l.client}] {
			// A holder that stopped asking early may only have turned to another server.
			if waited := a.End.Sub(l.Start); waited > 0 && (l.proven || waited >= l.Deadline.Length*3/4) {
				askedIn = append(askedIn, a.in)
			}
		}
		home := l.closest(askedIn, l.Deadline.Length/2)
		if home == nil && !l.silent {
			home = l.closest(filter(incidents, l.couldBeDueTo), skew)
		}
		own := &Incident{Period: l.decisive, losses: []*loss{l}, signs: l.signs}
		switch {
		case home != nil:
			own.Period = home.Period // the lease's clock began before the fault, and may run on after it
			home.absorb(own)
		case l.doubted:
		case l.proven && l.silent:
			own.Period, own.family = l.absence(), family{silent: l.client.Address + "/"}
			alone = append(alone, own)
		case l.proven:
			alone = append(alone, own)
		case l.pause.Duration() > 0 && l.closest(incidents, skew) == nil:
			l.Verdict, l.Period = Delayed, l.pause
			own.Period, own.family = l.pause, family{silent: l.client.Address + "/"}
			alone = append(alone, own)
		}
	}
	return chain(append(incidents, alone...), skew)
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

// joinRelated diagnoses the incidents, which are sorted by start, and joins those that prove to be one fault.
func (c *cluster) joinRelated(incidents []*Incident) (joined []*Incident) {
	var open []*Incident
	for _, next := range incidents {
		c.diagnose(next)
		open = filter(open, func(i *Incident) bool { return i.near(next.Period, aftermath) })
		at := slices.IndexFunc(open, func(i *Incident) bool { return c.explains(i, next) || c.explains(next, i) })
		if at < 0 {
			open, joined = append(open, next), append(joined, next)
			continue
		}
		first := open[at]
		if !c.explains(first, next) {
			first.family = next.family
		}
		first.absorb(next)
		c.diagnose(first)
	}
	return joined
}

// explains reports whether part has no evidence of its own, but is a part of the fault, or its aftermath.
func (c *cluster) explains(fault, part *Incident) bool {
	inside := fault.overlap(part.Period)+skew >= part.Duration()/2
	follows := !part.Start.Before(fault.Start)
	switch {
	case part.family.silent != "":
		return false
	case fault.Webhook() != "" && fault.Webhook() == part.Webhook():
		return true
	case fault.family.silent != "":
		// What a client sent while it was cut off arrives all at once.
		return inside && part.Cause.Name == Unknown && len(part.Stalls)+len(part.losses) == 0
	case fault.family.webhook != "" && part.Cause.Name == causeOverload:
		// Writes that wait for a webhook keep their seats in Priority and Fairness.
		return inside && len(part.Culprits) == 0
	case fault.family.webhook != "" && part.family.webhook == "":
		// A write can wait for a webhook with no line to say so. A read never does.
		s := c.sceneOf(part)
		return len(fault.Requests) > 0 && (inside || follows && part.Cause.Name == Unknown) && s.hitOnlyWrites() && len(s.signs.of(etcdOwnWord...)) == 0
	case part.family.webhook != "" && fault.family.webhook == "":
		// On a starved server a call to a sound webhook is slow too.
		return inside && len(c.sceneOf(part).hungCalls()) == 0
	case part.family != fault.family:
		return false
	default:
		sameFault := part.Cause.Name == fault.Cause.Name && (part.Cause == fault.Cause || part.Cause.Reason == "") && part.Cause.Name != causeOverload
		rush := part.Cause.Name == causeOverload && len(part.Culprits) == 0 // everyone comes back at once
		return follows && (sameFault || rush || part.Cause.Name == Unknown)
	}
}
