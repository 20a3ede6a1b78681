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
)

// Config holds the receiver's settings.
type Config struct {
	// Include lists globs of the files to read.
	Include []string `mapstructure:"include"`
	// Exclude lists globs of files to leave out.
	Exclude []string `mapstructure:"exclude"`
	// StartAt is "beginning" or "end". It applies to the files that exist at the very first start.
	StartAt string `mapstructure:"start_at"`
	// Storage names the extension that keeps checkpoints.
	Storage *component.ID `mapstructure:"storage"`

	// Resource holds attributes for the resource of every record and span.
	Resource map[string]string `mapstructure:"resource"`
	// Timezone is the zone of the server's clock. By default the log decides.
	Timezone string `mapstructure:"timezone"`
	// Year is the year of each file's first record. By default the log decides.
	Year int `mapstructure:"year"`
	// Steps is "spans" or "events".
	Steps string `mapstructure:"steps"`
	// AuditEvents is "all" or "notable", which keeps as records only the events that kube_stall needs. Empty means "all".
	AuditEvents string `mapstructure:"audit_events"`
	// KeepObjects leaves in each body the objects of requests and responses, and the errors that quote them.
	KeepObjects bool `mapstructure:"keep_objects"`
	// ForceFlushPeriod is how long an unfinished line or block waits for its rest.
	ForceFlushPeriod time.Duration `mapstructure:"force_flush_period"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// Validate reports each bad setting, and what it accepts.
func (c *Config) Validate() error {
	_, err := c.decoding()
	if len(c.Include) == 0 {
		err = errors.Join(err, errors.New("'include' must list at least one file or glob"))
	} else if _, globErr := matcher.New(c.fileconsumer().Criteria); globErr != nil {
		err = errors.Join(err, fmt.Errorf("'include' and 'exclude' must be valid globs: %w", globErr))
	}
	if c.AuditEvents != "" && c.AuditEvents != allEvents && c.AuditEvents != notableEvents {
		err = errors.Join(err, fmt.Errorf("'audit_events' must be %q or %q, got %q", allEvents, notableEvents, c.AuditEvents))
	}
	if c.StartAt != startAtBeginning && c.StartAt != startAtEnd {
		err = errors.Join(err, fmt.Errorf("'start_at' must be %q or %q, got %q", startAtBeginning, startAtEnd, c.StartAt))
	}
	return err
}

func (c *Config) decoding() (settings.Decoding, error) {
	return settings.Check(c.Timezone, c.Year, c.Steps, c.ForceFlushPeriod)
}
