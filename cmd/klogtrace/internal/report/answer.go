package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const timeLayout = "2006-01-02 15:04:05.0"

func (s *Stall) lost() []Lease {
	return slices.DeleteFunc(slices.Clone(s.Leases), func(l Lease) bool { return l.Verdict != incident.LikelyLost })
}

func (l *Lease) fullName() string {
	return l.Namespace + "/" + l.Name
}

// worstFirst returns the stalls by leases lost, then by length.
func (r *Report) worstFirst() []Stall {
	return slices.SortedStableFunc(slices.Values(r.Stalls), func(a, b Stall) int {
		return cmp.Or(len(b.lost())-len(a.lost()), cmp.Compare(b.Duration, a.Duration))
	})
}

// lost returns the name of each lease that was likely lost, once.
func (r *Report) lost() []string {
	var names []string
	for _, lease := range r.OtherLeases {
		names = append(names, lease.fullName())
	}
	for _, s := range r.Stalls {
		for _, lease := range s.lost() {
			names = append(names, lease.fullName())
		}
	}
	// The control plane's own come first.
	rank := func(name string) int {
		if strings.HasPrefix(name, "kube-system/kube-") {
			return 0
		}
		return 1
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) })
	return slices.Compact(names)
}

// headline is the answer in one or two lines.
func (r *Report) headline() []string {
	if r.Outcome == incident.OutcomeInconclusive {
		return []string{"Inconclusive: no incident was found, but this input cannot rule one out."}
	}
	if r.Outcome == incident.OutcomeClear {
		return []string{fmt.Sprintf("Clear: the log would have shown a stall, and shows none. %s failed.", plaintext.Count(r.Summary.FailedRequests, "request"))}
	}
	leases := "This input shows no lost lease."
	if lost := r.lost(); len(lost) > 0 {
		leases = plaintext.Count(len(lost), "lease") + " likely lost: " + plaintext.Some(lost, 2) + "."
	}
	if len(r.Stalls) == 0 {
		worst := slices.MaxFunc(r.incidents, func(a, b *incident.Incident) int { return cmp.Compare(a.Duration(), b.Duration()) })
		return []string{fmt.Sprintf("Incident: requests failed or waited for %s from %s UTC. Likely cause: %s.",
			Seconds(worst.Duration()), worst.Start.UTC().Format(timeLayout), worst.Label()), leases}
	}
	worst := r.worstFirst()[0]
	length := worst.Duration.String()
	if worst.Estimated {
		length = "about " + length
	}
	return []string{fmt.Sprintf("Incident: the API server stalled for %s at %s UTC. Likely cause: %s.",
		length, worst.Start.UTC().Format(timeLayout), worst.label), leases}
}

// scope says what was read.
func (r *Report) scope() string {
	s := &r.Summary
	text := fmt.Sprintf("%s, %s (%d failed) and %s in %s", plaintext.Count(s.Records, "record"), plaintext.Count(s.SlowRequests, "slow request"),
		s.FailedRequests, plaintext.Count(len(r.Stalls), "stall"), plaintext.Count(len(s.Servers), "source"))
	if !s.Start.IsZero() {
		const layout = "2006-01-02 15:04"
		text += fmt.Sprintf(", from %s to %s UTC", s.Start.UTC().Format(layout), s.End.UTC().Format(layout))
	}
	return text + "."
}
