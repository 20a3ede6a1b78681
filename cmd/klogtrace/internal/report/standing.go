package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// StandingProblem goes on all the time, and belongs to no incident.
type StandingProblem struct {
	Claim
	Cause    string    `json:"cause"`
	Reason   string    `json:"reason"`
	Culprits []Culprit `json:"culprits"`
	Start    Time      `json:"start"`
	End      Time      `json:"end"`
	Count    int       `json:"count"`
}

// unavailable sums up the failed requests to one aggregated API.
type unavailable struct {
	evidence.Period
	requests int
	first    evidence.Line
}

func (u *unavailable) add(sign *evidence.Sign) {
	if u.requests == 0 {
		u.first = sign.Line
	}
	u.requests++
	u.Cover(sign.Period)
}

// standingProblems names each aggregated API that kept failing, once. A few failures come with every start of its server.
func standingProblems(byGroup map[string]*unavailable) []StandingProblem {
	const steady = 5
	problems := []StandingProblem{}
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		u := byGroup[group]
		if u.requests < steady {
			continue
		}
		says := fmt.Sprintf("The aggregated API %s failed %s from %s. Another server answers it: see kubectl get apiservices.",
			group, plaintext.Count(u.requests, "request"), u.Period)
		problems = append(problems, StandingProblem{
			Claim: newClaim(evidence.Claim{Says: says, Lines: []evidence.Line{u.first}}), Cause: "server", Reason: "aggregated_api_down",
			Culprits: []Culprit{{detect.ServerCulprit, group}}, Start: Time{u.Start}, End: Time{u.End}, Count: u.requests,
		})
	}
	return problems
}

// addStanding joins the parts of one that goes on.
func (c *Collector) addStanding(s explain.Standing) {
	if !c.options.Window.Touches(s.Period) {
		return
	}
	problem := StandingProblem{
		Claim: newClaim(s.Claim), Cause: s.Cause.Name, Reason: s.Cause.Reason, Culprits: []Culprit{}, Start: Time{s.Start}, End: Time{s.End}, Count: s.Count,
	}
	for _, culprit := range s.Culprits {
		problem.Culprits = append(problem.Culprits, Culprit(culprit))
	}
	if at := slices.IndexFunc(c.report.Standing, problem.isSameAs); at >= 0 {
		known := &c.report.Standing[at]
		known.End, known.Count = problem.End, known.Count+problem.Count
		return
	}
	c.report.Standing = append(c.report.Standing, problem)
}

func (p StandingProblem) isSameAs(other StandingProblem) bool {
	return p.Reason == other.Reason && slices.Equal(p.Culprits, other.Culprits)
}

// finishStanding adds what only the audit log shows, and the errors that no rule knows.
func (c *Collector) finishStanding() {
	r := c.report
	audited := slices.DeleteFunc(standingProblems(c.unavailable), func(p StandingProblem) bool { return slices.ContainsFunc(r.Standing, p.isSameAs) })
	unknown := pick.Where(c.recurring.standing(c.covered.End), func(p StandingProblem) bool {
		return c.options.Window.Touches(evidence.Between(p.Start.Time, p.End.Time))
	})
	r.Standing = slices.Concat(r.Standing, audited, unknown)
}

// inBrief quotes the error of one that has no name.
func (p StandingProblem) inBrief() string {
	const longestQuote = 200
	if p.Cause != evidence.Unknown {
		return p.Says
	}
	return p.Says + " " + plaintext.Shorten(p.Lines[0].Text, longestQuote)
}
