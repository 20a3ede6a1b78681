package wallclock

import (
	"fmt"
	"time"
	_ "time/tzdata" // a collector's image has no zone files
)

// Settings are what the user said. Zero values mean that the log decides.
type Settings struct {
	Year int // of the first record
	Zone *time.Location
}

// ParseZone reads an IANA name or a fixed offset. The empty name gives nil.
func ParseZone(name string) (*time.Location, error) {
	if name == "" {
		return nil, nil //nolint:nilnil // no zone is a valid setting
	}
	if t, err := time.Parse("-07:00", name); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(name, offset), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("must be an IANA name such as Europe/Paris, an offset such as +09:00, UTC or Local, got %q", name)
	}
	return zone, nil
}

// CheckYear accepts zero, which leaves the year to the log, and the years that OTLP can carry.
func CheckYear(year int) error {
	const first, last = 1971, 2199
	if year != 0 && (year < first || year > last) {
		return fmt.Errorf("must be between %d and %d, got %d", first, last, year)
	}
	return nil
}
