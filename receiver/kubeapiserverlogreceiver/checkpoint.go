package kubeapiserverlogreceiver

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"

	"github.com/klogtrace/klogtrace/internal/decode"
)

const (
	checkpointKey     = "klogtrace"
	checkpointVersion = 1
)

// checkpoint is what was read and is not yet delivered. It is stored beside fileconsumer's
// offsets, in the same transaction. Every later version must open it; see testdata/checkpoint-v1.
type checkpoint struct {
	Version int         `json:"version"`
	Files   []savedFile `json:"files"`
	// Skipped is optional. Without it, a skipped file is read after all if it is gzipped.
	Skipped skippedFiles `json:"skipped,omitempty"`
}

type savedFile struct {
	ID      string       `json:"id"`
	Path    string       `json:"path"`
	Decoder decode.State `json:"decoder"`
}

// checkpointStore is the storage client as fileconsumer sees it. fileconsumer calls Batch to save
// its offsets after each poll, with no read under way, which makes that call the end-of-poll signal.
type checkpointStore struct {
	storage.Client

	endPoll func(context.Context) (saved func() checkpoint, changed bool)
	keeps   bool
	stopped atomic.Bool
	offsets []byte // as last written
}

func openCheckpointStore(ctx context.Context, host component.Host, id *component.ID, owner component.ID,
	endPoll func(context.Context) (func() checkpoint, bool),
) (*checkpointStore, error) {
	store := &checkpointStore{Client: storage.NewNopClient(), endPoll: endPoll}
	if id == nil {
		return store, nil
	}
	extension, ok := host.GetExtensions()[*id].(storage.Extension)
	if !ok {
		return nil, fmt.Errorf("'storage' must name a storage extension that is listed under service::extensions, got %q", id)
	}
	client, err := extension.GetClient(ctx, component.KindReceiver, owner, "")
	if err != nil {
		return nil, fmt.Errorf("open storage %q: %w", id, err)
	}
	store.Client, store.keeps = client, true
	return store, nil
}

func (s *checkpointStore) load(ctx context.Context) (saved checkpoint, found bool, err error) {
	data, err := s.Get(ctx, checkpointKey)
	if err == nil && data != nil {
		err = json.Unmarshal(data, &saved)
	}
	switch {
	case err != nil:
		return checkpoint{}, false, fmt.Errorf("read the checkpoint: %w", err)
	case saved.Version > checkpointVersion:
		return checkpoint{}, false, fmt.Errorf("the checkpoint has format %d, and this release reads up to %d: upgrade, or remove it", saved.Version, checkpointVersion)
	default:
		return saved, data != nil, nil
	}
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
	offsets := ops[len(ops)-1].Value
	upToDate := !changed && s.offsets != nil && bytes.Equal(offsets, s.offsets)
	if saved == nil || !s.keeps || upToDate {
		return nil
	}
	data, err := json.Marshal(saved())
	if err == nil {
		err = s.Client.Batch(context.WithoutCancel(ctx), append(ops, storage.SetOperation(checkpointKey, data))...)
	}
	s.offsets = nil
	if err == nil {
		s.offsets = append([]byte{}, offsets...)
	}
	return err
}
