package refusal

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/consumer/consumererror"
)

func TestRefusalIsFinalOnlyIfEveryExporterSaysSo(t *testing.T) {
	errDown := errors.New("down")
	final := consumererror.NewPermanent(errDown)
	assert.True(t, IsFinal(fmt.Errorf("export: %w", final)))
	assert.True(t, IsFinal(errors.Join(final, final)))
	assert.True(t, IsFinal(consumererror.NewPermanent(errors.Join(errDown, errDown))))
	assert.False(t, IsFinal(errDown))
	assert.False(t, IsFinal(fmt.Errorf("export: %w", errors.Join(final, errDown))))
}
