package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/bundle"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/deliver"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/plaintext"
	"github.com/klogtrace/klogtrace/internal/postmortem"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

const defaultOut = "klogtrace-out"

type convertFlags struct {
	out, steps string
	resource   map[string]string
	shift      bool
}

func newConvertCommand(c console) *cobra.Command {
	command := &cobra.Command{
		Use:   "convert [flags] PATH...",
		Short: "Write OTLP logs and spans",
		Long:  "Turn a control plane's saved logs into OTLP logs and spans, as the collector does.\n" + pathHelp,
		Example: `  # Write out/traces.jsonl, which Jaeger's UI can upload, and out/logs.jsonl
  klogtrace convert --out out apiserver.log

  # Send a pod's log to a collector
  kubectl -n kube-system logs kube-apiserver-node1 | klogtrace convert --otlp http://localhost:4318 -

  # Send to OTEL_EXPORTER_OTLP_ENDPOINT, with the settings of the other OTEL_EXPORTER_OTLP_* variables
  klogtrace convert --otlp env apiserver.log

  # Move last month's incident to the present, with spans to Tempo and logs to Loki
  klogtrace convert --shift-to-now --otlp http://tempo:4318/v1/traces --otlp http://loki:3100/otlp/v1/logs old.log.gz`,
	}
	in, otlp, flags := newInput(c, command), newOTLPFlags(command), command.Flags()
	var f convertFlags
	flags.StringVar(&f.out, "out", "", "write traces.jsonl and logs.jsonl into `DIR`, or with - their lines to standard output (default: "+defaultOut+", unless --otlp is given)")
	flags.StringToStringVar(&f.resource, "resource", nil, "set `KEY=VALUE` on the resource (repeatable)")
	flags.StringVar(&f.steps, "steps", string(telemetry.StepSpans), "make a block's steps `spans|events`")
	flags.BoolVar(&in.keepObjects, "keep-objects", false, "keep the objects of requests and responses in each record's body; they can hold Secrets and tokens")
	flags.BoolVar(&f.shift, "shift-to-now", false, "move the log so that it ends now, with new ids: Loki refuses old lines, and Tempo's search misses old spans")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if err := in.check(paths); err != nil {
			return err
		}
		if err := otlp.checkQuoted(paths); err != nil {
			return err
		}
		endpoints, err := otlp.endpoints(command, c)
		if err != nil {
			return err
		}
		return convert(command.Context(), in, f, endpoints)
	}
	return command
}

func convert(ctx context.Context, in *input, f convertFlags, endpoints []deliver.Destination) error {
	job := conversion{steps: telemetry.Steps(f.steps), resource: f.resource, destinations: endpoints, bounds: map[string]bool{}}
	if err := job.steps.Check(); err != nil {
		return flagError("steps", err)
	}

	relaxGCUpTo(conversionMemory)
	defer in.close()
	if err := in.open(); err != nil {
		return err
	}
	if f.shift {
		var err error
		if job.shifts, err = findShifts(ctx, in, time.Now); err != nil {
			return err
		}
	}
	if f.out == "" && len(endpoints) == 0 {
		f.out = defaultOut
		if variable := deliver.Environment(os.Getenv).EndpointVariable(); variable != "" {
			in.console.notice("%s is set, but nothing is sent without --otlp %s.", variable, deliver.FromEnvironment)
		}
	}

	err := job.runInto(ctx, f.out, in)
	for _, destination := range job.destinations {
		err = errors.Join(err, destination.Close())
	}
	if err == nil {
		job.summarise(in)
	}
	return err
}

// runInto runs the job with what --out names as one more destination.
func (job *conversion) runInto(ctx context.Context, out string, in *input) error {
	switch out {
	case "":
		return job.run(ctx, in)
	case "-":
		job.destinations = append(job.destinations, deliver.NewStream(in.console.out))
		return job.run(ctx, in)
	default:
		return job.runIntoFolder(ctx, out, in)
	}
}

func (job *conversion) runIntoFolder(ctx context.Context, dir string, in *input) error {
	logsPath, tracesPath := deliver.FolderFiles(dir)
	if err := errors.Join(in.checkNotInput(logsPath), in.checkNotInput(tracesPath)); err != nil {
		return err
	}
	folder, err := deliver.NewFolder(dir)
	if err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	job.destinations = append(job.destinations, folder)

	err = job.run(ctx, in)
	if err != nil && !worthKeeping(ctx, err, folder, in.stats) {
		if folder.HasEarlierOutput() {
			in.console.notice("Left as they were: %s", folder)
		}
		return err
	}
	if commitErr := folder.Commit(); commitErr != nil {
		return errors.Join(err, fmt.Errorf("--out: %w", commitErr))
	}
	if err != nil {
		in.console.notice("Incomplete output: %s", folder)
	}
	return err
}

// worthKeeping decides about the output of a run that failed with err. Of a log that breaks off, it is all there is to have.
// After any other failure it may not cost the user an earlier result.
func worthKeeping(ctx context.Context, err error, folder *deliver.Folder, stats decode.Stats) bool {
	_, unsent := errors.AsType[deliver.SendError](err)
	_, isTooLarge := errors.AsType[bundle.LimitError](err)
	switch {
	case !folder.Written():
		return false
	case errors.Is(err, logfile.ErrNotText):
		return !folder.HasEarlierOutput() && stats.Records > stats.Unparsed
	case unsent || isTooLarge || ctx.Err() != nil:
		return !folder.HasEarlierOutput()
	default:
		return true
	}
}

func (in *input) checkNotInput(path string) error {
	output, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // what does not exist is no input
	}
	for _, log := range in.found.Logs {
		if info, err := os.Stat(log.Path()); err == nil && os.SameFile(info, output) {
			return fmt.Errorf("%s is an input, and would be overwritten", path)
		}
	}
	return nil
}

func (job *conversion) summarise(in *input) {
	c, stats := in.console, in.stats
	slow := " and " + plaintext.Count(stats.Blocks, "Trace block")
	if stats.Events > 0 {
		slow = ", " + plaintext.Count(stats.Events, "audit event") + slow
	}
	c.notice("Read %s: %s%s, which gave %s.", plaintext.Count(len(in.found.Logs), "file"),
		plaintext.Count(stats.Records, "record"), slow, plaintext.Count(job.spans, "span"))
	if job.incidents > 0 {
		c.notice("Found %s, each a trace whose root is named %s.", plaintext.Count(job.incidents, "incident"), postmortem.RootName)
	}
	for _, sentence := range slices.Sorted(maps.Keys(job.bounds)) {
		c.notice("warning: %s", sentence)
	}
	if stats.Incomplete > 0 {
		c.notice("Damaged: %s, kept and marked kube.trace.incomplete.", plaintext.Count(stats.Incomplete, "block"))
	}
	if stats.Unparsed > 0 {
		c.notice("Not klog: %s, kept as plain records.", plaintext.Count(stats.Unparsed, "line"))
	}
	switch {
	case stats.Records == stats.Unparsed && stats.Incomplete == 0:
		c.notice("No spans: the input has no klog records. Is it kube-apiserver's log?")
	case job.spans == 0 && stats.Events > 0:
		c.notice("No spans: no request in the audit log was slow or failed.")
	case job.spans == 0 && stats.Incomplete == 0:
		c.notice("No spans: either no request was slow, or the verbosity is too low: %s.", decode.VerbosityAdvice)
	}
	for _, log := range in.found.Logs {
		if shift, ok := job.shifts[log]; ok {
			c.notice("Shifted %s by %v.", log, shift.Round(time.Second))
		}
	}
	for _, destination := range job.destinations {
		c.notice("Output: %s", destination)
	}
}
