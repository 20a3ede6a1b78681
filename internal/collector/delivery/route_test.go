package delivery

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.uber.org/zap"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

var errDown = errors.New("down")

// answered is the error that the otlp_http exporter makes of a status that OTLP does not retry.
func answered(httpStatus int, code codes.Code) error {
	return consumererror.NewPermanent(status.Errorf(code, "error exporting items, request to URL responded with HTTP Status Code %d", httpStatus))
}

var errTooLarge = answered(413, codes.Unknown)

func TestWhatARefusalMeans(t *testing.T) {
	rejected := answered(400, codes.InvalidArgument)
	kafka := func(name string) error {
		return consumererror.NewPermanent(errors.New(`error exporting to topic "t": ` + name))
	}
	for want, errs := range map[refusal][]error{
		passing: {
			errDown, answered(401, codes.Unauthenticated), answered(403, codes.PermissionDenied), answered(404, codes.Unimplemented), answered(500, codes.Unknown),
			kafka("TOPIC_AUTHORIZATION_FAILED"), fmt.Errorf("export: %w", errors.Join(rejected, errDown)),
		},
		tooLarge: {errTooLarge, kafka("MESSAGE_TOO_LARGE"), errors.Join(rejected, errTooLarge)},
		invalid: {
			rejected, answered(422, codes.Unknown), kafka("INVALID_RECORD"), errors.Join(rejected, rejected),
			fmt.Errorf("export: %w", consumererror.NewPermanent(errDown)), consumererror.NewPermanent(errors.Join(errDown, errDown)),
		},
	} {
		for _, err := range errs {
			assert.Equal(t, want, refusalOf(err), err)
		}
	}
}

// backEnd empties what it gets, as a pipeline may.
type backEnd struct {
	mu      sync.Mutex
	refuse  func(bytes int) error
	taken   []string
	dropped int
}

func (b *backEnd) answerWith(refuse func(bytes int) error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refuse = refuse
}

func always(err error) func(int) error {
	return func(int) error { return err }
}

func (b *backEnd) route() *Route[plog.Logs] {
	return &Route[plog.Logs]{Signal: &Logs, Logger: zap.NewNop(), Consume: b.consume, Dropped: func(_ context.Context, items int) { b.dropped += items }}
}

func (b *backEnd) consume(_ context.Context, logs plog.Logs) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer logs.ResourceLogs().MoveAndAppendTo(plog.NewResourceLogsSlice())
	if err := b.refuse(new(plog.ProtoMarshaler).LogsSize(logs)); err != nil {
		return err
	}
	for _, group := range logs.ResourceLogs().All() {
		for _, record := range group.ScopeLogs().At(0).LogRecords().All() {
			b.taken = append(b.taken, record.Body().Str())
		}
	}
	return nil
}

func logsOf(bodies ...string) func() plog.Logs {
	return func() plog.Logs {
		logs := plog.NewLogs()
		for _, body := range bodies {
			logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords().AppendEmpty().Body().SetStr(body)
		}
		return logs
	}
}

func numbered(n int) (bodies []string) {
	for i := range n {
		bodies = append(bodies, fmt.Sprint("line ", i))
	}
	return bodies
}

func TestAnHourOfAnyPassingRefusalLosesNothing(t *testing.T) {
	for _, err := range []error{errDown, answered(401, codes.Unauthenticated), errTooLarge} {
		synctest.Test(t, func(t *testing.T) {
			b := &backEnd{refuse: always(err)}
			time.AfterFunc(time.Hour, func() { b.answerWith(always(nil)) })
			require.NoError(t, b.route().Deliver(t.Context(), logsOf(numbered(9)...)))
			assert.Equal(t, numbered(9), b.taken)
		})
	}
}

func TestOnlyAnItemThatIsTooLargeAloneIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		requests := 0
		b := &backEnd{refuse: func(bytes int) error {
			if bytes > 300 {
				return errTooLarge
			}
			if requests++; requests%2 == 0 {
				return errDown
			}
			return nil
		}}
		require.NoError(t, b.route().Offer(t.Context(), logsOf(append([]string{strings.Repeat("x", leastLimit)}, numbered(100)...)...)))
		assert.Equal(t, numbered(100), b.taken)
		assert.Equal(t, 1, b.dropped)
	})
}

func TestOfferTellsItsSenderWhetherToRetry(t *testing.T) {
	b := &backEnd{refuse: always(answered(401, codes.Unauthenticated))}
	assert.False(t, IsSettled(b.route().Offer(t.Context(), logsOf("a"))))
	b.answerWith(always(answered(400, codes.InvalidArgument)))
	assert.True(t, IsSettled(b.route().Offer(t.Context(), logsOf("a", "b"))))
	assert.Equal(t, 2, b.dropped)
}

func TestRetryAfterIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, began := &backEnd{refuse: always(errors.New("Throttle (30s), error: 429"))}, time.Now()
		time.AfterFunc(time.Second, func() { b.answerWith(always(nil)) })
		require.NoError(t, b.route().Deliver(t.Context(), logsOf("a")))
		assert.Equal(t, 30*time.Second, time.Since(began))
	})
}
