package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/window"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const timeLayout = "2006-01-02 15:04:05.0"

// lostNames returns the name of each lease that was lost or likely lost, and how many are certain.
func lostNames(leases []*lease.Gap) (names []string, certain int) {
	lost := pick.Where(leases, (*lease.Gap).IsLost)
	slices.SortFunc(lost, func(a, b *lease.Gap) int {
		return cmp.Or(explain.Rank(a)-explain.Rank(b), cmp.Compare(a.Lease.FullName(), b.Lease.FullName()))
	})
	for _, g := range lost {
		names = append(names, g.Lease.FullName())
		if g.Verdict() == lease.Lost {
			certain++
		}
	}
	return names, certain
}

// headline is the answer in a few lines.
func (r *Report) headline() []string {
	lines := r.answer()
	if len(r.Standing) > 0 {
		lines[len(lines)-1] += " It has " + plaintext.Count(len(r.Standing), "standing problem") + "."
	}
	return lines
}

func (r *Report) answer() []string {
	if lines := r.answerOfLease(); lines != nil {
		return lines
	}
	if r.Outcome == OutcomeInconclusive {
		return []string{"Inconclusive: no incident was found, but this input cannot rule one out."}
	}
	if r.Outcome == OutcomeClear {
		return []string{
			fmt.Sprintf("Clear: the log would have shown a stall, and shows none. %s failed.", plaintext.Count(r.Summary.FailedRequests, "request")),
			"That holds from " + r.watched.String() + ".",
		}
	}
	worst := r.found.worst[0]
	lead := "Incident"
	if r.found.count > 1 {
		lead = fmt.Sprintf("%d incidents. The worst", r.found.count)
	}
	return []string{
		fmt.Sprintf("%s (%s): %s at %s UTC.", lead, worst.Severity, worst.Symptom, worst.Start.UTC().Format(timeLayout)),
		"Likely cause: " + worst.Label() + ".", r.losses(),
	}
}

func (r *Report) losses() string {
	lost, certain := lostNames(r.found.worst[0].Leases)
	verdict := "lost or likely lost"
	switch {
	case len(r.found.lost) == 0:
		return "This input shows no lost lease."
	case len(lost) == 0:
		return "It shows no lost lease." + r.otherLosses()
	case certain == 0:
		verdict = "likely lost"
	case certain == len(lost):
		verdict = "lost"
	}
	text := fmt.Sprintf("%s %s: %s.", plaintext.Count(len(lost), "lease"), verdict, plaintext.Some(lost, 2))
	return text + r.otherLosses()
}

func (r *Report) otherLosses() string {
	more, leases := r.found.losses-r.found.worst[0].gravity.Lost, plaintext.Count(len(r.found.lost), "lease")
	if more == 0 {
		return ""
	}
	if len(r.found.lost) == maxLost {
		leases = "at least " + leases
	}
	return fmt.Sprintf(" Other incidents lost a lease %s, which makes %s in all.", plaintext.Count(more, "time"), leases)
}

// scope says what was read.
func (r *Report) scope() string {
	s := &r.Summary
	counts := plaintext.Count(s.Records, "record")
	if s.SlowRequests > 0 { // a log without blocks shows none, however many there were
		counts += ", " + plaintext.Count(s.SlowRequests, "slow request")
	}
	text := fmt.Sprintf("%s, %s and %s in %s", counts, plaintext.Count(s.FailedRequests, "failed request"),
		plaintext.Count(r.found.count, "incident"), plaintext.Count(len(r.Logs), "log"))
	if !s.Start.IsZero() {
		const layout = "2006-01-02 15:04"
		text += fmt.Sprintf(", from %s to %s UTC", s.Start.UTC().Format(layout), s.End.UTC().Format(layout))
	}
	if r.window != (window.Window{}) {
		text += ". Shown is what happened " + r.window.String()
	}
	if r.redacted {
		text += ". Names are pseudonyms, and … marks text that was left out"
	}
	return text + "."
}

// HasLoss reports whether a lease was lost, or likely lost.
func (r *Report) HasLoss() bool {
	if r.Lease != nil {
		return len(r.Lease.Losses) > 0
	}
	return len(r.found.lost) > 0
}

// Gravest returns the highest severity, or "" if there is no incident.
func (r *Report) Gravest() string {
	if r.found.count == 0 {
		return ""
	}
	return r.found.worst[0].Severity
}
