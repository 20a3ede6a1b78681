package main

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/requests"
)

func newRequestsCommand(c console) *cobra.Command {
	command := &cobra.Command{
		Use:   "requests [flags] PATH...",
		Short: "List requests, or sum them up",
		Long:  "List the requests in a control plane's logs, or sum them up. Watches and other streams are left out.\n" + pathHelp,
		Example: `  # Who is the noisiest client?
  klogtrace requests --by client logs/

  # What happened to the scheduler's renewals?
  klogtrace requests --lease kube-scheduler --failed --since "2026-04-07 09:40" logs/`,
	}
	in, flags, shown := newInput(c, command), command.Flags(), newWindowFlags(command)
	format := newChoice(command, "format", "text", "write %s to standard output", "text", "json")
	by := newChoice(command, "by", "", "sum up by %s", requests.Groupings...)
	var filter requests.Filter
	flags.StringVar(&filter.Namespace, "namespace", "", "only requests about this `NAMESPACE`")
	flags.StringVar(&filter.Client, "client", "", "only requests whose client, user, user agent or address holds this `TEXT`")
	flags.StringVar(&filter.Lease, "lease", "", "only requests for this `[NAMESPACE/]NAME`")
	flags.StringVar(&filter.Resource, "resource", "", "only requests for this `RESOURCE`, such as pods or pods/status")
	flags.BoolVar(&filter.Failed, "failed", false, "only the requests that report counts as failed")
	verb := newChoice(command, "verb", "", "only requests with this verb: %s", "get", "list", "create", "update", "patch", "delete", "deletecollection")

	command.RunE = func(command *cobra.Command, paths []string) (err error) {
		filter.Window, err = shown.parse()
		verb.value = strings.ToLower(verb.value)
		filter.Verb = verb.value
		if err := cmp.Or(in.check(paths), err, format.check(command), by.check(command), verb.check(command)); err != nil {
			return err
		}
		relaxGCUpTo(analysisMemory)
		return listRequests(command.Context(), in, requests.NewCollector(filter, by.value), format.value)
	}
	return command
}

func listRequests(ctx context.Context, in *input, collector *requests.Collector, format string) error {
	defer in.close()
	if err := in.open(); err != nil {
		return err
	}
	readErr := in.readEach(ctx, collector.Add)
	if ctx.Err() != nil {
		return errors.Join(readErr, collector.Close())
	}
	result, err := collector.Finish()
	readErr = cmp.Or(readErr, err)
	if format == "json" {
		return cmp.Or(result.WriteJSON(in.console.out), readErr)
	}
	return cmp.Or(result.WriteText(in.console.out), readErr)
}
