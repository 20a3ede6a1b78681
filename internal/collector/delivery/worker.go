package delivery

import (
	"context"
	"sync"
)

// worker takes steps on a goroutine of its own, for as long as there is work.
type worker struct {
	cancel context.CancelFunc
	woken  chan struct{}
	done   chan struct{}

	mu sync.Mutex
	// stepped is closed, and replaced, after each step.
	stepped chan struct{}
}

// start takes a step that reports whether it found work.
func (w *worker) start(step func(context.Context) bool) {
	ctx, cancel := context.WithCancel(context.Background())
	w.cancel, w.woken, w.done, w.stepped = cancel, make(chan struct{}, 1), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(w.done)
		for ctx.Err() == nil {
			if step(ctx) {
				w.noteStep()
				continue
			}
			select {
			case <-w.woken:
			case <-ctx.Done():
			}
		}
	}()
}

func (w *worker) noteStep() {
	w.mu.Lock()
	defer w.mu.Unlock()
	close(w.stepped)
	w.stepped = make(chan struct{})
}

// progress returns a channel that is closed after the next step.
func (w *worker) progress() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.stepped
}

func (w *worker) wake() {
	select {
	case w.woken <- struct{}{}:
	default:
	}
}

// stop lets it go on until it is idle or ctx ends.
func (w *worker) stop(ctx context.Context, isIdle func() bool) {
	for next := w.progress(); !isIdle() && ctx.Err() == nil; next = w.progress() {
		select {
		case <-next:
		case <-ctx.Done():
		}
	}
	w.cancel()
	<-w.done
}
