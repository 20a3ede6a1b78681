package report

import (
	"slices"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/problem"
)

// maxPageIncidents bounds the incidents on the page, and maxPageLeases their leases in all.
const maxPageIncidents, maxPageLeases = 500, 20_000

type pageIncident struct {
	ID       string    `json:"id"`
	Start    int64     `json:"start"`
	End      int64     `json:"end"`
	Severity string    `json:"severity"`
	Symptom  string    `json:"symptom"`
	Cause    string    `json:"cause"`
	Culprits []Culprit `json:"culprits"`
	Servers  []string  `json:"servers"`
	Requests int       `json:"requests"`
	Failed   int       `json:"failed"`
	// Lost counts those that Leases has no room for too.
	Lost     int         `json:"lost"`
	Overlaps []string    `json:"overlaps"`
	Chain    []pageClaim `json:"chain"`
	// Root is the step that shows the cause best.
	Root int `json:"root"`
	// Claims are those that the chain lacks.
	Claims []pageClaim `json:"claims"`
	Advice []string    `json:"advice"`
	// Rescue is the advice on all its leases' deadlines.
	Rescue string      `json:"rescue,omitempty"`
	Leases []pageLease `json:"leases"`
}

type pageClaim struct {
	Time  int64       `json:"time,omitempty"`
	Says  string      `json:"says"`
	Lines []*pageLine `json:"lines"`
}

type pageLine struct {
	File     string `json:"file"`
	Number   int    `json:"number"`
	Time     int64  `json:"time"`
	Severity string `json:"severity"`
	Text     string `json:"text"`
	// Known is the part of Text that is a known error.
	Known string `json:"known,omitempty"`
}

type pageLease struct {
	Name     string `json:"name"`
	Verdict  string `json:"verdict"`
	Holder   string `json:"holder"`
	Server   string `json:"server"`
	Why      string `json:"why,omitempty"`
	Start    int64  `json:"start"`
	End      int64  `json:"end"`
	Gap      string `json:"gap"`
	Deadline int64  `json:"deadline"`
	Rescue   string `json:"rescue,omitempty"`
}

// pageIncidents returns the worst that fit, and how many verdicts they have.
func (r *Report) pageIncidents(left *room) (incidents []pageIncident, leases int) {
	for _, f := range r.found.worst {
		incidents = append(incidents, newPageIncident(f))
	}
	incidents = fit(left, pageIncidentBytes, incidents)

	var verdicts []pageLease
	for _, f := range r.found.worst[:len(incidents)] {
		for _, l := range f.Leases[:min(len(f.Leases), maxPageLeases-len(verdicts))] {
			verdicts = append(verdicts, newPageLease(l, f))
		}
	}
	verdicts = fit(left, pageLeaseBytes, verdicts)
	for n := range incidents {
		own := min(len(r.found.worst[n].Leases), len(verdicts)-leases)
		incidents[n].Leases = verdicts[leases : leases+own]
		leases += own
	}
	return incidents, leases
}

// newPageIncident leaves its leases empty.
func newPageIncident(f *finding) pageIncident {
	out := pageIncident{
		ID: f.ID.String(), Start: f.Start.UnixMilli(), End: f.End.UnixMilli(), Severity: f.Severity, Symptom: f.Symptom, Cause: f.Label(),
		Culprits: culpritsOf(&f.Incident), Servers: f.ServerLabels(), Requests: f.Requests, Failed: f.Failed, Lost: f.gravity.Lost,
		Overlaps: []string{}, Chain: newPageSteps(f.Chain), Claims: []pageClaim{}, Advice: append([]string{}, f.Advice...),
	}
	out.Root = rootOf(f)
	if last := len(f.Advice) - 1; len(f.Rescues) > 0 {
		out.Advice, out.Rescue = out.Advice[:last], out.Advice[last]
	}
	for _, id := range f.Overlaps {
		out.Overlaps = append(out.Overlaps, id.String())
	}
	for _, c := range f.Claims() {
		if f.stepOf(c) < 0 {
			out.Claims = append(out.Claims, newPageClaim(c))
		}
	}
	return out
}

// stepOf returns the claim's place in the chain, or -1.
func (f *finding) stepOf(c evidence.Claim) int {
	return slices.IndexFunc(f.Chain, func(s explain.Step) bool { return s.Says == c.Says })
}

// rootOf returns the step that has the most telling evidence, which comes first.
func rootOf(f *finding) int {
	for _, c := range f.Evidence {
		if n := f.stepOf(c); n >= 0 {
			return n
		}
	}
	return 0
}

// newPageLease draws the time between two renewals, where that is known.
func newPageLease(g *lease.Gap, of *finding) pageLease {
	p := g.Period
	if !g.RenewedAgain.Time.IsZero() {
		p = g.Unrenewed
	}
	out := pageLease{
		Name: g.Lease.FullName(), Verdict: g.Verdict(), Holder: g.Holder, Why: g.Why(),
		Start: p.Start.UnixMilli(), End: p.End.UnixMilli(), Gap: explain.LengthOf(g), Deadline: g.Deadline.Length.Milliseconds(),
	}
	if g.Server != nil && g.Server.IsServer() {
		out.Server = g.Server.Label()
	}
	if deadline := of.Rescues[out.Name]; deadline > 0 {
		out.Rescue = explain.AdviseDeadline(out.Name, deadline)
	}
	return out
}

func newPageSteps(steps []explain.Step) []pageClaim {
	out := []pageClaim{}
	for _, step := range steps {
		claim := newPageClaim(step.Claim)
		claim.Time = step.Time.UnixMilli()
		out = append(out, claim)
	}
	return out
}

func newPageClaim(c evidence.Claim) pageClaim {
	out := pageClaim{Says: c.Says, Lines: newPageLines(c.Lines)}
	for _, line := range out.Lines {
		if match, isKnown := problem.Find(line.Text, problem.Server, problem.Etcd, problem.Elector, problem.Audit, problem.Kubelet, problem.Host, problem.Exit); isKnown {
			line.Known, _ = match.Facts()
		}
	}
	return out
}

func newPageLine(l evidence.Line) *pageLine {
	return &pageLine{File: l.File, Number: l.Number, Time: l.Time.UnixMilli(), Severity: l.Severity, Text: l.Text}
}

func newPageLines(lines []evidence.Line) []*pageLine {
	out := []*pageLine{}
	for _, l := range lines {
		out = append(out, newPageLine(l))
	}
	return out
}
