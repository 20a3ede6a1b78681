package kubestallconnector

import (
	"sync"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/incident"
)

// maxInbox bounds the facts that wait for the next tick. More are dropped, with a warning.
const maxInbox = 1_000_000

// inbox is all that the input shares with the analysis, so that a pipeline never waits for it.
type inbox struct {
	mu             sync.Mutex
	deliveries     []delivery
	facts, dropped int
}

type delivery struct {
	resource pcommon.Resource
	evidence *incident.Evidence
	arrived  time.Time
}

func (in *inbox) put(resource pcommon.Resource, evidence *incident.Evidence) {
	d := delivery{pcommon.NewResource(), evidence, time.Now()}
	resource.CopyTo(d.resource)
	facts := 1 + len(evidence.Requests) + len(evidence.Signs)

	in.mu.Lock()
	defer in.mu.Unlock()
	if in.facts >= maxInbox {
		in.dropped += facts
		return
	}
	in.facts += facts
	in.deliveries = append(in.deliveries, d)
}

func (in *inbox) take() (deliveries []delivery, facts, dropped int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	deliveries, facts, dropped = in.deliveries, in.facts, in.dropped
	in.deliveries, in.facts, in.dropped = nil, 0, 0
	return deliveries, facts, dropped
}
