package kubeapiserverlogreceiver

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"

	"github.com/klogtrace/klogtrace/internal/collector/shared"
)

// saveEvery spaces the writes, since each may sync the disk that etcd uses too.
const saveEvery = time.Second

// checkpointStore is the storage client as fileconsumer sees it. fileconsumer calls Batch to save
// its offsets after each poll, with no read under way, which makes that call the end-of-poll signal.
// The latest checkpoint is written on another goroutine, so that a slow disk holds up no reading.
type checkpointStore struct {
	storage.Client

	logger  *zap.Logger
	start   savedState
	endPoll func(context.Context) (saved func() checkpoint, changed bool)
	keeps   bool
	stopped atomic.Bool
	offsets []byte // as last taken
	writer  shared.Ticker
	first   chan struct{}

	mu        sync.Mutex
	unwritten []*storage.Operation
	// failing belongs to the writer.
	failing bool
}

func (s *checkpointStore) startWriting() {
	s.first = make(chan struct{}, 1)
	s.writer.StartWithWake(saveEvery, s.writeOrWarn, s.first, s.writeOrWarn)
}

// Get gives fileconsumer the offsets that go with the checkpoint, which may both be another receiver's.
func (s *checkpointStore) Get(ctx context.Context, key string) ([]byte, error) {
	if key == offsetsKey {
		return s.start.offsets, nil
	}
	return s.Client.Get(ctx, key)
}

// stop refuses fileconsumer's last save, which can count the bytes of a poll that was cut short.
func (s *checkpointStore) stop() {
	s.stopped.Store(true)
}

func (s *checkpointStore) Batch(ctx context.Context, ops ...*storage.Operation) error {
	if s.stopped.Load() {
		return nil
	}
	saved, changed := s.endPoll(ctx)
	offsets, isFirst := ops[len(ops)-1].Value, s.offsets == nil
	upToDate := !changed && !isFirst && bytes.Equal(offsets, s.offsets)
	if saved == nil || !s.keeps || upToDate {
		return nil
	}
	data, err := json.Marshal(saved())
	if err != nil {
		return err
	}
	s.offsets = append([]byte{}, offsets...)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.unwritten = append(ops, storage.SetOperation(checkpointKey, data)) //nolint:gocritic // fileconsumer has no more use for ops
	if isFirst {
		s.first <- struct{}{} // until it is written, a restart would skip to the end again
	}
	return nil
}

func (s *checkpointStore) writeOrWarn(ctx context.Context) {
	err := s.write(ctx)
	if err != nil && !s.failing {
		s.logger.Warn("Cannot write the checkpoint; reading goes on, and a restart will repeat what came since the last", zap.Error(err))
	}
	s.failing = err != nil
}

func (s *checkpointStore) write(ctx context.Context) error {
	s.mu.Lock()
	ops := s.unwritten
	s.unwritten = nil
	s.mu.Unlock()
	if ops == nil {
		return nil
	}
	err := s.Client.Batch(context.WithoutCancel(ctx), ops...)

	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && s.unwritten == nil {
		s.unwritten = ops
	}
	return err
}

func (s *checkpointStore) Close(ctx context.Context) error {
	s.writer.Stop()
	s.writeOrWarn(ctx)
	return s.Client.Close(ctx)
}
