package shared

import (
	"context"
	"fmt"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
)

// Storage is a component's setting of that name, with whom it is for.
type Storage struct {
	// Extension is nil if none is set.
	Extension *component.ID
	Kind      component.Kind
	Owner     component.ID
}

// Open returns the owner's client of that name. With no extension it keeps nothing.
func (s Storage) Open(ctx context.Context, host component.Host, name string) (storage.Client, error) {
	if s.Extension == nil {
		return storage.NewNopClient(), nil
	}
	extension, ok := host.GetExtensions()[*s.Extension].(storage.Extension)
	if !ok {
		return nil, fmt.Errorf("'storage' must name a storage extension that is listed under service::extensions, got %q", s.Extension)
	}
	client, err := extension.GetClient(ctx, s.Kind, s.Owner, name)
	if err != nil {
		return nil, fmt.Errorf("open storage %q: %w", s.Extension, err)
	}
	return client, nil
}
