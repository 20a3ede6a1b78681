package kubestallconnector

import (
	"errors"
	"fmt"
	"time"

	"github.com/klogtrace/klogtrace/internal/collector/settings"
	"github.com/klogtrace/klogtrace/internal/stall"
)

// Config holds the connector's settings.
type Config struct {
	// ElectionDeadline is how long a leader can go without renewing its lease.
	ElectionDeadline time.Duration `mapstructure:"election_deadline"`
	// NodeDeadline is how long a node can.
	NodeDeadline time.Duration `mapstructure:"node_deadline"`
	// Wait is how long a stall must gain no request before it is reported.
	Wait time.Duration `mapstructure:"wait"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// Validate reports each bad setting, and what it accepts.
func (c *Config) Validate() error {
	var waitErr error
	if c.Wait < time.Second || c.Wait > stall.MaxOpen {
		waitErr = fmt.Errorf("must be between 1s and %v, got %v", stall.MaxOpen, c.Wait)
	}
	return errors.Join(
		settings.Named("election_deadline", stall.CheckDeadline(c.ElectionDeadline)),
		settings.Named("node_deadline", stall.CheckDeadline(c.NodeDeadline)),
		settings.Named("wait", waitErr),
	)
}
