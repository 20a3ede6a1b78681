package report

import (
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
)

// Incident is one fault of the whole cluster.
type Incident struct {
	ID       string          `json:"id"`
	Headline string          `json:"headline"`
	Start    Time            `json:"start"`
	End      Time            `json:"end"`
	Severity string          `json:"severity"`
	Cause    string          `json:"cause"`
	Reason   string          `json:"reason"`
	Culprits []Culprit       `json:"culprits"`
	Servers  []string        `json:"servers"`
	Requests int             `json:"requests"`
	Failed   int             `json:"failed_requests"`
	Overlaps []string        `json:"overlaps"`
	Chain    []Step          `json:"chain"`
	Changes  []Change        `json:"changes"`
	Evidence []Claim         `json:"evidence"`
	Advice   []string        `json:"advice"`
	Leases   []IncidentLease `json:"leases"`
}

// Culprit is who or what caused an incident.
type Culprit struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// Claim is one sentence, with the lines that prove it.
type Claim struct {
	Says  string `json:"says"`
	Lines []Line `json:"lines,omitzero" jsonschema:"Left out by --brief."`
}

// Step is a claim with its place in time.
type Step struct {
	Time Time `json:"time"`
	Claim
}

// Change is a write that bears on an incident's cause.
type Change struct {
	Time      Time   `json:"time"`
	User      string `json:"user"`
	Verb      string `json:"verb"`
	Resource  string `json:"resource"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Line is a place in a log. Text is found there.
type Line struct {
	File   string `json:"file"`
	Number int    `json:"line"`
	Time   Time   `json:"time"`
	Text   string `json:"text"`
}

// IncidentLease is what an incident did to one lease.
type IncidentLease struct {
	Namespace      string  `json:"namespace"`
	Name           string  `json:"name"`
	Purpose        string  `json:"purpose"`
	Verdict        string  `json:"verdict"`
	Holder         string  `json:"holder"`
	Deadline       Seconds `json:"deadline_seconds"`
	DeadlineSource string  `json:"deadline_source"`
	// These are left out unless an audit log shows them.
	LastRenewed  Time    `json:"last_renewed,omitzero"`
	RenewedAgain Time    `json:"renewed_again,omitzero"`
	Gap          Seconds `json:"gap_seconds,omitzero"`
	NextHolder   string  `json:"next_holder,omitempty"`
}

func newIncident(i *explain.Incident) Incident {
	out := Incident{
		Start: Time{i.Start}, End: Time{i.End}, Severity: i.Severity, Cause: i.Cause.Name, Reason: i.Cause.Reason,
		Servers: i.ServerLabels(), Requests: i.Requests, Failed: i.Failed,
		ID: i.ID.String(), Headline: i.Headline(), Overlaps: []string{}, Changes: []Change{}, Chain: newSteps(i.Chain),
		Culprits: culpritsOf(i), Evidence: []Claim{}, Advice: append([]string{}, i.Advice...), Leases: []IncidentLease{},
	}
	for _, c := range i.Claims() {
		out.Evidence = append(out.Evidence, newClaim(c))
	}
	for _, c := range i.Changes {
		out.Changes = append(out.Changes, Change{Time{c.Line.Time}, c.User, c.Verb, c.Target.Resource, c.Target.Namespace, c.Target.Name})
	}
	for _, id := range i.Overlaps {
		out.Overlaps = append(out.Overlaps, id.String())
	}
	for _, g := range i.Leases {
		out.Leases = append(out.Leases, IncidentLease{
			Namespace: g.Lease.Namespace, Name: g.Lease.Name, Purpose: g.Purpose(), Verdict: g.Verdict(), Holder: g.Holder,
			Deadline: Seconds(g.Deadline.Length), DeadlineSource: g.Deadline.Source,
			LastRenewed: Time{g.Unrenewed.Start}, RenewedAgain: Time{g.RenewedAgain.Time}, Gap: Seconds(g.Unrenewed.Duration()), NextHolder: g.Successor,
		})
	}
	return out
}

func (i *Incident) dropLines() {
	for n := range i.Evidence {
		i.Evidence[n].Lines = nil
	}
	dropLines(i.Chain)
}

func dropLines(steps []Step) {
	for n := range steps {
		steps[n].Lines = nil
	}
}

func newSteps(steps []explain.Step) []Step {
	out := []Step{}
	for _, step := range steps {
		out = append(out, Step{Time{step.Time}, newClaim(step.Claim)})
	}
	return out
}

func culpritsOf(i *explain.Incident) []Culprit {
	culprits := []Culprit{}
	for _, c := range i.Culprits {
		culprits = append(culprits, Culprit(c))
	}
	return culprits
}

func newClaim(c evidence.Claim) Claim {
	out := Claim{Says: c.Says, Lines: []Line{}}
	for _, l := range c.Lines {
		out.Lines = append(out.Lines, Line{File: l.File, Number: l.Number, Time: Time{l.Time}, Text: l.Text})
	}
	return out
}
