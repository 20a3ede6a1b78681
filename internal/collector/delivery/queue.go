package delivery

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"

	"github.com/klogtrace/klogtrace/internal/collector/shared"
)

const (
	queueVersion = 1
	// storageRetry is how long a queue waits before it tries its storage again.
	storageRetry = time.Second
	// countLen is the length of the count of items that stands before each stored batch.
	countLen = 4
)

// QueueSettings say how much a Queue holds.
type QueueSettings struct {
	// Size is the most batches that wait. With none, the queue only delivers what it held before.
	Size int
	// Consumers is the most batches in flight. One keeps their order.
	Consumers int
	// Started, if set, is closed once the pipeline has started. What the storage held waits for that, since an exporter crashes on data before it.
	Started <-chan struct{}
}

// Queue keeps batches in storage until their Route has settled them. The exporters' own queue would drop one
// that gets a 401, and one that is due while its disk is full.
type Queue[T any] struct {
	route    *Route[T]
	client   storage.Client
	settings QueueSettings
	worker   worker

	mu sync.Mutex
	// stored lags behind index while the storage cannot be written. A restart then repeats the batches between them.
	index, stored queueIndex
	failing       bool
	// batches and items can be read while a slow disk holds mu.
	batches, items atomic.Int64
}

// queueIndex is stored as JSON. Each batch is stored under its number: its count of items, and then its OTLP.
type queueIndex struct {
	Version int    `json:"version"`
	First   uint64 `json:"first"`
	Next    uint64 `json:"next"`
	Items   int    `json:"items"`
}

// OpenQueue starts to deliver what the owner's storage holds. With no storage, its size is zero.
func OpenQueue[T any](ctx context.Context, host component.Host, owner shared.Storage, route *Route[T], settings QueueSettings) (*Queue[T], error) {
	client, err := owner.Open(ctx, host, route.Signal.name)
	if err != nil {
		return nil, err
	}
	if owner.Extension == nil {
		settings.Size = 0
	}
	q := &Queue[T]{route: route, client: client, settings: settings, index: queueIndex{Version: queueVersion}}
	data, err := client.Get(ctx, route.Signal.name)
	if err == nil && data != nil {
		err = json.Unmarshal(data, &q.index)
	}
	if err == nil && q.index.Version > queueVersion {
		err = fmt.Errorf("it has format %d, and this release reads up to %d", q.index.Version, queueVersion)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the queue of %s: %w", route.Signal.items, err), client.Close(ctx))
	}
	q.stored = q.index
	q.publish()
	if q.index.First == q.index.Next {
		q.settings.Started = nil
	}
	q.worker.start(q.deliverNext)
	return q, nil
}

// Len returns how many batches wait, and how many items they hold.
func (q *Queue[T]) Len() (batches, items int) {
	return int(q.batches.Load()), int(q.items.Load())
}

// Put returns once the data is stored or settled, or else with the error of ctx.
// Data that finds no room waits for it, or until the queue is empty and it can go by itself.
func (q *Queue[T]) Put(ctx context.Context, build func() T) error {
	for {
		progress := q.worker.progress()
		batches, _ := q.Len()
		if batches < q.settings.Size && q.store(ctx, build()) {
			return nil
		}
		if batches == 0 {
			return q.route.Deliver(ctx, build)
		}
		select {
		case <-progress:
		case <-time.After(storageRetry):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (q *Queue[T]) store(ctx context.Context, data T) bool {
	items := q.route.Signal.count(data)
	encoded, err := q.route.Signal.marshal(data)
	if items == 0 || err != nil {
		return items == 0
	}
	value := append(binary.BigEndian.AppendUint32(nil, uint32(items)), encoded...) //nolint:gosec // a batch has thousands

	q.mu.Lock()
	defer q.mu.Unlock()
	grown := q.index
	grown.Next, grown.Items = grown.Next+1, grown.Items+items
	if !q.save(ctx, grown, storage.SetOperation(q.key(q.index.Next), value)) {
		return false
	}
	q.index = grown
	q.publish()
	q.worker.wake()
	return true
}

// save writes the index, and deletes the batches before it, in one transaction with the other operations.
func (q *Queue[T]) save(ctx context.Context, index queueIndex, ops ...*storage.Operation) bool {
	for number := q.stored.First; number < index.First; number++ {
		ops = append(ops, storage.DeleteOperation(q.key(number)))
	}
	encoded, err := json.Marshal(index)
	if err == nil {
		err = q.client.Batch(context.WithoutCancel(ctx), append(ops, storage.SetOperation(q.route.Signal.name, encoded))...)
	}
	if err != nil && !q.failing {
		q.route.Logger.Warn("Cannot write the queue of "+q.route.Signal.items+"; it keeps what it has, and more waits outside it", zap.Error(err))
	}
	q.failing = err != nil
	if err == nil {
		q.stored = index
	}
	return err == nil
}

// deliverNext settles the oldest batches, and reports whether there were any.
func (q *Queue[T]) deliverNext(ctx context.Context) bool {
	if q.settings.Started != nil && !shared.Await(ctx, q.settings.Started) {
		return false
	}
	q.mu.Lock()
	first, end := q.index.First, min(q.index.Next, q.index.First+uint64(max(q.settings.Consumers, 1)))
	q.mu.Unlock()

	var inFlight sync.WaitGroup
	var items atomic.Int64
	var isCutShort atomic.Bool
	for number := first; number < end; number++ {
		inFlight.Go(func() {
			n, err := q.deliver(ctx, number)
			items.Add(int64(n))
			isCutShort.CompareAndSwap(false, err != nil)
		})
	}
	inFlight.Wait()
	if first == end || isCutShort.Load() {
		return false
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	q.index.First, q.index.Items = end, q.index.Items-int(items.Load())
	q.save(ctx, q.index)
	q.publish()
	return true
}

func (q *Queue[T]) deliver(ctx context.Context, number uint64) (items int, err error) {
	value, err := q.client.Get(ctx, q.key(number))
	for err != nil {
		q.route.Logger.Warn("Cannot read the queue of "+q.route.Signal.items, zap.Error(err))
		if !sleep(ctx, slowestRetry) {
			return 0, ctx.Err()
		}
		value, err = q.client.Get(ctx, q.key(number))
	}
	if len(value) < countLen {
		q.route.Logger.Error("A batch is missing from the queue of " + q.route.Signal.items)
		return 0, nil
	}
	items = int(binary.BigEndian.Uint32(value))
	build, err := Decode(value[countLen:], q.route.Signal.unmarshal)
	if err != nil {
		q.route.Dropped(ctx, items)
		q.route.Logger.Error("A batch in the queue of "+q.route.Signal.items+" is damaged; it is dropped", zap.Error(err))
		return items, nil
	}
	return items, q.route.Deliver(ctx, build)
}

func (q *Queue[T]) key(number uint64) string {
	return q.route.Signal.name + "." + strconv.FormatUint(number, 10)
}

func (q *Queue[T]) publish() {
	q.batches.Store(int64(q.index.Next - q.index.First)) //nolint:gosec // at most the size
	q.items.Store(int64(q.index.Items))
}

// Close delivers until the queue is empty or ctx ends. What is left waits in the storage.
func (q *Queue[T]) Close(ctx context.Context) error {
	q.worker.stop(ctx, func() bool { return q.batches.Load() == 0 })
	return q.client.Close(context.WithoutCancel(ctx))
}
