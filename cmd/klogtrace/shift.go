package main

import (
	"context"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/savedlog"
	"github.com/klogtrace/klogtrace/internal/decode"
)

// sameIncident is the widest gap between two logs that keep their places relative to each other.
const sameIncident = time.Hour

type period struct {
	series      savedlog.Series
	first, last time.Time
}

// findShifts reads each log once to see when it ends. Logs of one incident move together;
// an older one moves by itself, or it would still be too old for the back end.
func findShifts(ctx context.Context, in *input, now func() time.Time) (map[*savedlog.Log]time.Duration, error) {
	for _, log := range in.found.Logs {
		if err := log.Spool(); err != nil {
			return nil, err
		}
	}
	progress := startProgress(in.console, in.found.Logs)
	defer progress.stop()

	var periods []period
	for _, series := range in.found.Series {
		p := period{series: series}
		// An error shows again, and is reported, when the log is converted.
		_, _ = series.Decode(ctx, decode.Options{Clock: in.clock, Emit: p.include}, func(*savedlog.Log) {})
		if !p.last.IsZero() {
			periods = append(periods, p)
		}
	}
	slices.SortFunc(periods, func(a, b period) int { return b.last.Compare(a.last) })

	shifts := map[*savedlog.Log]time.Duration{}
	present := now()
	var shift time.Duration
	var reach time.Time // the start of the incident that shift is for
	for i, p := range periods {
		if i == 0 || reach.Sub(p.last) > sameIncident {
			shift, reach = present.Sub(p.last).Truncate(time.Millisecond), p.first
		}
		if p.first.Before(reach) {
			reach = p.first
		}
		for _, log := range p.series {
			shifts[log] = shift
		}
	}
	return shifts, context.Cause(ctx)
}

func (p *period) include(e *decode.Entry) {
	if e.Time.IsZero() {
		return
	}
	if p.first.IsZero() || e.Time.Before(p.first) {
		p.first = e.Time
	}
	if e.Time.After(p.last) {
		p.last = e.Time
	}
}
