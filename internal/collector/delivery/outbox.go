package delivery

import (
	"context"
	"sync"

	"go.uber.org/zap"
)

// maxOutbox bounds the bytes of OTLP in an Outbox.
const maxOutbox = 64 << 20

// Outbox stands before a Queue for a sender that must never wait, neither for a back end nor for a disk.
type Outbox[T any] struct {
	queue  *Queue[T]
	worker worker

	mu           sync.Mutex
	batches      []encodedBatch
	bytes, items int
}

type encodedBatch struct {
	otlp  []byte
	items int
}

// NewOutbox returns an Outbox that feeds the queue, and closes it.
func NewOutbox[T any](queue *Queue[T]) *Outbox[T] {
	box := &Outbox[T]{queue: queue}
	box.worker.start(box.passOn)
	return box
}

// Put returns at once. Data that finds no room is dropped, since the first findings of an outage say the most.
func (box *Outbox[T]) Put(ctx context.Context, data T) {
	route := box.queue.route
	items := route.Signal.count(data)
	if items == 0 {
		return
	}
	otlp, err := route.Signal.marshal(data)

	box.mu.Lock()
	defer box.mu.Unlock()
	if err != nil || box.bytes+len(otlp) > maxOutbox {
		route.Dropped(ctx, items)
		route.Logger.Error("Too many "+route.Signal.items+" wait for the pipeline; the newest are dropped", zap.Int("count", items), zap.Error(err))
		return
	}
	box.batches = append(box.batches, encodedBatch{otlp, items})
	box.bytes, box.items = box.bytes+len(otlp), box.items+items
	box.worker.wake()
}

// Len returns how many items wait, here and in the queue.
func (box *Outbox[T]) Len() int {
	_, queued := box.queue.Len()
	return box.held() + queued
}

func (box *Outbox[T]) held() int {
	box.mu.Lock()
	defer box.mu.Unlock()
	return box.items
}

func (box *Outbox[T]) passOn(ctx context.Context) bool {
	box.mu.Lock()
	waiting := box.batches
	box.mu.Unlock()
	if len(waiting) == 0 || box.queue.Put(ctx, box.queue.route.Signal.builderOf(waiting[0].otlp)) != nil {
		return false
	}

	box.mu.Lock()
	defer box.mu.Unlock()
	box.bytes, box.items = box.bytes-len(box.batches[0].otlp), box.items-box.batches[0].items
	box.batches[0] = encodedBatch{}
	box.batches = box.batches[1:]
	return true
}

// Close passes on what waits until ctx ends. What is not in the queue by then is dropped.
func (box *Outbox[T]) Close(ctx context.Context) error {
	box.worker.stop(ctx, func() bool { return box.held() == 0 })
	if route, left := box.queue.route, box.held(); left > 0 {
		route.Dropped(ctx, left)
		route.Logger.Error("The pipeline had not taken some "+route.Signal.items+" by the shutdown; they are dropped", zap.Int("count", left))
	}
	return box.queue.Close(ctx)
}
