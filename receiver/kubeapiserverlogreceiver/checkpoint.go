package kubeapiserverlogreceiver

import (
	"context"
	"encoding/json"
	"fmt"

	"go.opentelemetry.io/collector/extension/xextension/storage"

	"github.com/klogtrace/klogtrace/internal/decode"
)

const (
	checkpointKey     = "klogtrace"
	checkpointVersion = 1
	// offsetsKey is fileconsumer's own.
	offsetsKey = "knownFiles"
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

// savedState is what the storage held at the start.
type savedState struct {
	// offsets are fileconsumer's. Either is nil if there was none.
	offsets, checkpoint []byte
}

func (s savedState) isEmpty() bool {
	return s.offsets == nil && s.checkpoint == nil
}

func loadState(ctx context.Context, client storage.Client) (s savedState, err error) {
	s.offsets, err = client.Get(ctx, offsetsKey)
	if err == nil {
		s.checkpoint, err = client.Get(ctx, checkpointKey)
	}
	if err != nil {
		return savedState{}, fmt.Errorf("read the checkpoint: %w", err)
	}
	return s, nil
}

func (s savedState) parse() (saved checkpoint, err error) {
	if s.checkpoint == nil {
		return checkpoint{}, nil
	}
	if err := json.Unmarshal(s.checkpoint, &saved); err != nil {
		return checkpoint{}, fmt.Errorf("read the checkpoint: %w", err)
	}
	if saved.Version > checkpointVersion {
		return checkpoint{}, fmt.Errorf("the checkpoint has format %d, and this release reads up to %d: upgrade, or remove it", saved.Version, checkpointVersion)
	}
	return saved, nil
}
