package kubeapiserverlogreceiver

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// A collector gives each receiver one consumer for each signal, so pipelines that must not wait for each other need two receivers.
// The second takes the settings of the first, so that a user changes them in one place.

// directory holds the receivers by id. A collector creates all of them before it starts any.
type directory struct {
	mu   sync.Mutex
	byID map[component.ID]*fileReceiver
}

var created = directory{byID: map[component.ID]*fileReceiver{}}

func (d *directory) add(r *fileReceiver) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.byID[r.set.ID] = r
}

func (d *directory) remove(r *fileReceiver) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byID[r.set.ID] == r {
		delete(d.byID, r.set.ID)
	}
}

func (d *directory) leader(id component.ID) (*fileReceiver, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	leader := d.byID[id]
	if leader == nil || leader.written.Follows != nil {
		return nil, fmt.Errorf("'follows' must name a receiver of this type that is in a pipeline, and follows none, got %q", id)
	}
	return leader, nil
}

func (c *Config) validateFollower() error {
	alone := createDefaultConfig().(*Config)
	alone.Follows = c.Follows
	if !reflect.DeepEqual(c, alone) {
		return errors.New("'follows' must be the only setting, since the receiver that it names gives all others")
	}
	return nil
}

// forFollower leaves out the settings that are about a back end.
func (c *Config) forFollower() *Config {
	taken := *c
	taken.Queue, taken.MigrateFrom = QueueConfig{}, ""
	taken.OwnStreams, taken.Output, taken.KeepObjects = false, "", false
	if taken.AuditEvents == briefEvents {
		taken.AuditEvents = notableEvents
	}
	return &taken
}

// sendHeartbeat says each second that all has been read. By that kube_stall tells a server that is silent from a collector that is.
func (s *sender) sendHeartbeat(ctx context.Context) {
	now := time.Now()
	if s.logQueue == nil || now.Sub(s.lastBeat) < time.Second {
		return
	}
	s.lastBeat = now
	_ = s.logQueue.Put(ctx, func() plog.Logs {
		logs := plog.NewLogs()
		group := logs.ResourceLogs().AppendEmpty()
		telemetry.FileResource("", s.config.Resource).CopyTo(group.Resource())
		record := group.ScopeLogs().AppendEmpty().LogRecords().AppendEmpty()
		record.SetEventName(attr.HeartbeatEvent)
		record.SetObservedTimestamp(pcommon.NewTimestampFromTime(now))
		return logs
	})
}
