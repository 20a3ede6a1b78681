package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/savedlog"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// input is the logs on a command line, and the flags that say how to read them.
type input struct {
	console console
	flags   *pflag.FlagSet

	timezone string
	clock    wallclock.Settings
	logs     []*savedlog.Log
	stats    decode.Stats
	// misread holds the warnings that put results in doubt.
	misread []string
}

func newInput(c console, help string) *input {
	in := &input{console: c, flags: pflag.NewFlagSet("klogtrace", pflag.ContinueOnError)}
	in.flags.SetOutput(io.Discard)
	in.flags.Usage = func() { fmt.Fprintf(c.out, "%s\nFlags:\n%s", help, in.flags.FlagUsagesWrapped(100)) }
	in.flags.StringVar(&in.timezone, "timezone", "", "the server's `ZONE`, such as Asia/Tokyo or +09:00 (default: from the log, or else UTC)")
	in.flags.IntVar(&in.clock.Year, "year", 0, "the year `N` of each log's first record (default: from the log, or else the file's date)")
	return in
}

func (in *input) parse(args []string) (err error) {
	if err := in.flags.Parse(args); errors.Is(err, pflag.ErrHelp) {
		return err
	} else if err != nil {
		return usageError{err}
	}
	if in.clock.Zone, err = wallclock.ParseZone(in.timezone); err != nil {
		return flagError("timezone", err)
	}
	if err := wallclock.CheckYear(in.clock.Year); err != nil {
		return flagError("year", err)
	}
	if in.flags.NArg() == 0 {
		return usageError{errors.New(`name at least one log file, or "-" for standard input`)}
	}
	return nil
}

func flagError(name string, err error) error {
	return usageError{fmt.Errorf("--%s %w", name, err)}
}

// open checks that every log can be read before any output is written.
func (in *input) open() error {
	for _, arg := range in.flags.Args() {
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
				if w == decode.NewestFirst {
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
