package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/health"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/report"
)

func newHealthCommand(c console) *cobra.Command {
	command := &cobra.Command{
		Use:   "health [flags] [PATH...]",
		Short: "Say what is closest to breaking, and what has got worse",
		Long:  "Show each lease's headroom, etcd's slow syncs and requests, the heaviest clients and the slowest webhooks.\n" + pathHelp,
		Example: `  klogtrace health --cluster

  # What got worse since the upgrade?
  klogtrace collect --out before.tar.gz
  klogtrace health --cluster --baseline before.tar.gz`,
	}
	in, shown := newInput(c, command), newWindowFlags(command)
	from, deadlines := newLiveSource(in), newDeadlineFlags(command)
	format := newChoice(command, "format", "text", "write %s to standard output", "text", "json")
	baseline := command.Flags().String("baseline", "", "say what has got worse since the logs at `PATH`")

	command.RunE = func(command *cobra.Command, paths []string) (err error) {
		options := report.Options{Health: true, OnlyWorst: true}
		options.Window, err = shown.parse()
		if err := cmp.Or(in.check(paths), err, format.check(command), deadlines.read(&options.Deadlines)); err != nil {
			return err
		}
		from.since = options.Window.Since
		relaxGCUpTo(analysisMemory)
		found, readErr := gatherHealth(command.Context(), in, options)
		if found == nil {
			return readErr
		}
		if *baseline != "" {
			earlier := &input{console: c, command: command, paths: []string{*baseline}, clock: in.clock}
			before, err := gatherHealth(command.Context(), earlier, report.Options{Health: true, OnlyWorst: true, Deadlines: options.Deadlines})
			if err != nil {
				return fmt.Errorf("--baseline: %w", err)
			}
			found.Compare(before)
		}
		if format.value == "text" {
			return cmp.Or(found.WriteText(c.out), readErr)
		}
		return cmp.Or(writeJSON(c, found), readErr)
	}
	return command
}

func gatherHealth(ctx context.Context, in *input, options report.Options) (*health.Health, error) {
	found, err := gatherReport(ctx, in, options)
	if found == nil {
		return nil, err
	}
	defer found.Close()
	return found.Health, cmp.Or(err, found.Unjudged)
}

func writeJSON[T any](c console, value T) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
