package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/origin"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/savedlog"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/spool"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

const pathHelp = `A path is a file, a folder, a tar or zip archive, a cluster-info dump, or "-" for standard input.`

// input is the logs on a command line, and the flags that say how to read them.
type input struct {
	console console
	command *cobra.Command
	paths   []string

	// source is nil for a command that gathers nothing. gathered has what it gave.
	source   *source
	gathered spool.Spool

	timezone string
	clock    wallclock.Settings
	// keepObjects is set by convert alone.
	keepObjects bool
	found       savedlog.Set
	stats       decode.Stats
	// misread holds the warnings that put results in doubt.
	misread []string
}

func newInput(c console, command *cobra.Command) *input {
	in := &input{console: c, command: command}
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
	if in.source != nil {
		if err := in.source.check(in.command); err != nil {
			return err
		}
	}
	if len(paths) == 0 && !in.source.isUsed() {
		return usageError{errors.New(`name at least one log file, or "-" for standard input`)}
	}
	return nil
}

// open finds the logs, and checks that they can be read before any output is written.
func (in *input) open() error {
	found := &in.found
	if in.source.isUsed() {
		if _, err := in.source.gather(in.command.Context(), in.console, &in.gathered); err != nil {
			return err
		}
		found.Logs = append(found.Logs, savedlog.Given("gathered", &in.gathered, in.gathered.Len()))
	}
	progress := showProgress(in.console, func() string { return fmt.Sprintf("looking for logs: read %d MB", found.Progress.Load()/1e6) })
	err := found.Open(in.command.Context(), in.paths, in.console.in)
	progress.stop()
	if err != nil {
		return err
	}
	in.misread = found.Missing
	for _, sentence := range slices.Concat(found.Notes, found.Missing) {
		in.console.notice("%s", sentence)
	}
	return nil
}

func (in *input) close() {
	defer in.gathered.Close()
	if err := in.found.Close(); err != nil {
		in.console.notice("warning: %v", err)
	}
}

// files says whose each log is.
func (in *input) files() map[*savedlog.Log]*origin.File {
	files := map[*savedlog.Log]*origin.File{}
	alone := !slices.ContainsFunc(in.found.Logs, func(log *savedlog.Log) bool { return log.Name != in.found.Logs[0].Name })
	for _, log := range in.found.Logs {
		files[log] = &origin.File{
			Name: telemetry.ValidName(log.String()), Live: telemetry.ValidName(log.LiveName()),
			Path: log.Path(), Container: log.Container, Alone: alone,
		}
	}
	origin.Introduce(slices.Collect(maps.Values(files)))
	return files
}

// readEach is read for a caller that is done with each batch when it returns.
// take runs beside the decoder, on one goroutine, and gets the batches in order.
func (in *input) readEach(ctx context.Context, take func(*telemetry.Batch, origin.File)) error {
	type decoded struct {
		log   *savedlog.Log
		batch *telemetry.Batch
	}
	full, empty := make(chan decoded, maxInFlight), make(chan *telemetry.Batch, maxInFlight)
	for range maxInFlight {
		empty <- new(telemetry.Batch)
	}

	var taking sync.WaitGroup
	files := in.files()
	taking.Go(func() {
		for d := range full {
			take(d.batch, *files[d.log])
			d.batch.Reset()
			empty <- d.batch
		}
	})
	defer taking.Wait()
	defer close(full)
	return in.read(ctx, func() *telemetry.Batch { return <-empty }, func(log *savedlog.Log, batch *telemetry.Batch) {
		full <- decoded{log, batch}
	})
}

// read decodes the logs in order, and passes on each batch. A log that breaks off does not stop the others.
func (in *input) read(ctx context.Context, next func() *telemetry.Batch, send func(*savedlog.Log, *telemetry.Batch)) error {
	progress := startProgress(in.console, in.found.Logs)
	defer progress.stop()

	failures := slices.Clone(in.found.Damage)
	for _, series := range in.found.Series {
		log, batch := series[0], next()
		options := decode.Options{
			Clock: in.clock, KeepObjects: in.keepObjects,
			Emit: func(e *decode.Entry) {
				if batch.Add(e); batch.Full() {
					send(log, batch)
					batch = next()
				}
			},
			Warn: func(kind decode.Warning) {
				if ctx.Err() == nil { // a reading that is stopped cuts its last record
					in.warn(progress, log, kind)
				}
			},
		}
		stats, errs := series.Decode(ctx, options, func(following *savedlog.Log) {
			send(log, batch)
			log, batch = following, next()
		})
		send(log, batch)
		in.stats.Add(stats)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		failures = append(failures, errs...)
	}
	return savedlog.JoinErrors(failures)
}

func (in *input) warn(progress *progress, log *savedlog.Log, kind decode.Warning) {
	progress.warn(log, kind)
	if kind.CastsDoubt() {
		in.misread = append(in.misread, fmt.Sprintf("%s: %s.", log, kind))
	}
}
