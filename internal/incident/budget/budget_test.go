package budget

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestTheAnalysisHolds104MiB(t *testing.T) {
	reached := false
	a := incident.NewAnalyzer(incident.Options{Memory: Analysis(), Bound: func(incident.Bound) { reached = true }})
	added := 0
	for ; !reached; added++ {
		r := &incident.Request{
			Fact: incident.Fact{Period: incident.Instant(logtest.Noon), ID: uint64(added)},
			Seen: incident.AsBlock, User: strconv.Itoa(added) + strings.Repeat("x", 1<<20),
		}
		a.Add(&incident.Evidence{Logged: r.Period, Requests: []*incident.Request{r}}, time.Time{})
	}
	assert.Equal(t, 104, added-1)
}
