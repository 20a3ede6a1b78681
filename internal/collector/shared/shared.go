// Package shared runs one instance of a component for the pipelines of several signals.
// The collector's own sharedcomponent package is internal.
package shared

import (
	"context"
	"sync"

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
}

// Get returns the instance for key, and creates it if there is none.
func (m *Map[K, V]) Get(key K, create func() (V, error)) (*Instance[V], error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if instance, ok := m.instances[key]; ok {
		return instance, nil
	}
	created, err := create()
	if err != nil {
		return nil, err
	}
	if m.instances == nil {
		m.instances = map[K]*Instance[V]{}
	}
	m.instances[key] = &Instance[V]{Component: created, forget: func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.instances, key)
	}}
	return m.instances[key], nil
}

// Start implements component.Component.
func (i *Instance[V]) Start(ctx context.Context, host component.Host) (err error) {
	i.start.Do(func() { err = i.Component.Start(ctx, host) })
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
