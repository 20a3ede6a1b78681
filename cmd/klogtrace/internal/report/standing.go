package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// unavailable sums up the failed requests to one aggregated API.
type unavailable struct {
	incident.Period
	requests int
	first    incident.Line
}

func (u *unavailable) add(sign *incident.Sign) {
	if u.requests == 0 || sign.Start.Before(u.Start) {
		u.first = sign.Line
	}
	u.requests++
	u.Cover(sign.Period)
}

// standingProblems names each aggregated API that kept failing, once. A few failures come with every start of its server.
func standingProblems(byGroup map[string]*unavailable) []Claim {
	const steady = 5
	problems := []Claim{}
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		u := byGroup[group]
		if u.requests < steady {
			continue
		}
		says := fmt.Sprintf("The aggregated API %s failed %s from %s. Another server answers it: see kubectl get apiservices.",
			group, plaintext.Count(u.requests, "request"), u.Period)
		problems = append(problems, newClaim(incident.Claim{Says: says, Lines: []incident.Line{u.first}}))
	}
	return problems
}
