package report

import (
	"github.com/klogtrace/klogtrace/internal/incident"
)

// Incident is one fault of the whole cluster.
type Incident struct {
	Start    Time            `json:"start"`
	End      Time            `json:"end"`
	Severity string          `json:"severity"`
	Cause    string          `json:"cause"`
	Reason   string          `json:"reason"`
	Culprits []Culprit       `json:"culprits"`
	Servers  []string        `json:"servers"`
	Requests int             `json:"requests"`
	Failed   int             `json:"failed_requests"`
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
	Lines []Line `json:"lines"`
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
}

func newIncident(i *incident.Incident) Incident {
	out := Incident{
		Start: Time{i.Start}, End: Time{i.End}, Severity: i.Severity, Cause: i.Cause.Name, Reason: i.Cause.Reason,
		Servers: i.ServerLabels(), Requests: len(i.Requests), Failed: incident.Failures(i.Requests),
		Culprits: culpritsOf(i), Evidence: []Claim{}, Advice: append([]string{}, i.Advice...), Leases: []IncidentLease{},
	}
	for _, c := range i.Claims() {
		out.Evidence = append(out.Evidence, newClaim(c))
	}
	for _, l := range i.Leases {
		out.Leases = append(out.Leases, IncidentLease{
			Namespace: l.Namespace, Name: l.Name, Purpose: l.Purpose, Verdict: l.Verdict, Holder: l.Holder,
			Deadline: Seconds(l.Deadline.Length), DeadlineSource: l.Deadline.Source,
		})
	}
	return out
}

func culpritsOf(i *incident.Incident) []Culprit {
	culprits := []Culprit{}
	for _, c := range i.Culprits {
		culprits = append(culprits, Culprit(c))
	}
	return culprits
}

func newClaim(c incident.Claim) Claim {
	out := Claim{Says: c.Says, Lines: []Line{}}
	for _, l := range c.Lines {
		out.Lines = append(out.Lines, Line{File: l.File, Number: l.Number, Time: Time{l.Time}, Text: l.Text})
	}
	return out
}
