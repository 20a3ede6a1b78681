package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/report"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
)

var reportFormats = map[string]func(*report.Report, io.Writer) error{
	"text": (*report.Report).WriteText, "markdown": (*report.Report).WriteMarkdown,
	"json": (*report.Report).WriteJSON, "html": (*report.Report).WriteHTML,
}

func newReportCommand(c console) *cobra.Command {
	command := &cobra.Command{
		Use:   "report [flags] PATH...",
		Short: "Say what broke, why, and which leases were lost",
		Long: `Say what broke in a control plane, why, and which leases were lost.
Give it any of the logs of kube-apiserver, its audit log, etcd and the controllers.
` + pathHelp,
		Example: `  klogtrace report logs/               # with cp-1/audit.log, cp-1/etcd.log, cp-2/...
  journalctl -u k3s --since today | klogtrace report -

  # One page to send to a vendor
  klogtrace report --format html --redact bundle.tar.gz > incident.html

  # For an operator that runs with a renew deadline of 30 s
  klogtrace report --deadline shop/leader=30s --fail-on lost-lease apiserver.log`,
	}
	in, flags, shown := newInput(c, command), command.Flags(), newWindowFlags(command)
	format := newChoice(command, "format", "text", "write %s to standard output", "text", "markdown", "json", "html")
	failOn := newChoice(command, "fail-on", "", "exit 3 for %s, where an incident is major or worse, and whenever the input could hide one", "incident", "lost-lease")
	var options report.Options
	flags.BoolVar(&options.Redact, "redact", false, "give pseudonyms to names, addresses and paths, and leave out other text that could hold one")
	flags.DurationVar(&options.Deadlines.Election, "election-deadline", 0, "how long every leader can go without renewing its lease (default: from its requests, or else 10s)")
	flags.DurationVar(&options.Deadlines.Node, "node-deadline", 0, "how long a node can (default: 40s, and 50s from Kubernetes 1.32)")
	byLease := flags.StringArray("deadline", nil, "one lease's own, as `NAMESPACE/NAME=DURATION` (repeatable)")

	command.RunE = func(command *cobra.Command, paths []string) (err error) {
		options.Window, err = shown.parse()
		options.Detail, options.Brief = format.value == "html", format.value != "json"
		if err := cmp.Or(in.check(paths), err, format.check(command), failOn.check(command), readDeadlines(flags, &options.Deadlines, *byLease)); err != nil {
			return err
		}
		relaxGCUpTo(analysisMemory)
		found, readErr := gatherReport(command.Context(), in, options)
		if found == nil {
			return readErr
		}
		defer found.Close()
		return cmp.Or(reportFormats[format.value](found, c.out), readErr, found.Unjudged, failure(found, failOn.value))
	}
	return command
}

// gatherReport returns a report beside the error if only part of the input could be read.
func gatherReport(ctx context.Context, in *input, options report.Options) (*report.Report, error) {
	defer in.close()
	if err := in.open(); err != nil {
		return nil, err
	}
	collector := report.NewCollector(options)
	collector.AddObjects(&in.objects)
	err := in.readEach(ctx, collector.Add)
	if ctx.Err() != nil {
		return nil, errors.Join(err, collector.Close())
	}
	if err != nil {
		in.misread = append(in.misread, fmt.Sprintf("Not all of the input could be read: %v.", err))
	}
	return collector.Finish(in.stats, in.misread), err
}

func failure(found *report.Report, failOn string) error {
	switch gravest := found.Gravest(); {
	case failOn == "":
		return nil
	case found.HasLoss():
		return findingError{errors.New("a lease was lost, or likely lost")}
	case failOn == "incident" && (gravest == explain.Major || gravest == explain.Critical):
		return findingError{fmt.Errorf("there was a %s incident", gravest)}
	case found.CouldHide:
		return findingError{errors.New("this input cannot rule out what --fail-on names")}
	default:
		return nil
	}
}

func readDeadlines(flags *pflag.FlagSet, deadlines *lease.Deadlines, byLease []string) error {
	if err := lease.CheckDeadline(deadlines.Election); err != nil && flags.Changed("election-deadline") {
		return flagError("election-deadline", err)
	}
	if err := lease.CheckDeadline(deadlines.Node); err != nil && flags.Changed("node-deadline") {
		return flagError("node-deadline", err)
	}
	deadlines.ByLease = map[string]time.Duration{}
	for _, pair := range byLease {
		name, text, _ := strings.Cut(pair, "=")
		length, err := time.ParseDuration(text)
		if err != nil {
			return flagError("deadline", fmt.Errorf("must be NAMESPACE/NAME=DURATION, such as shop/leader=30s, got %q", pair))
		}
		if err := lease.CheckLeaseDeadline(name, length); err != nil {
			return flagError("deadline", err)
		}
		deadlines.ByLease[name] = length
	}
	return nil
}
