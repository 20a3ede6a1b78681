package kubeapiserverlogreceiver

import (
	"context"
	"sync"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/collector/shared"
	"github.com/klogtrace/klogtrace/receiver/kubeapiserverlogreceiver/internal/oldstate"
)

// migration sends what waits in the exporters' queues of release 0.1. Its zero value is stopped.
type migration struct {
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// startMigration takes the files' turn, since what waited is older than all that they have left.
func (r *fileReceiver) startMigration() {
	if r.config.MigrateFrom == "" {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	r.migration.cancel = cancel
	r.turn <- struct{}{}
	r.migration.running.Go(func() {
		defer func() { <-r.turn }()
		if !shared.Await(ctx, r.sender.started) {
			return
		}
		if queue := r.sender.spanQueue; queue != nil {
			oldstate.SendSpans(r.config.MigrateFrom, r.set.Logger, func(build func() ptrace.Traces) error { return queue.Put(ctx, build) })
		}
		if queue := r.sender.logQueue; queue != nil {
			oldstate.SendLogs(r.config.MigrateFrom, r.set.Logger, r.config.KeepObjects, func(build func() plog.Logs) error { return queue.Put(ctx, build) })
		}
	})
}

func (m *migration) stop() {
	if m.cancel != nil {
		m.cancel()
		m.running.Wait()
	}
}
