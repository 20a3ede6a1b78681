package deliver

import (
	"context"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// retryFor bounds the retries of one request, and so the Retry-After that is waited for.
	retryFor = 5 * time.Minute
	// firstTries bounds the tries at a server that has never answered.
	firstTries = 3
	// longWait is the shortest wait that is announced.
	longWait = 2 * time.Second
)

func (x *exporter) postWithRetries(ctx context.Context, payload []byte) (reply, error) {
	delays := backoff.NewExponentialBackOff()
	deadline := time.Now().Add(retryFor)
	for try := 1; ; try++ {
		r, err := x.post(ctx, payload)
		switch {
		case err == nil:
			return r, nil
		case ctx.Err() != nil:
			return r, context.Cause(ctx)
		case r.isFinal(), !x.answered && isTLSMismatch(err):
			return r, err
		case !x.answered && try == firstTries:
			return r, fmt.Errorf("%w; gave up after %d tries", err, try)
		}

		wait := r.retryAfter(time.Now())
		if wait > retryFor {
			return r, fmt.Errorf("%w; the server asks for a wait of %v, and the limit is %v", err, wait.Round(time.Second), retryFor)
		}
		if wait <= 0 {
			wait = delays.NextBackOff()
		}
		if !time.Now().Before(deadline) {
			return r, fmt.Errorf("%w; gave up after %d tries, at the limit of %v", err, try, retryFor)
		}
		if wait >= longWait {
			x.warn(fmt.Sprintf("%s: %v; trying again in %v", shownURL(x.target), err, wait.Round(time.Second)))
		}
		select {
		case <-ctx.Done():
			return r, context.Cause(ctx)
		case <-time.After(wait):
		}
	}
}
