package evidence

import (
	"net/http"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// Kinds is a set of kinds of request that every cluster has all the time.
type Kinds uint8

// The scheduler and the controller manager each hold or await a lease, unless they run with no election.
const (
	AnyRead Kinds = 1 << iota
	LeaseRequest
	ElectionRequest
	ElectionRenewal
	FromScheduler
	FromManager
	SchedulersLease
	ManagersLease

	kindCount = iota
)

// The programs whose leases have their names.
const (
	Scheduler = "kube-scheduler"
	Manager   = "kube-controller-manager"
)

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
	add(AnyRead, r.Method == http.MethodGet && r.Target.Resource != "")
	add(LeaseRequest, isLease)
	add(ElectionRequest, isElection)
	add(ElectionRenewal, isElection && p.Renews)
	add(FromScheduler, program == Scheduler)
	add(SchedulersLease, program == Scheduler && isElection)
	add(FromManager, program == Manager)
	add(ManagersLease, program == Manager && isElection)
	return kinds
}
