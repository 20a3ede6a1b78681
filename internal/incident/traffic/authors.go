package traffic

import (
	"strings"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// maxAuthors bounds the users that are told apart. A cluster has one for each node, and a few hundred others.
const maxAuthors = 10_000

// Authors counts who stored how often, over all that was read. Its zero value has none.
type Authors struct {
	byUser map[string]*author
	writes int
}

type author struct {
	writes int
	line   evidence.Line
}

// Add takes any pulse.
func (a *Authors) Add(p *evidence.Pulse) {
	if p.Author == "" {
		return
	}
	a.writes++
	own := a.byUser[p.Author]
	if own == nil && len(a.byUser) < maxAuthors {
		if a.byUser == nil {
			a.byUser = map[string]*author{}
		}
		own = &author{line: p.Line}
		own.line.Text, a.byUser[strings.Clone(p.Author)] = strings.Clone(p.Line.Text), own
	}
	if own != nil {
		own.writes++
	}
}

// Busiest says who wrote most. It has no claim if no audit log showed a write.
func (a *Authors) Busiest() []evidence.Claim {
	var name string
	most := new(author)
	for user, own := range a.byUser {
		if own.writes > most.writes || own.writes == most.writes && user < name {
			name, most = user, own
		}
	}
	if name == "" {
		return nil
	}
	return []evidence.Claim{evidence.Claimf([]evidence.Line{most.line}, "%s wrote most: %d of the %d writes in the audit logs, leases aside.", name, most.writes, a.writes)}
}
