package incident

import (
	"net/http"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// An audit log does not say what its policy leaves out. But every cluster has these kinds of request all the time.

// Kinds is a set of kinds of request.
type Kinds uint8

// The scheduler and the controller manager each hold or await a lease, unless they run with no election.
const (
	anyRead Kinds = 1 << iota
	leaseRequest
	electionRequest
	electionRenewal
	fromScheduler
	fromManager
	schedulersLease
	managersLease

	kindCount = iota
)

const scheduler = "kube-scheduler"

// KindsOf returns those that a request in a log of all requests is of.
func KindsOf(r *Request, p *Pulse) (kinds Kinds) {
	isLease := p.Lease.Name != ""
	isElection := isLease && p.Lease.LeasePurpose() == apipath.LeaderElection
	program := apipath.ProgramOf(r.UserAgent)
	add := func(kind Kinds, isOfIt bool) {
		if isOfIt {
			kinds |= kind
		}
	}
	add(anyRead, r.Method == http.MethodGet && r.Target.Resource != "")
	add(leaseRequest, isLease)
	add(electionRequest, isElection)
	add(electionRenewal, isElection && p.Renews)
	add(fromScheduler, program == scheduler)
	add(schedulersLease, program == scheduler && isElection)
	add(fromManager, program == controllerManager.Name)
	add(managersLease, program == controllerManager.Name && isElection)
	return kinds
}

func (w *Writer) noteShown(kinds Kinds, at time.Time) {
	for i := range w.lastShown {
		if kinds&(1<<i) != 0 {
			w.lastShown[i] = later(w.lastShown[i], at)
		}
	}
}

// shownLately returns the kinds that the writer's logs have within that time of their end, or with zero at all.
func (w *Writer) shownLately(lately time.Duration) (kinds Kinds) {
	for i, at := range w.lastShown {
		if !at.IsZero() && (lately == 0 || w.audited.End.Sub(at) <= lately) {
			kinds |= 1 << i
		}
	}
	return kinds
}

func (w *Writer) shows(kind Kinds) bool {
	return w.shownLately(0)&kind != 0
}

// Omission names what a cluster's audit logs lack, and need to show a lost lease.
type Omission string

// The omissions, by the names that metrics give them.
const (
	omitsLeases    Omission = "leases"
	omitsElections Omission = "elections"
	omitsRenewals  Omission = "renewals"
	omitsReads     Omission = "reads"
)

// Omissions lists them all.
var Omissions = []Omission{omitsLeases, omitsElections, omitsRenewals, omitsReads}

// Sentence says what the omission hides.
func (o Omission) Sentence() string {
	switch o {
	case omitsLeases:
		return "The audit log has no lease requests, so its policy seems to leave them out. A lost lease may pass unseen."
	case omitsElections:
		return "The audit log lacks the lease requests of the scheduler or the controller manager. " +
			"Its policy leaves them out, or they go to another server, or there is no election. A lost lease may pass unseen."
	case omitsRenewals:
		return "The audit log has no renewal of any election's lease. Its policy leaves them out, or they go to another server. A lost lease may pass unseen."
	default:
		return "The audit log has no reads, so its policy seems to leave them out. A flood of LISTs or a lost lease may pass unseen, and a cause may be wrong."
	}
}

// omissionsOf takes one cluster's writers. With no audit log, there is no policy to blame.
func omissionsOf(writers []*Writer, lately time.Duration) (omitted []Omission) {
	if !slices.ContainsFunc(writers, func(w *Writer) bool { return !w.audited.Start.IsZero() }) {
		return nil
	}
	var shown Kinds
	for _, w := range writers {
		shown |= w.shownLately(lately)
	}
	lacks := func(kind Kinds) bool { return shown&kind == 0 }
	switch {
	case lacks(leaseRequest):
		return []Omission{omitsLeases}
	case lacks(electionRequest), !lacks(fromScheduler) && lacks(schedulersLease), !lacks(fromManager) && lacks(managersLease):
		omitted = append(omitted, omitsElections)
	case lacks(electionRenewal):
		omitted = append(omitted, omitsRenewals)
	}
	if lacks(anyRead) {
		omitted = append(omitted, omitsReads)
	}
	return omitted
}

// policyWindow is how much of an audit log shows its policy, live. The slowest common election asks each minute.
const policyWindow = 3 * time.Minute

// Omitted returns what each cluster's audit logs have lacked lately. It has an entry for each whose logs are long enough to tell.
func (a *Analyzer) Omitted() map[string][]Omission {
	audited := map[string][]*Writer{}
	for _, w := range a.writers {
		if w.audited.Duration() >= policyWindow {
			audited[w.Cluster] = append(audited[w.Cluster], w)
		}
	}
	omitted := map[string][]Omission{}
	for cluster, writers := range audited {
		omitted[cluster] = omissionsOf(writers, policyWindow)
	}
	return omitted
}
