package electors

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

// server has one lease, and writes an audit log. Its times count from its start.
type server struct {
	started time.Time
	// Requests wait while it is stalled, and fail at once while it is full.
	stalled, full window
	isSticky      bool

	mu      sync.Mutex
	record  *resourcelock.LeaderElectionRecord
	version int
	log     strings.Builder
}

type window struct {
	from, to time.Duration
}

func (w window) has(at time.Duration) bool {
	return w.from <= at && at < w.to
}

func (s *server) now() time.Duration {
	return time.Since(s.started)
}

// serve logs one request. apply is called if it gets through, and returns its status.
func (s *server) serve(ctx context.Context, e logtest.Event, apply func() int) error {
	e.Start = s.now()
	s.await(ctx, &e)

	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Status == 0 {
		e.Status = apply()
	}
	e.Took = s.now() - e.Start
	s.log.WriteString(e.String())
	switch {
	case e.Status == http.StatusNotFound:
		return apierrors.NewNotFound(schema.GroupResource{}, "")
	case e.Status >= http.StatusBadRequest:
		return errors.New(http.StatusText(e.Status))
	default:
		return nil
	}
}

// await takes the request's time, and gives it a status if it fails. Those are the ones in the lab's recordings.
func (s *server) await(ctx context.Context, e *logtest.Event) {
	isRead := e.Verb == "get"
	took, limit := 3*time.Millisecond, 34*time.Second // the server's own for a write
	if isRead {
		limit = time.Minute
	}
	if s.stalled.has(e.Start) {
		took += s.stalled.to - e.Start
	}
	if s.stalled.has(e.Start) && s.isSticky {
		took += limit
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	select {
	case <-time.After(took):
	case <-ctx.Done():
	}
	switch {
	case ctx.Err() != nil && isRead:
		e.Status, e.Message = http.StatusInternalServerError, "context canceled"
	case ctx.Err() != nil:
		e.Status, e.Message = http.StatusGatewayTimeout, "Timeout: request did not complete within requested timeout - context canceled"
	case s.full.has(e.Start) && !isRead:
		e.Status, e.Message = http.StatusInternalServerError, "etcdserver: mvcc: database space exceeded"
	}
}

// keepBusy has three other clients write, each every three seconds.
func (s *server) keepBusy(ctx context.Context, running *sync.WaitGroup) {
	for _, agent := range []string{"a", "b", "c"} {
		running.Go(func() {
			for ctx.Err() == nil {
				e := logtest.Event{URI: "/api/v1/namespaces/a/configmaps/" + agent, Agent: agent}
				_ = s.serve(context.WithoutCancel(ctx), e, func() int { return http.StatusOK }) // it just goes on
				time.Sleep(3 * time.Second)
			}
		})
		time.Sleep(time.Second)
	}
}

// lock is one replica's client for the lease.
type lock struct {
	server            *server
	identity, address string
	// timeout is that of each request, or zero.
	timeout time.Duration
	// cutOff is when none of its requests arrive.
	cutOff  window
	version int
}

func (l *lock) request(ctx context.Context, verb string, apply func() int) error {
	e := logtest.Event{Verb: verb, URI: logtest.LeasePath("a", "l"), Agent: "operator/v1", Address: l.address}
	if l.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, l.timeout)
		defer cancel()
		e.URI += "?timeout=" + l.timeout.String()
	}
	if now := l.server.now(); l.cutOff.has(now) {
		select {
		case <-time.After(l.cutOff.to - now):
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return l.server.serve(ctx, e, apply)
}

func (l *lock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	var record resourcelock.LeaderElectionRecord
	err := l.request(ctx, "get", func() int {
		if l.server.record == nil {
			return http.StatusNotFound
		}
		record, l.version = *l.server.record, l.server.version
		return http.StatusOK
	})
	return &record, []byte(record.HolderIdentity + record.RenewTime.String()), err
}

func (l *lock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.request(ctx, "update", func() int {
		if l.version != l.server.version {
			return http.StatusConflict
		}
		l.version++
		l.server.record, l.server.version = &record, l.version
		return http.StatusOK
	})
}

func (l *lock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.Update(ctx, record)
}

func (*lock) RecordEvent(string) {}

func (l *lock) Identity() string { return l.identity }

func (*lock) Describe() string { return "a/l" }
