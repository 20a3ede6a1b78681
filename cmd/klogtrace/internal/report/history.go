package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// maxLosses bounds those that are listed of one lease, and textLosses those on a screen.
const maxLosses, textLosses = 10_000, 20

// LeaseHistory answers why one lease keeps being lost.
type LeaseHistory struct {
	// Names are those of the leases that were meant, since one name can be in several namespaces.
	Names  []string `json:"names"`
	Losses []Loss   `json:"losses" jsonschema:"In order of time."`
	Common string   `json:"in_common"`
	Advice string   `json:"advice"`
}

// Loss is one incident in which the lease was lost, or likely lost.
type Loss struct {
	Time     Time    `json:"time"`
	Incident string  `json:"incident"`
	Lease    string  `json:"lease"`
	Verdict  string  `json:"verdict"`
	Gap      Seconds `json:"gap_seconds,omitzero"`
	Cause    string  `json:"cause"`
	Reason   string  `json:"reason"`
	Says     string  `json:"says"`

	length, advice string
	// rescue is the deadline that would have kept it, or zero.
	rescue time.Duration
	// others counts the other leases that were lost with it.
	others int
}

// history gathers what the logs show of the leases with one name.
type history struct {
	name string
	// seen has every lease, to say what else there is if none has that name.
	seen   map[apipath.Target]bool
	losses []Loss
}

func (h *history) see(target apipath.Target) {
	if target.Name != "" && (len(h.seen) < maxNames || target.IsNamed(h.name)) {
		h.seen[apipath.Lease(target.Namespace, target.Name)] = true
	}
}

// add reports whether the incident touched the lease.
func (h *history) add(i *explain.Incident) bool {
	own := pick.Where(i.Leases, func(g *lease.Gap) bool { return g.Lease.IsNamed(h.name) })
	for _, g := range own {
		h.see(g.Lease)
		if !g.IsLost() || len(h.losses) == maxLosses {
			continue
		}
		h.losses = append(h.losses, Loss{
			Time: Time{g.Decisive.Start}, Incident: i.ID.String(), Lease: g.Lease.FullName(), Verdict: g.Verdict(), Gap: Seconds(g.Unrenewed.Duration()),
			Cause: i.Cause.Name, Reason: i.Cause.Reason, Says: i.Label(),
			length: explain.LengthOf(g), advice: cmp.Or(i.Advice...), rescue: i.Rescues[g.Lease.FullName()], others: len(i.Lost()) - 1,
		})
	}
	return len(own) > 0
}

// finish returns a blind spot too, if no log shows the lease.
func (h *history) finish() (_ *LeaseHistory, unseen []string) {
	out := &LeaseHistory{Names: []string{}, Losses: append([]Loss{}, h.losses...)}
	var elections []string
	for target := range h.seen {
		if target.IsNamed(h.name) {
			out.Names = append(out.Names, target.FullName())
		} else if target.LeasePurpose() == apipath.LeaderElection {
			elections = append(elections, target.FullName())
		}
	}
	slices.Sort(out.Names)
	slices.Sort(elections)
	if len(out.Names) == 0 {
		return out, []string{fmt.Sprintf("No log shows a lease called %s. They show: %s.", h.name, cmp.Or(plaintext.Some(elections, 8), "none"))}
	}
	slices.SortStableFunc(out.Losses, func(a, b Loss) int { return a.Time.Compare(b.Time.Time) })
	if len(out.Losses) > 0 {
		usual := slices.MaxFunc(pick.Groups(out.Losses, func(l Loss) string { return l.Says }), func(a, b []Loss) int { return len(a) - len(b) })
		out.Common, out.Advice = inCommon(out.Losses, usual), adviceFor(out.Losses, usual)
	}
	return out, nil
}

func inCommon(all, usual []Loss) string {
	var said []string
	switch {
	case len(all) == 1:
		return ""
	case len(usual) == len(all) && usual[0].Cause != evidence.Unknown:
		said = append(said, "All have one cause: "+usual[0].Says+".")
	case len(usual) > 1 && usual[0].Cause != evidence.Unknown:
		said = append(said, fmt.Sprintf("%d of %d have one cause: %s.", len(usual), len(all), usual[0].Says))
	}
	switch alone := len(pick.Where(all, func(l Loss) bool { return l.others == 0 })); alone {
	case 0:
		said = append(said, "Each time, other leases were lost too.")
	case len(all):
		said = append(said, "Each time, no other lease was lost.")
	default:
		said = append(said, fmt.Sprintf("In %d of %d, other leases were lost too.", len(all)-alone, len(all)))
	}
	var starts []time.Time
	for _, l := range all {
		starts = append(starts, l.Time.Time)
	}
	if pattern := patternOf(starts); pattern != "" {
		said = append(said, "They come "+pattern+".")
	}
	return strings.Join(said, " ")
}

// adviceFor mends the usual cause if that covers as many losses as a longer deadline would.
func adviceFor(all, usual []Loss) string {
	rescued := pick.Where(all, func(l Loss) bool { return l.rescue > 0 })
	if len(usual) >= len(rescued) {
		return usual[0].advice + covers(len(usual), len(all))
	}
	longest := slices.MaxFunc(rescued, func(a, b Loss) int { return cmp.Compare(a.rescue, b.rescue) })
	return explain.AdviseDeadline(longest.Lease, longest.rescue) + covers(len(rescued), len(all))
}

func covers(some, all int) string {
	switch {
	case all == 1:
		return ""
	case some == all:
		return fmt.Sprintf(" That covers all %d losses.", all)
	default:
		return fmt.Sprintf(" That covers %d of the %d losses.", some, all)
	}
}

// answerOfLease is nil if no lease was asked for, or the logs cannot tell of it.
func (r *Report) answerOfLease() []string {
	h := r.Lease
	if h == nil {
		return nil
	}
	name := plaintext.Some(h.Names, 3)
	switch {
	case len(h.Losses) > 0:
		return slices.DeleteFunc([]string{fmt.Sprintf("%s was lost, or likely lost, %s.", name, plaintext.Count(len(h.Losses), "time")), h.Common}, func(s string) bool { return s == "" })
	case r.found.count > 0:
		return []string{fmt.Sprintf("This input shows no loss of %s. It was held up in %s.", name, plaintext.Count(r.found.count, "incident"))}
	case r.Outcome == OutcomeClear:
		return []string{"Clear: " + name + " was not lost from " + r.watched.String() + ". If its holder restarts, the reason is in its own previous log."}
	default:
		return nil
	}
}

func (r *Report) writeLeaseText(w io.Writer) error {
	var p page
	p.head(r)
	h := r.Lease
	rows := [][]string{{"START (UTC)", "VERDICT", "GAP", "OTHERS LOST", "CAUSE"}}
	for _, l := range h.Losses[max(len(h.Losses)-textLosses, 0):] {
		rows = append(rows, []string{l.Time.UTC().Format(timeLayout), strings.ReplaceAll(l.Verdict, "_", " "), l.length, fmt.Sprint(l.others), l.Says})
	}
	p.WriteByte('\n')
	p.table(rows, len(h.Losses))
	p.WriteString("\nWhat to do\n")
	p.line("  ", h.Advice)
	p.WriteByte('\n')
	r.planned(&p)
	p.line("", r.scope())
	_, err := p.WriteTo(w)
	return err
}
