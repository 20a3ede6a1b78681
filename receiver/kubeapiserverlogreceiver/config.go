package kubeapiserverlogreceiver

import (
	"errors"
	"fmt"
	"time"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer/matcher"
	"go.opentelemetry.io/collector/component"

	"github.com/klogtrace/klogtrace/internal/collector/settings"
)

const (
	startAtBeginning = "beginning"
	startAtEnd       = "end"

	allEvents     = "all"
	notableEvents = "notable"
	briefEvents   = "brief"

	parsedOutput = "parsed"
	linesOutput  = "lines"
)

// Config holds the receiver's settings.
type Config struct {
	// Follows names another receiver of this type, whose files and settings this one takes. It reads them at its own pace.
	Follows *component.ID `mapstructure:"follows"`

	// Include lists globs of the files to read.
	Include []string `mapstructure:"include"`
	// Exclude lists globs of files to leave out.
	Exclude []string `mapstructure:"exclude"`
	// StartAt is "beginning" or "end". It applies to the files that exist at the very first start.
	StartAt string `mapstructure:"start_at"`
	// Storage names the extension that keeps checkpoints.
	Storage *component.ID `mapstructure:"storage"`
	// Queue lets reading go on while a pipeline refuses data.
	Queue QueueConfig `mapstructure:"queue"`
	// MigrateFrom is a folder in which the shipped configurations of release 0.1 kept their state.
	MigrateFrom string `mapstructure:"migrate_from"`

	// Resource holds attributes for the resource of every record and span.
	Resource map[string]string `mapstructure:"resource"`
	// OwnStreams gives the records of each log that is no pod's a service.instance.id of their own.
	OwnStreams bool `mapstructure:"own_streams"`
	// Output is "parsed" or "lines", which sends each record as it was written, for a klog connector. Empty means "parsed".
	Output string `mapstructure:"output"`
	// Timezone is the zone of the server's clock. By default the log decides.
	Timezone string `mapstructure:"timezone"`
	// Year is the year of each file's first record. By default the log decides.
	Year int `mapstructure:"year"`
	// Steps is "spans" or "events".
	Steps string `mapstructure:"steps"`
	// AuditEvents is "all", "notable" for the events that kube_stall needs, or "brief", which also leaves out the routine ones of leases. Empty means "all".
	AuditEvents string `mapstructure:"audit_events"`
	// KeepObjects leaves in each body the objects of requests and responses, and the errors that quote them.
	KeepObjects bool `mapstructure:"keep_objects"`
	// ForceFlushPeriod is how long an unfinished line or block waits for its rest.
	ForceFlushPeriod time.Duration `mapstructure:"force_flush_period"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// QueueConfig holds the settings of the queue in storage.
type QueueConfig struct {
	// Size is the most batches of each signal that wait. Zero is no queue.
	Size int `mapstructure:"size"`
	// Consumers is the most batches of spans in flight. Logs go one batch at a time, in order.
	Consumers int `mapstructure:"consumers"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// Validate reports each bad setting, and what it accepts.
func (c *Config) Validate() error {
	if c.Follows != nil {
		return c.validateFollower()
	}
	_, err := c.decoding()
	if c.Queue.Size < 0 || c.Queue.Consumers < 0 {
		err = errors.Join(err, errors.New("'queue::size' and 'queue::consumers' must not be negative"))
	}
	if c.Queue.Size > 0 && c.Storage == nil {
		err = errors.Join(err, errors.New("'queue::size' needs 'storage', where the queue is kept"))
	}
	if c.Output != "" && c.Output != parsedOutput && c.Output != linesOutput {
		err = errors.Join(err, fmt.Errorf("'output' must be %q or %q, got %q", parsedOutput, linesOutput, c.Output))
	}
	if len(c.Include) == 0 {
		err = errors.Join(err, errors.New("'include' must list at least one file or glob"))
	} else if _, globErr := matcher.New(c.fileconsumer().Criteria); globErr != nil {
		err = errors.Join(err, fmt.Errorf("'include' and 'exclude' must be valid globs: %w", globErr))
	}
	if c.AuditEvents != "" && c.AuditEvents != allEvents && c.AuditEvents != notableEvents && c.AuditEvents != briefEvents {
		err = errors.Join(err, fmt.Errorf("'audit_events' must be %q, %q or %q, got %q", allEvents, notableEvents, briefEvents, c.AuditEvents))
	}
	if c.StartAt != startAtBeginning && c.StartAt != startAtEnd {
		err = errors.Join(err, fmt.Errorf("'start_at' must be %q or %q, got %q", startAtBeginning, startAtEnd, c.StartAt))
	}
	return err
}

func (c *Config) decoding() (settings.Decoding, error) {
	return settings.Check(c.Timezone, c.Year, c.Steps, c.ForceFlushPeriod)
}
