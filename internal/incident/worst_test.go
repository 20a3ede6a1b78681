package incident

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestEachLeaseKeepsItsWorstStretchAndTheRequestsOfAll(t *testing.T) {
	stretch := func(namespace, verdict string, requests ...*Request) *Lease {
		return &Lease{Namespace: namespace, Name: "leader", Verdict: verdict, Deadline: Deadline{Length: time.Second}, Requests: requests}
	}
	a, b, c, d := &Request{Name: "a"}, &Request{Name: "b"}, &Request{Name: "c"}, &Request{Name: "d"}
	withRoom := append(make([]*Request, 0, 4), a)
	first := stretch("shop", Delayed, withRoom...)

	ofIncident := worstOfEach([]*Lease{first, stretch("bank", AtRisk, b), stretch("shop", Lost, c), stretch("shop", AtRisk, d)})
	ofStall := worstOfEach([]*Lease{first, stretch("shop", AtRisk, d)})

	assert.Equal(t, []*Lease{stretch("shop", Lost, a, c, d), stretch("bank", AtRisk, b)}, ofIncident)
	assert.Equal(t, []*Lease{stretch("shop", AtRisk, a, d)}, ofStall)
	assert.Equal(t, stretch("shop", Delayed, a), first)
}
