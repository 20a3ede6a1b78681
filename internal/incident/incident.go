package incident

import (
	"cmp"
	"slices"
	"time"
)

// Severities of an incident.
const (
	Minor    = "minor"
	Major    = "major"
	Critical = "critical"
)

// Severities lists them from mild to grave.
var Severities = []string{Minor, Major, Critical}

// Incident is one fault, and all that it did.
type Incident struct {
	Period
	Diagnosis
	Severity string
	// Cluster is set when the incident is reported.
	Cluster string
	// Servers are those that felt it.
	Servers  []*Writer
	Requests []*Request
	// Leases are the worst hit first.
	Leases []*Lease
	// Harm says what it did, and Before what came in the minutes before it.
	Harm, Before []Claim

	// Stalls are each server's view of it. OtherLeases were lost in it, but outside those.
	Stalls      []*Stall
	OtherLeases []*Lease

	family  family
	signs   []*Sign
	outages []*outage
	losses  []*loss
	// latest is what Stalled found of each server, by id.
	latest map[string]*latestRequests
}

// family keeps apart the troubles that have separate evidence, even at the same time. Its zero value is the servers' own.
type family struct {
	// webhook is the one that its requests waited for. silent is the address of a client that stopped asking.
	webhook, silent string
	loop            loop
}

// analyse finds the incidents in all that the cluster holds. It can be called again when more has come.
// unjudged are the gaps in which a lease may have been lost, and that are in none of them.
func (c *cluster) analyse(rules *leaseRules) (incidents []*Incident, unjudged []*Gap) {
	slices.SortFunc(c.signs, func(a, b *Sign) int { return cmp.Or(a.End.Compare(b.End), cmp.Compare(a.ID, b.ID)) })
	slices.SortFunc(c.requests, byStart) // once here, so that each later sort has little to move
	troubles := c.serverTroubles(rules)

	slices.SortFunc(c.requests, byStart)
	c.markUsual()
	requests := counted(c.requests)
	leases := c.judgeLeases(requests, rules)
	losses, hidden := c.findGaps(rules, troubles)
	losses = c.addTestimony(losses, rules)
	pardonNodes(append(leasesOf(losses), leases...))

	troubles = slices.Concat(troubles, leaseTroubles(leases), failureBursts(requests), signTroubles(c.signs))
	loops := chain(filter(troubles, (*Incident).isLoop), loopGap)
	incidents = chain(slices.DeleteFunc(troubles, (*Incident).isLoop), skew)
	incidents, unjudged = c.placeLosses(incidents, losses)
	incidents = c.joinRelated(incidents)
	incidents = c.placeLoops(incidents, loops)

	shareOut(leases, incidents)
	incidents = slices.DeleteFunc(incidents, (*Incident).isUnnoticedUpkeep)
	for n, i := range incidents {
		s := c.sceneOf(i)
		i.Severity = s.severity()
		i.Harm, i.Before = s.harm(), s.before(incidents[:n])
		i.Advice = append(i.Advice, s.leaseAdvice()...)
	}
	return incidents, withoutVerdict(append(unjudged, hidden...), incidents)
}

func counted(requests []*Request) []*Request {
	return filter(requests, (*Request).counts)
}

func leasesOf(losses []*loss) (leases []*Lease) {
	for _, l := range losses {
		leases = append(leases, l.Lease)
	}
	return leases
}

// absorb makes other a part of the incident. tidy must follow.
func (i *Incident) absorb(other *Incident) {
	i.Cover(other.Period)
	i.Requests = append(i.Requests, other.Requests...)
	i.Stalls = append(i.Stalls, other.Stalls...)
	i.signs = append(i.signs, other.signs...)
	i.outages = append(i.outages, other.outages...)
	i.losses = append(i.losses, other.losses...)
}

func (i *Incident) tidy() {
	slices.SortFunc(i.Requests, byStart)
	i.Requests = slices.Compact(i.Requests)

	felt := map[*Writer]bool{}
	i.Servers = nil
	for _, f := range i.facts() {
		if f.Writer.IsServer() && !felt[f.Writer] {
			felt[f.Writer] = true
			i.Servers = append(i.Servers, f.Writer)
		}
	}
	slices.SortFunc(i.Servers, func(a, b *Writer) int { return cmp.Or(cmp.Compare(a.Label(), b.Label()), cmp.Compare(a.ID, b.ID)) })
}

// Claims returns all that is said of it: why it happened, what it did, and what came before.
func (i *Incident) Claims() []Claim {
	return slices.Concat(i.Evidence, i.Harm, i.Before)
}

// ServerLabels names the servers that felt it. It never returns nil.
func (i *Incident) ServerLabels() []string {
	return distinct(i.Servers, (*Writer).Label)
}

// isUnnoticedUpkeep reports a server that was restarted in order, with no one the worse for it.
func (i *Incident) isUnnoticedUpkeep() bool {
	inOrder := len(i.outages) > 0 && all(i.outages, func(o *outage) bool { return o.stopped != nil })
	return inOrder && len(i.Requests)+len(i.Leases) == 0 && len(i.signs) == len(i.outages)
}

// Gravity is what incidents are ranked by.
type Gravity struct {
	severity int
	// Lost counts the leases that were lost, or likely lost.
	Lost   int
	length time.Duration
}

// Gravity returns the incident's.
func (i *Incident) Gravity() Gravity {
	return Gravity{slices.Index(Severities, i.Severity), len(filter(i.Leases, (*Lease).IsLost)), i.Duration()}
}

// WorstFirst orders by severity, then by leases lost, then by length.
func WorstFirst(a, b Gravity) int {
	return cmp.Or(b.severity-a.severity, b.Lost-a.Lost, cmp.Compare(b.length, a.length))
}
