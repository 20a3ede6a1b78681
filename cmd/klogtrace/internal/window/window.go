// Package window is the time that --since and --until select.
package window

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// Window is open at an end that is zero.
type Window struct {
	Since, Until time.Time
}

// Touches reports whether any of p lies in the window.
func (w Window) Touches(p evidence.Period) bool {
	return !p.End.Before(w.Since) && (w.Until.IsZero() || !p.Start.After(w.Until))
}

func (w Window) String() string {
	var ends []string
	if !w.Since.IsZero() {
		ends = append(ends, "since "+w.Since.UTC().Format(time.DateTime))
	}
	if !w.Until.IsZero() {
		ends = append(ends, "until "+w.Until.UTC().Format(time.DateTime))
	}
	return strings.Join(ends, " and ") + " UTC"
}

var (
	dates  = []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"}
	clocks = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM", "3PM"}
	zones  = []string{"", "Z07:00", "Z0700", "Z07"}

	// dayOrMonthFirst matches a date such as 01/02/2026, which two countries read differently.
	dayOrMonthFirst = regexp.MustCompile(`^\d\d?[/-]\d\d?[/-]\d{2,4}\b`)
	beforeClock     = regexp.MustCompile(`(\d)[T_](\d)`)
	beforeSuffix    = regexp.MustCompile(` ([AP]M\b|Z$|[+-]\d)`)
)

// Parse returns the first and the last instant that text means. They differ only for a whole day, and are zero for no text.
func Parse(text string, now time.Time) (first, last time.Time, err error) {
	if text == "" {
		return first, last, nil
	}
	if ago, err := time.ParseDuration(text); err == nil {
		return now.Add(-ago.Abs()), now.Add(-ago.Abs()), nil
	}
	tidy := tidied(text)
	for _, date := range dates {
		if day, err := time.Parse(date, strings.TrimSuffix(tidy, "Z")); err == nil {
			return day, day.AddDate(0, 0, 1).Add(-1), nil
		}
		for _, clock := range clocks {
			for _, zone := range zones {
				if at, err := time.Parse(date+" "+clock+zone, tidy); err == nil {
					return at, at, nil
				}
			}
		}
	}
	if dayOrMonthFirst.MatchString(tidy) {
		return first, last, fmt.Errorf("%q could have its day or its month first; write it as YYYY-MM-DD", text)
	}
	return first, last, fmt.Errorf(`must have a date with its year, and at most an offset for a zone, as in "2026-04-07 09:40" or 2026-04-07T09:40:00+02:00; got %q`, text)
}

func tidied(text string) string {
	text = strings.NewReplacer(",", " ", " AT ", " ", "UTC+", "+", "UTC-", "-", "UTC", "Z", "GMT", "Z").Replace(strings.ToUpper(text))
	text = beforeClock.ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1 $2")
	return beforeSuffix.ReplaceAllString(text, "$1")
}
