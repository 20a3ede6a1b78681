//go:debug randseednop=0

package electors

import (
	"cmp"
	"context"
	"fmt"
	"math/rand"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/leaderelection"
)

// settings are an elector's lease duration, renew deadline and retry period.
type settings struct {
	lease, deadline, retry time.Duration
}

func (s settings) String() string {
	return fmt.Sprintf("%g/%g/%g", s.lease.Seconds(), s.deadline.Seconds(), s.retry.Seconds())
}

// The kinds of fault.
const (
	stall = "stall"
	// sticky is a stall after which the requests that began in it still get no answer, as those sent to an etcd member that is gone.
	sticky   = "sticky"
	full     = "full"
	cut      = "cut"
	killed   = "killed"
	released = "released"
)

// What follows a holder that has lost its lease.
const (
	standby = "standby"
	// A program that is restarted usually has a new identity. One that goes by its pod's name takes its lease back at once.
	restart, sameName = "restart", "same_name"
)

// run is one fault under a holder.
type run struct {
	settings
	successor string
	// sendsTimeout is true of a client from resourcelock.NewFromKubeconfig.
	sendsTimeout bool
	fault        string
	// length is the fault's, in deadlines, and phase its start, in retry periods.
	length, phase float64
	// advised replaces the settings in all but the fault's length.
	advised settings
}

func (r run) String() string {
	return fmt.Sprintf("%v %s timeout=%t %s length=%g phase=%g", r.settings, r.successor, r.sendsTimeout, r.fault, r.length, r.phase)
}

func times(d time.Duration, factor float64) time.Duration {
	return time.Duration(float64(d) * factor)
}

// play returns the audit log, and whether the holder lost its lease.
func (r run) play(t *testing.T) (log string, isLost bool) {
	t.Helper()
	rand.Seed(1) //nolint:staticcheck // an elector takes its jitter from that source
	synctest.Test(t, func(t *testing.T) {
		start := 3*time.Second + times(r.retry, 10+r.phase)
		during := window{start, start + times(r.deadline, r.length)}
		r.settings = cmp.Or(r.advised, r.settings)
		s := &server{started: time.Now()}
		holder := r.lockOn(s, "10.0.0.1")
		switch r.fault {
		case stall, sticky:
			s.stalled, s.isSticky = during, r.fault == sticky
		case full:
			s.full = during
		case cut:
			holder.cutOff = during
		}

		var running sync.WaitGroup
		ctx, end := context.WithCancel(logr.NewContext(t.Context(), logr.Discard()))
		holding, stop := context.WithCancel(ctx)
		defer stop()
		s.keepBusy(ctx, &running)
		running.Go(func() {
			r.elector(t, holder).Run(holding)
			isLost = holding.Err() == nil || r.fault == killed
			r.restart(ctx, t, *holder)
		})
		time.Sleep(r.retry / 3)
		if r.successor == standby {
			running.Go(func() { r.elector(t, r.lockOn(s, "10.0.0.2")).Run(ctx) })
		}
		if r.fault == killed || r.fault == released {
			time.AfterFunc(start-s.now(), stop)
		}

		time.Sleep(during.to + 2*r.lease + 10*r.retry - s.now())
		s.mu.Lock()
		log = s.log.String()
		s.mu.Unlock()
		end()
		running.Wait()
	})
	return log, isLost
}

func (r run) restart(ctx context.Context, t *testing.T, l lock) {
	t.Helper()
	if r.successor == standby {
		return
	}
	if r.successor == restart {
		l.identity += " again"
	}
	time.Sleep(2 * time.Second)
	r.elector(t, &l).Run(ctx)
}

func (r run) lockOn(s *server, address string) *lock {
	l := &lock{server: s, identity: address, address: address}
	if r.sendsTimeout {
		l.timeout = max(r.deadline/2, time.Second)
	}
	return l
}

func (r run) elector(t *testing.T, l *lock) *leaderelection.LeaderElector {
	t.Helper()
	deadline := r.deadline - time.Millisecond // on a fake clock it would tie with a retry, and either could win
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: l, LeaseDuration: r.lease, RenewDeadline: deadline, RetryPeriod: r.retry, ReleaseOnCancel: r.fault == released,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) {}, OnStoppedLeading: func() {}},
	})
	require.NoError(t, err)
	return elector
}
