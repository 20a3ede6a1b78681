package kubeapiserverlogreceiver

import (
	"context"
	"fmt"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"

	"github.com/klogtrace/klogtrace/internal/collector/shared"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/receiver/kubeapiserverlogreceiver/internal/oldstate"
)

// openedState is a receiver's storage, and what that held.
type openedState struct {
	client storage.Client
	saved  savedState
	err    error
}

func (r *fileReceiver) Start(ctx context.Context, host component.Host) error {
	config, saved, err := r.findStart(ctx, host)
	if err != nil {
		return err
	}
	if err := r.prepare(ctx, host, config); err != nil {
		return err
	}
	files, err := r.resume(saved)
	if err != nil {
		return err
	}
	r.manager, err = files.Build(r.set.TelemetrySettings, r.read, fileconsumer.WithSplitFunc(r.split))
	if err != nil {
		return fmt.Errorf("set up file reading: %w", err)
	}
	r.store = &checkpointStore{Client: r.opened.client, logger: r.set.Logger, start: saved, endPoll: r.endPoll, keeps: config.Storage != nil}
	r.store.startWriting()
	r.sender.count(ctx, decode.Stats{}) // so that an alert can tell that nothing is read
	r.check.run()
	r.startMigration()
	return r.manager.Start(r.store)
}

// findStart returns the settings and the checkpoint to go by. A follower that has no checkpoint yet starts where its leader does.
func (r *fileReceiver) findStart(ctx context.Context, host component.Host) (*Config, savedState, error) {
	if r.written.Follows == nil {
		saved, err := r.open(ctx, host, r.written)
		return r.written, saved, err
	}
	leader, err := created.leader(*r.written.Follows)
	if err != nil {
		return nil, savedState{}, err
	}
	config := leader.written.forFollower()
	saved, err := r.open(ctx, host, config)
	if err == nil && saved.isEmpty() {
		saved, err = leader.open(ctx, host, leader.written)
	}
	return config, saved, err
}

// open returns what the storage held at the first call, which comes before any write.
func (r *fileReceiver) open(ctx context.Context, host component.Host, config *Config) (savedState, error) {
	o := &r.opened
	r.openState.Do(func() {
		o.client, o.err = r.storage(config).Open(ctx, host, "")
		if o.err == nil {
			o.saved, o.err = loadState(ctx, o.client)
		}
		if o.err == nil && o.saved.isEmpty() && config.Output == linesOutput {
			o.saved.offsets, o.err = oldstate.AgentOffsets(config.MigrateFrom)
		}
	})
	return o.saved, o.err
}

func (r *fileReceiver) storage(config *Config) shared.Storage {
	return shared.Storage{Extension: config.Storage, Kind: component.KindReceiver, Owner: r.set.ID}
}

// prepare sets up all that lies between a file's bytes and the pipelines.
func (r *fileReceiver) prepare(ctx context.Context, host component.Host, config *Config) error {
	decoding, err := config.decoding()
	if err != nil {
		return err
	}
	r.config = config
	r.files = &fileSet{logger: r.set.Logger, config: config, decoding: decoding, sender: r.sender, survey: r.survey}
	queues := r.storage(config)
	if r.written.Follows != nil {
		// Its leader says all that there is to say of the files.
		r.files.logger, r.files.isFollower, queues.Extension = zap.NewNop(), true, nil
	}
	r.check, err = newFileCheck(r.files.logger, config)
	if err != nil {
		return err
	}
	return r.sender.open(ctx, host, config, queues)
}

// resume restores the checkpoint, and returns the settings with which fileconsumer goes on from it.
func (r *fileReceiver) resume(saved savedState) (*fileconsumer.Config, error) {
	held, err := saved.parse()
	if err != nil {
		return nil, err
	}
	r.files.restore(held)
	files := r.config.fileconsumer()
	if !saved.isEmpty() {
		files.StartAt = startAtBeginning // fileconsumer would skip new files if it knew of none when it stopped
	}
	if files.StartAt == startAtEnd {
		r.files.skipped, err = findSkipped(files.Criteria)
	}
	return files, err
}
