// Package shared runs one instance of a component for the pipelines of several signals.
// The collector's own sharedcomponent package is internal.
package shared

import (
	"context"
	"sync"
	"sync/atomic"

	"go.opentelemetry.io/collector/component"
)

// Map holds one instance for each configuration. Its zero value is ready to use.
type Map[K comparable, V component.Component] struct {
	mu        sync.Mutex
	instances map[K]*Instance[V]
}

// Instance starts its component on the first Start, and stops it on the first Shutdown,
// since the exporters of that pipeline close next.
type Instance[V component.Component] struct {
	Component V

	forget      func()
	start, stop sync.Once
	unstarted   atomic.Int64
	started     chan struct{}
}

// Started is closed by the last Start, which is one for each Get. Only then have the exporters of all its pipelines started.
func (i *Instance[V]) Started() <-chan struct{} {
	return i.started
}

// Get returns the instance for key, and creates it if there is none.
func (m *Map[K, V]) Get(key K, create func() (V, error)) (*Instance[V], error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if instance, ok := m.instances[key]; ok {
		instance.unstarted.Add(1)
		return instance, nil
	}
	created, err := create()
	if err != nil {
		return nil, err
	}
	if m.instances == nil {
		m.instances = map[K]*Instance[V]{}
	}
	m.instances[key] = &Instance[V]{Component: created, started: make(chan struct{}), forget: func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.instances, key)
	}}
	m.instances[key].unstarted.Add(1)
	return m.instances[key], nil
}

// Start implements component.Component.
func (i *Instance[V]) Start(ctx context.Context, host component.Host) (err error) {
	i.start.Do(func() { err = i.Component.Start(ctx, host) })
	if i.unstarted.Add(-1) == 0 {
		close(i.started)
	}
	return err
}

// Shutdown implements component.Component.
func (i *Instance[V]) Shutdown(ctx context.Context) (err error) {
	i.stop.Do(func() {
		err = i.Component.Shutdown(ctx)
		i.forget()
	})
	return err
}

// Await reports whether started was closed before ctx ended.
func Await(ctx context.Context, started <-chan struct{}) bool {
	select {
	case <-started:
		return true
	case <-ctx.Done():
		return false
	}
}
