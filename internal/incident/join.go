package incident

import (
	"slices"
	"time"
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

func (i *Incident) holdsMostOf(part *Incident) bool {
	return i.overlap(part.Period)+skew >= part.Duration()/2
}

// explains reports whether part has no evidence of its own, but is a part of the fault, or its aftermath.
func (c *cluster) explains(fault, part *Incident) bool {
	inside := fault.holdsMostOf(part)
	follows := !part.Start.Before(fault.Start)
	switch {
	case part.family.silent != "":
		return false
	case fault.Webhook() != "" && fault.Webhook() == part.Webhook():
		return true
	case c.isBackground(fault), c.isBackground(part):
		return false
	case fault.family.silent != "":
		// What a client sent while it was cut off arrives all at once.
		return inside && part.Cause.Name == Unknown && len(part.Stalls)+len(part.losses) == 0
	case fault.family.webhook != "" && part.Cause.Name == causeOverload:
		// Writes that wait for a webhook keep their seats in Priority and Fairness.
		return inside && len(part.Culprits) == 0
	case fault.family.webhook != "" && part.family.webhook == "":
		// A write can wait for a webhook with no line to say so. A read never does.
		return len(fault.Requests) > 0 && (inside || follows && part.Cause.Name == Unknown) && c.sceneOf(part).couldBeAdmission()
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
