package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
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
