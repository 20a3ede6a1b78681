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
	ctx, cancel := context.WithCancel(context.Background())
	t.cancel, t.done = cancel, make(chan struct{})
	go func() {
		defer close(t.done)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
				tick(ctx)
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
