package kubestallconnector

import (
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/confmap"

	"github.com/klogtrace/klogtrace/internal/collector/settings"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
)

// Less would not hold a few batches, and more no longer fits a 32-bit int.
const leastHeldMiB, mostHeldMiB = 8, 2000

// Config holds the connector's settings.
type Config struct {
	// ElectionDeadline is how long every leader can go without renewing its lease. Left at its default, each lease's requests decide.
	ElectionDeadline time.Duration `mapstructure:"election_deadline"`
	// NodeDeadline is how long a node can. Left at its default, the version of Kubernetes decides.
	NodeDeadline time.Duration `mapstructure:"node_deadline"`
	// Deadlines holds single leases' own, by NAMESPACE/NAME.
	Deadlines map[string]time.Duration `mapstructure:"deadlines"`
	// Wait is how long an incident must gain nothing before it is reported.
	Wait time.Duration `mapstructure:"wait"`
	// MaxHeldMiB bounds the memory of the evidence that waits for its turn. Zero leaves that to the analysis.
	MaxHeldMiB int `mapstructure:"max_held_mib"`
	// Storage names the extension in which findings wait for their back end.
	Storage *component.ID `mapstructure:"storage"`
	// OwnStreams gives the events a service.instance.id that no log has.
	OwnStreams bool `mapstructure:"own_streams"`

	electionWritten, nodeWritten bool
}

// Unmarshal notes which deadlines the user wrote, since one may equal its default.
func (c *Config) Unmarshal(conf *confmap.Conf) error {
	c.electionWritten, c.nodeWritten = conf.IsSet("election_deadline"), conf.IsSet("node_deadline")
	return conf.Unmarshal(c)
}

func (c *Config) deadlines() lease.Deadlines {
	set := lease.Deadlines{ByLease: c.Deadlines}
	if c.electionWritten || c.ElectionDeadline != lease.DefaultElectionDeadline {
		set.Election = c.ElectionDeadline
	}
	if c.nodeWritten || c.NodeDeadline != lease.DefaultNodeDeadline {
		set.Node = c.NodeDeadline
	}
	return set
}

// Validate reports each bad setting, and what it accepts.
func (c *Config) Validate() error {
	var waitErr error
	if c.Wait < time.Second || c.Wait > incident.LongestSilence {
		waitErr = fmt.Errorf("must be between 1s and %v, got %v", incident.LongestSilence, c.Wait)
	}
	var heldErr error
	if c.MaxHeldMiB != 0 && (c.MaxHeldMiB < leastHeldMiB || c.MaxHeldMiB > mostHeldMiB) {
		heldErr = fmt.Errorf("must be 0, or between %d and %d, got %d", leastHeldMiB, mostHeldMiB, c.MaxHeldMiB)
	}
	var leaseErr error
	for name, deadline := range c.Deadlines {
		leaseErr = errors.Join(leaseErr, lease.CheckLeaseDeadline(name, deadline))
	}
	return errors.Join(
		settings.Named("deadlines", leaseErr),
		settings.Named("election_deadline", lease.CheckDeadline(c.ElectionDeadline)),
		settings.Named("max_held_mib", heldErr),
		settings.Named("node_deadline", lease.CheckDeadline(c.NodeDeadline)),
		settings.Named("wait", waitErr),
	)
}
