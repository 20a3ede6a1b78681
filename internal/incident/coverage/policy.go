package coverage

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
)

// An audit log does not say what its policy leaves out. But every cluster has some kinds of request all the time.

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
func omissionsOf(writers []*evidence.Writer, lately time.Duration) (omitted []Omission) {
	if !slices.ContainsFunc(writers, func(w *evidence.Writer) bool { return !w.Audited.IsZero() }) {
		return nil
	}
	var shown evidence.Kinds
	for _, w := range writers {
		shown |= w.Shown(lately)
	}
	lacks := func(kind evidence.Kinds) bool { return shown&kind == 0 }
	switch {
	case lacks(evidence.LeaseRequest):
		return []Omission{omitsLeases}
	case lacks(evidence.ElectionRequest), !lacks(evidence.FromScheduler) && lacks(evidence.SchedulersLease), !lacks(evidence.FromManager) && lacks(evidence.ManagersLease):
		omitted = append(omitted, omitsElections)
	case lacks(evidence.ElectionRenewal):
		omitted = append(omitted, omitsRenewals)
	}
	if lacks(evidence.AnyRead) {
		omitted = append(omitted, omitsReads)
	}
	return omitted
}

// policyWindow is how much of an audit log shows its policy, live. The slowest common election asks each minute.
const policyWindow = 3 * time.Minute

// OmittedLately returns what a cluster's audit logs have lacked lately, if they are long enough to tell.
func OmittedLately(writers []*evidence.Writer) (omitted []Omission, isKnown bool) {
	audited := pick.Where(writers, func(w *evidence.Writer) bool { return w.Audited.Duration() >= policyWindow })
	return omissionsOf(audited, policyWindow), len(audited) > 0
}
