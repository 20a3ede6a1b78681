package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/witness"
	"github.com/klogtrace/klogtrace/internal/incident/budget"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

const (
	stallsApart = 10 * time.Minute
	// The stalls take over a third of orderBytes, and under all of it.
	orderStalls, orderBytes = 150, 1 << 20
	lastStall               = (orderStalls - 1) * stallsApart
)

func stallAt(start time.Duration) (log string) {
	for _, agent := range []string{"a", "b", "c"} {
		log += logtest.Event{URI: "/api/v1/nodes/" + agent, Agent: agent, Start: start, Took: time.Second}.String()
	}
	return log
}

// answeredAt is a quick request that ends then.
func answeredAt(end time.Duration) string {
	return logtest.Event{Verb: "get", URI: "/api/v1/nodes/n", Start: end}.String()
}

func newOrderCollector(expectOrder bool) *Collector {
	options := Options{Memory: budget.Analysis(), ExpectOrder: expectOrder}
	options.Memory.Bytes = orderBytes
	return NewCollector(options)
}

func addBatch(c *Collector, log string) {
	c.Add(&logtest.Decode(log).Batch, witness.File{Name: "audit.log"})
}

func addStalls(c *Collector, stalls int) {
	for n := range stalls {
		addBatch(c, stallAt(time.Duration(n)*stallsApart))
	}
}

func TestAnAuditLogInOrderIsJudgedAsItIsReadWithTheSameAnswer(t *testing.T) {
	early, late := newOrderCollector(true), newOrderCollector(false)
	addStalls(early, orderStalls)
	addStalls(late, orderStalls)
	assert.Greater(t, early.report.found.count, orderStalls/3)
	assert.Zero(t, late.report.found.count)
	assert.False(t, early.MustStartOver())
	assert.Equal(t, written(t, finish(t, late), (*Report).WriteJSON), written(t, finish(t, early), (*Report).WriteJSON))
}

func TestItStartsOverIfOrderProvesWrongAfterSomeWasJudged(t *testing.T) {
	lastEvent := lastStall + time.Second
	for name, c := range map[string]struct {
		log        string
		startsOver bool
	}{
		"a minute back":           {answeredAt(lastEvent - time.Minute), false},
		"over a minute back":      {answeredAt(lastEvent - time.Minute - time.Millisecond), true},
		"back inside a batch":     {answeredAt(lastEvent) + answeredAt(0), true},
		"a torn event":            {answeredAt(lastEvent)[:100] + "\n", false},
		"the server's own lines":  {logtest.Line(lastEvent, "started"), true},
		"a lease that was let go": {logtest.Event{Start: lastEvent}.String(), true},
	} {
		collector := newOrderCollector(true)
		addBatch(collector, logtest.Event{}.String())
		addStalls(collector, orderStalls)
		addBatch(collector, c.log)
		assert.Equal(t, c.startsOver, collector.MustStartOver(), name)
		require.NoError(t, collector.Close())
	}
}

func TestItGoesOnIfOrderProvesWrongBeforeAnyWasJudged(t *testing.T) {
	c := newOrderCollector(true)
	addBatch(c, answeredAt(2*lastStall))
	addStalls(c, orderStalls)
	assert.False(t, c.MustStartOver())
	assert.Zero(t, c.report.found.count)
	assert.Equal(t, orderStalls, finish(t, c).found.count)
}

func TestJudgingEarlyHidesNoHoleInTheLog(t *testing.T) {
	// Wherever the hole lies, and so also if the first batch after it sets off a judgement.
	for stalls := 1; stalls < orderStalls; stalls++ {
		c := newOrderCollector(true)
		addStalls(c, stalls)
		end := time.Duration(stalls) * stallsApart
		addBatch(c, answeredAt(end-12*time.Second)+answeredAt(end-8*time.Second)+answeredAt(end-4*time.Second)+answeredAt(end))
		addBatch(c, answeredAt(end+time.Hour))
		assert.Contains(t, written(t, finish(t, c), (*Report).WriteJSON), "Is a rotated file missing?", stalls)
	}
}

func TestALogInOrderNeedsNoTemporaryFile(t *testing.T) {
	for _, expectOrder := range []bool{true, false} {
		c := newOrderCollector(expectOrder)
		for n := range orderStalls {
			addBatch(c, stallAt(time.Duration(n)*5*time.Second))
		}
		require.True(t, c.analyzer.IsFilling())
		assert.Equal(t, expectOrder, c.backlog == nil)
		require.NoError(t, c.Close())
	}
}
