package shared

import (
	"context"
	"time"
)

// Ticker calls a function at intervals on its own goroutine. Its zero value is stopped.
type Ticker struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// Start calls tick every interval, with a context that ends at Stop.
func (t *Ticker) Start(interval time.Duration, tick func(context.Context)) {
	t.StartWithWake(interval, tick, nil, nil)
}

// StartWithWake also calls woken between the ticks, for each signal on wake.
func (t *Ticker) StartWithWake(interval time.Duration, tick func(context.Context), wake <-chan struct{}, woken func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	t.cancel, t.done = cancel, make(chan struct{})
	go func() {
		defer close(t.done)
		due := time.After(interval)
		for {
			select {
			case <-ctx.Done():
				return
			case <-wake:
				woken(ctx)
			case <-due:
				tick(ctx)
				due = time.After(interval)
			}
		}
	}()
}

// Stop returns once no call is under way.
func (t *Ticker) Stop() {
	if t.cancel != nil {
		t.cancel()
		<-t.done
	}
}
