package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/savedlog"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/witness"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

const pathHelp = `A path is a file, a folder, a tar or zip archive, or "-" for standard input.`

// input is the logs on a command line, and the flags that say how to read them.
type input struct {
	console console
	paths   []string

	timezone string
	clock    wallclock.Settings
	logs     []*savedlog.Log
	stats    decode.Stats
	// misread holds the warnings that put results in doubt.
	misread []string
}

func newInput(c console, command *cobra.Command) *input {
	in := &input{console: c}
	command.Flags().StringVar(&in.timezone, "timezone", "", "the server's `ZONE`, such as Asia/Tokyo or +09:00 (default: from the log, or else UTC)")
	command.Flags().IntVar(&in.clock.Year, "year", 0, "the year `N` of each log's first record (default: from the log, or else the file's date)")
	return in
}

// check takes the paths, once the flags are parsed.
func (in *input) check(paths []string) (err error) {
	in.paths = paths
	if in.clock.Zone, err = wallclock.ParseZone(in.timezone); err != nil {
		return flagError("timezone", err)
	}
	if err := wallclock.CheckYear(in.clock.Year); err != nil {
		return flagError("year", err)
	}
	if len(paths) == 0 {
		return usageError{errors.New(`name at least one log file, or "-" for standard input`)}
	}
	return nil
}

// open checks that every log can be read before any output is written.
func (in *input) open() error {
	for _, arg := range in.paths {
		logs, err := savedlog.OpenAll(arg, in.console.in)
		in.logs = append(in.logs, logs...)
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *input) close() {
	for _, log := range in.logs {
		if err := log.Close(); err != nil {
			in.console.notice("warning: %v", err)
		}
	}
}

// readEach is read for a caller that is done with each batch when it returns.
func (in *input) readEach(ctx context.Context, take func(*telemetry.Batch, witness.File)) error {
	var batch telemetry.Batch
	return in.read(ctx, func() *telemetry.Batch { return &batch }, func(log *savedlog.Log, batch *telemetry.Batch) {
		take(batch, witness.File{Name: telemetry.ValidName(log.String()), Path: log.Path(), Alone: len(in.logs) == 1})
		batch.Reset()
	})
}

// read decodes the logs in order, and passes on each batch. A log that breaks off does not stop the others.
func (in *input) read(ctx context.Context, next func() *telemetry.Batch, send func(*savedlog.Log, *telemetry.Batch)) error {
	progress := startProgress(in.console, in.logs)
	defer progress.stop()

	var failed error
	for _, log := range in.logs {
		batch := next()
		stats, err := log.Decode(ctx, decode.Options{
			Clock: in.clock,
			Emit: func(e *decode.Entry) {
				if batch.Add(e); batch.Full() {
					send(log, batch)
					batch = next()
				}
			},
			Warn: func(w decode.Warning) {
				progress.warn(log, w)
				if w.CastsDoubt() {
					in.misread = append(in.misread, fmt.Sprintf("%s: %s.", log, w))
				}
			},
		})
		send(log, batch)
		in.stats.Add(stats)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if failed == nil {
			failed = err
		} else if err != nil {
			failed = fmt.Errorf("%w; %w", failed, err)
		}
	}
	return failed
}
