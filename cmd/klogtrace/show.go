package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/waterfall"
)

func newShowCommand(c console) *cobra.Command {
	command := &cobra.Command{
		Use:   "show [flags] ID PATH...",
		Short: "Draw one request's waterfall, with its log lines",
		Long:  "Draw one request's waterfall, with its log lines. ID is a trace id, an audit id, or the N of Trace[N].\n" + pathHelp,
		Example: `  klogtrace show 633111022 apiserver.log
  klogtrace show 5dcc3b61-28c7-4af1-a966-2e7fd83ad500 logs/`,
	}
	in, format := newInput(c, command), newChoice(command, "format", "text", "write %s to standard output", "text", "json")
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return usageError{errors.New("name a request's id, and then at least one log file")}
		}
		if err := cmp.Or(in.check(args[1:]), format.check(command)); err != nil {
			return err
		}
		return show(command.Context(), in, args[0], format.value)
	}
	return command
}

func show(ctx context.Context, in *input, id, format string) error {
	defer in.close()
	if err := in.open(); err != nil {
		return err
	}
	finder := waterfall.NewFinder(id)
	if finder.NeedsSurvey() {
		for _, log := range in.found.Logs {
			if err := log.Spool(); err != nil {
				return err
			}
		}
		// An error shows again below.
		_ = in.readEach(ctx, finder.Survey)
	}
	readErr := in.readEach(ctx, finder.Add)
	if ctx.Err() != nil {
		return readErr
	}
	if !finder.Found() {
		return errors.Join(fmt.Errorf(`no request has the id %q; "klogtrace requests" lists them`, id), readErr)
	}
	if format == "json" {
		return cmp.Or(writeJSON(in.console, finder.All()), readErr)
	}
	return cmp.Or(finder.Write(in.console.out), readErr)
}
