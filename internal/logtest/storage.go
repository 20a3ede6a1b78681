package logtest

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
)

// StorageID is the name under which a Storage offers itself.
var StorageID = component.MustNewID("memory")

// Storage is a storage extension in memory, and the host that has it. Its zero value is empty.
type Storage struct {
	component.StartFunc
	component.ShutdownFunc

	mu     sync.Mutex
	values map[string][]byte
	writes int
	isFull bool
}

// GetExtensions implements component.Host.
func (s *Storage) GetExtensions() map[component.ID]component.Component {
	return map[component.ID]component.Component{StorageID: s}
}

// GetClient implements storage.Extension. The keys of an owner that has a name, and of a client that has one, start with those.
func (s *Storage) GetClient(_ context.Context, _ component.Kind, owner component.ID, name string) (storage.Client, error) {
	return &storageClient{Client: storage.NewNopClient(), storage: s, prefix: owner.Name() + name}, nil
}

// Snapshot returns a copy of all that it holds.
func (s *Storage) Snapshot() map[string][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.values)
}

// Restore replaces all that it holds.
func (s *Storage) Restore(values map[string][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.values = values
}

// Writes counts the transactions.
func (s *Storage) Writes() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writes
}

// SetFull makes every write fail, deletions too, as a full disk can.
func (s *Storage) SetFull(isFull bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isFull = isFull
}

type storageClient struct {
	storage.Client
	storage *Storage
	prefix  string
}

func (c *storageClient) Get(_ context.Context, key string) ([]byte, error) {
	return c.storage.Snapshot()[c.prefix+key], nil
}

func (c *storageClient) Batch(_ context.Context, ops ...*storage.Operation) error {
	s := c.storage
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isFull {
		return errors.New("no space left on device")
	}
	if s.values == nil {
		s.values = map[string][]byte{}
	}
	s.writes++
	for _, op := range ops {
		if op.Type == storage.Delete {
			delete(s.values, c.prefix+op.Key)
		} else {
			s.values[c.prefix+op.Key] = bytes.Clone(op.Value)
		}
	}
	return nil
}
