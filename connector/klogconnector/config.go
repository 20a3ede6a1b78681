package klogconnector

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/collector/settings"
)

// Config holds the connector's settings.
type Config struct {
	// SourceAttributes names the record attributes that, with the resource, tell one server's lines from another's.
	SourceAttributes []string `mapstructure:"source_attributes"`

	// Timezone is the zone of the servers' clocks. By default the records decide.
	Timezone string `mapstructure:"timezone"`
	// Year is the year of each source's first record. By default the records decide.
	Year int `mapstructure:"year"`
	// Steps is "spans" or "events".
	Steps string `mapstructure:"steps"`
	// KeepObjects leaves in each body the objects of requests and responses, and the errors that quote them.
	KeepObjects bool `mapstructure:"keep_objects"`
	// ForceFlushPeriod is how long an unfinished block waits for its rest.
	ForceFlushPeriod time.Duration `mapstructure:"force_flush_period"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// Validate reports each bad setting, and what it accepts.
func (c *Config) Validate() error {
	_, err := c.decoding()
	return err
}

func (c *Config) decoding() (settings.Decoding, error) {
	return settings.Check(c.Timezone, c.Year, c.Steps, c.ForceFlushPeriod)
}
