package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/deliver"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/plaintext"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

const defaultOut = "klogtrace-out"

type convertFlags struct {
	out, steps         string
	endpoints, headers []string
	resource           map[string]string
	shift              bool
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

  # Move last month's incident to the present, with spans to Tempo and logs to Loki
  klogtrace convert --shift-to-now --otlp http://tempo:4318/v1/traces --otlp http://loki:3100/otlp/v1/logs old.log.gz`,
	}
	in, flags := newInput(c, command), command.Flags()
	var f convertFlags
	flags.StringVar(&f.out, "out", "", "write traces.jsonl and logs.jsonl into `DIR` (default: "+defaultOut+", unless --otlp is given)")
	flags.StringArrayVar(&f.endpoints, "otlp", nil, "send to this OTLP/HTTP `URL`; one that ends in /v1/traces or /v1/logs gets that signal alone (repeatable)")
	flags.StringArrayVar(&f.headers, "header", nil, "add `NAME=VALUE` to each OTLP request, such as X-Scope-OrgID=team (repeatable)")
	flags.StringToStringVar(&f.resource, "resource", nil, "set `KEY=VALUE` on the resource (repeatable)")
	flags.StringVar(&f.steps, "steps", string(telemetry.StepSpans), "make a block's steps `spans|events`")
	flags.BoolVar(&f.shift, "shift-to-now", false, "move the log so that it ends now, with new ids: Loki refuses old lines, and Tempo's search misses old spans")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if err := in.check(paths); err != nil {
			return err
		}
		return convert(command.Context(), in, f)
	}
	return command
}

func convert(ctx context.Context, in *input, f convertFlags) error {
	job := conversion{steps: telemetry.Steps(f.steps), resource: f.resource}
	if err := job.steps.Check(); err != nil {
		return flagError("steps", err)
	}
	if err := job.addEndpoints(f.endpoints, f.headers); err != nil {
		return err
	}

	relaxGC()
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
	if f.out == "" && len(f.endpoints) == 0 {
		f.out = defaultOut
	}
	if f.out != "" {
		if err := job.addFolder(f.out, in); err != nil {
			return err
		}
	}

	err := job.run(ctx, in)
	for _, destination := range job.destinations {
		err = errors.Join(err, destination.Close())
	}
	if err == nil {
		job.summarise(in)
	}
	return err
}

func (job *conversion) addEndpoints(addresses, headers []string) error {
	header := http.Header{}
	for _, pair := range headers {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return flagError("header", errors.New("must be NAME=VALUE"))
		}
		header.Add(name, value)
	}
	for _, address := range addresses {
		endpoint, err := deliver.NewEndpoint(address, header)
		if err != nil {
			return flagError("otlp", err)
		}
		job.destinations = append(job.destinations, endpoint)
	}
	return nil
}

func (job *conversion) addFolder(dir string, in *input) error {
	logsPath, tracesPath := deliver.FolderFiles(dir)
	if err := errors.Join(in.checkNotInput(logsPath), in.checkNotInput(tracesPath)); err != nil {
		return err
	}
	folder, err := deliver.NewFolder(dir)
	if err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	job.destinations = append(job.destinations, folder)
	return nil
}

func (in *input) checkNotInput(path string) error {
	output, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // what does not exist is no input
	}
	for _, log := range in.logs {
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
	c.notice("Read %s: %s%s, which gave %s.", plaintext.Count(len(in.logs), "file"),
		plaintext.Count(stats.Records, "record"), slow, plaintext.Count(job.spans, "span"))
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
	for _, log := range in.logs {
		if shift, ok := job.shifts[log]; ok {
			c.notice("Shifted %s by %v.", log, shift.Round(time.Second))
		}
	}
	for _, destination := range job.destinations {
		c.notice("Output: %s", destination)
	}
}
