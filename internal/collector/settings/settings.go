// Package settings checks the settings that several components share.
package settings

import (
	"errors"
	"fmt"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

const (
	// Tick is how often a component lets time pass for the records that it holds.
	Tick = 200 * time.Millisecond
	// DefaultFlushPeriod is the default of force_flush_period.
	DefaultFlushPeriod = 5 * time.Second
)

// Decoding is the checked form of timezone, year, steps and force_flush_period.
type Decoding struct {
	Clock wallclock.Settings
	Steps telemetry.Steps
	// Patience is force_flush_period in ticks.
	Patience int
}

// Check returns the settings, or an error that names each bad key and what it accepts.
func Check(timezone string, year int, steps string, flushPeriod time.Duration) (Decoding, error) {
	zone, zoneErr := wallclock.ParseZone(timezone)
	var flushErr error
	if flushPeriod < Tick {
		flushErr = fmt.Errorf("must be at least %v, got %v", Tick, flushPeriod)
	}
	decoding := Decoding{
		Clock: wallclock.Settings{Year: year, Zone: zone},
		Steps: telemetry.Steps(steps),
		// The first tick comes as the data does, and marks no wait.
		Patience: int(flushPeriod/Tick) + 1,
	}
	return decoding, errors.Join(
		Named("timezone", zoneErr),
		Named("year", wallclock.CheckYear(year)),
		Named("steps", decoding.Steps.Check()),
		Named("force_flush_period", flushErr),
	)
}

// Named puts the key of a setting before what is wrong with it, if anything is.
func Named(key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("'%s' %w", key, err)
}
