package incident

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

func TestAnUnprovenLossGoesWhereItsHolderKeptAsking(t *testing.T) {
	const early, enough = time.Second, 7500 * time.Millisecond
	lease, renewed := apipath.Lease("a", "l"), time.Unix(1000, 0)
	// Each incident has a family of its own, so that none is joined to another.
	incidentWith := func(name string, ends []time.Duration) *Incident {
		i := &Incident{family: family{webhook: name}}
		for _, end := range ends {
			r := &Request{Seen: AsAuditEvent, Target: lease, UserAgent: "holder/v1"}
			r.kind, r.Period = kindOf(r), Period{renewed, renewed.Add(end)}
			i.Cover(r.Period)
			i.Requests = append(i.Requests, r)
		}
		return i
	}

	for name, c := range map[string]struct {
		first, second []time.Duration
		want          string
	}{
		"three quarters of the deadline": {first: []time.Duration{enough}, want: "first"},
		"less":                           {first: []time.Duration{early, enough - time.Millisecond}},
		"after a short request":          {first: []time.Duration{early, enough}, want: "first"},
		"before a short request":         {first: []time.Duration{enough, early}, want: "first"},
		"in the second incident":         {first: []time.Duration{early}, second: []time.Duration{enough}, want: "second"},
	} {
		l := &loss{Lease: newLease(lease, Deadlines{}.of(lease, sentTimeout{}, 0)), client: Client{Program: "holder"}}
		l.Period = Period{renewed, renewed.Add(l.Deadline.fatalGap())}
		l.decisive = l.Period

		var home string
		placed, _ := new(cluster).placeLosses([]*Incident{incidentWith("first", c.first), incidentWith("second", c.second)}, []*loss{l})
		for _, i := range placed {
			if slices.Contains(i.losses, l) {
				home = i.family.webhook
			}
		}
		assert.Equal(t, c.want, home, name)
	}
}

func TestFaultsAreRememberedForAsLongAsRenewals(t *testing.T) {
	first := Instant(time.Unix(1000, 0))
	for apart, isRemembered := range map[time.Duration]bool{recall: true, recall + time.Millisecond: false} {
		var c cluster
		c.rememberFault(&Incident{Period: first})
		c.rememberFault(&Incident{Period: Instant(first.End.Add(apart))})
		assert.Equal(t, isRemembered, c.hadFaultNear(first), apart)
	}
}
