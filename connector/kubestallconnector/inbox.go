package kubestallconnector

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

const (
	// maxInbox bounds the facts that wait for the next tick. More are dropped, with a warning.
	maxInbox = 1_000_000
	// A paced inbox holds up the input from pacedInbox items on, for longestHold at most.
	pacedInbox  = 4096
	longestHold = 5 * time.Second
)

// inbox is all that the input shares with the analysis. Unless it is paced, a pipeline never waits for it.
type inbox struct {
	// filled is set if it is paced, and calls the analysis before its tick.
	filled chan struct{}

	mu             sync.Mutex
	arrivals       []arrival
	facts, dropped int
	// items counts the pulses too.
	items int
	// released is made when a paced inbox fills. It is closed by release, or after longestHold.
	released <-chan struct{}
	release  context.CancelFunc
}

type arrival struct {
	resource pcommon.Resource
	evidence *evidence.Batch
	arrived  time.Time
}

func (in *inbox) put(resource pcommon.Resource, evidence *evidence.Batch) {
	d := arrival{pcommon.NewResource(), evidence, time.Now()}
	resource.CopyTo(d.resource)
	facts := 1 + len(evidence.Requests) + len(evidence.Signs)

	in.mu.Lock()
	defer in.mu.Unlock()
	if in.facts >= maxInbox {
		in.dropped += facts
		return
	}
	in.facts += facts
	in.items += facts + len(evidence.Pulses)
	in.arrivals = append(in.arrivals, d)
}

// pace returns once a paced inbox has room. An analysis that is stuck on its own output holds up the input only once.
func (in *inbox) pace(ctx context.Context) {
	released := in.holdIfFull()
	if released == nil {
		return
	}
	select {
	case <-released:
	case <-ctx.Done():
	}
}

func (in *inbox) holdIfFull() (released <-chan struct{}) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.filled == nil || in.items < pacedInbox {
		return nil
	}
	if in.released == nil {
		hold, release := context.WithTimeout(context.Background(), longestHold)
		in.released, in.release = hold.Done(), release
		select {
		case in.filled <- struct{}{}:
		default: // a tick came before the last call was heard
		}
	}
	return in.released
}

func (in *inbox) take() (arrivals []arrival, facts, dropped int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	arrivals, facts, dropped = in.arrivals, in.facts, in.dropped
	in.arrivals, in.facts, in.dropped, in.items = nil, 0, 0, 0
	if in.released != nil {
		in.release()
		in.released = nil
	}
	return arrivals, facts, dropped
}
