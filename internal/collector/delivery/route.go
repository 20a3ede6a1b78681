package delivery

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.uber.org/zap"
)

const (
	firstRetry, slowestRetry = 100 * time.Millisecond, 5 * time.Second
	// longestAskedWait bounds a back end's Retry-After.
	longestAskedWait = time.Minute
	// remindEvery is how often an outage that goes on is logged again.
	remindEvery = time.Minute

	// One item cannot be split. It is dropped once it has been too large for loneItemPatience.
	// No back end's limit is under leastLimit, so one that refuses less than that refuses everything, and is waited for.
	loneItemPatience = 10 * time.Second
	leastLimit       = 8 << 10
)

// Route leads to one pipeline. It is safe for concurrent use.
// A pipeline may change what it refuses, so its methods take a function that builds the data anew.
type Route[T any] struct {
	Signal  *Signal[T]
	Consume func(context.Context, T) error
	Logger  *zap.Logger
	// Dropped counts the items that were rejected. Retried, if set, is called for each further offer.
	Dropped func(ctx context.Context, items int)
	Retried func(context.Context)
}

// Deliver returns once the data is taken or dropped, or else with the error of ctx.
func (r *Route[T]) Deliver(ctx context.Context, build func() T) error {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.MaxInterval = firstRetry, slowestRetry
	var logged, tooLargeSince time.Time
	for ctx.Err() == nil {
		err := r.offer(ctx, build, &tooLargeSince)
		switch {
		case IsSettled(err) && !logged.IsZero():
			r.Logger.Info("The pipeline takes " + r.Signal.items + " again")
			return nil
		case IsSettled(err):
			return nil
		case ctx.Err() == nil && time.Since(logged) > remindEvery:
			logged = time.Now()
			r.Logger.Warn("The pipeline refused "+r.Signal.items+"; they wait until it takes them", zap.Error(err))
		}
		wait := max(delays.NextBackOff(), min(waitAskedBy(err), longestAskedWait))
		if sleep(ctx, wait) && r.Retried != nil {
			r.Retried(ctx)
		}
	}
	return ctx.Err()
}

// Offer is for a caller whose sender retries. It tries once, unless the data is too large, and so must be delivered in parts.
func (r *Route[T]) Offer(ctx context.Context, build func() T) error {
	return r.offer(ctx, build, nil)
}

// IsSettled reports whether data of which Offer returned err must not be offered again.
func IsSettled(err error) bool {
	return err == nil || consumererror.IsPermanent(err)
}

// offer takes the time since which the data has been too large, if its caller keeps that.
func (r *Route[T]) offer(ctx context.Context, build func() T, tooLargeSince *time.Time) error {
	data := build()
	items := r.Signal.count(data)
	if items == 0 {
		return nil
	}
	err := r.Consume(ctx, data)
	if err == nil {
		return nil
	}
	switch kind := refusalOf(err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case kind == tooLarge && items > 1:
		return r.deliverHalves(ctx, build(), items)
	case kind == tooLarge && tooLargeSince == nil:
		return r.Deliver(ctx, build)
	case kind == invalid, kind == tooLarge && r.staysTooLarge(build(), tooLargeSince):
		r.Dropped(ctx, items)
		r.Logger.Error("The pipeline rejected "+r.Signal.items+"; they are dropped", zap.Int("count", items), zap.Error(err))
		return consumererror.NewPermanent(err)
	case consumererror.IsPermanent(err):
		return errors.New(err.Error()) // so that no sender gives up on it
	default:
		return err
	}
}

func (r *Route[T]) deliverHalves(ctx context.Context, data T, items int) error {
	for _, half := range [...][2]int{{0, items / 2}, {items / 2, items}} {
		part := r.Signal.part(data, half[0], half[1])
		if err := r.Deliver(ctx, func() T { return r.Signal.part(part, 0, items) }); err != nil {
			return err
		}
	}
	return nil
}

func (r *Route[T]) staysTooLarge(item T, since *time.Time) bool {
	if since.IsZero() {
		*since = time.Now()
	}
	encoded, err := r.Signal.marshal(item)
	return err == nil && len(encoded) >= leastLimit && time.Since(*since) >= loneItemPatience
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
