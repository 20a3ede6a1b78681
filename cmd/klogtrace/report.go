package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/report"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
)

var reportFormats = map[string]func(*report.Report, io.Writer) error{
	"text": (*report.Report).WriteText, "markdown": (*report.Report).WriteMarkdown,
	"json": (*report.Report).WriteJSON, "html": (*report.Report).WriteHTML,
}

func newReportCommand(c console) *cobra.Command {
	command := &cobra.Command{
		Use:   "report [flags] [PATH...]",
		Short: "Say what broke, why, and which leases were lost",
		Long: `Say what broke in a control plane, why, and which leases were lost.
Give it any of the logs of kube-apiserver, its audit log, etcd and the controllers.
` + pathHelp,
		Example: `  klogtrace report --cluster
  klogtrace report --cluster --lease shop/leader   # why does it keep restarting?
  klogtrace report logs/                           # with cp-1/audit.log, cp-1/etcd.log, cp-2/...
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
	flags.BoolVar(&options.Brief, "brief", false, "leave out the quoted lines, and each server's own view")
	flags.StringVar(&options.Lease, "lease", "", "tell only of the lease `[NAMESPACE/]NAME`: each loss with its cause, and what to do about them")
	from, deadlines := newLiveSource(in), newDeadlineFlags(command)

	command.RunE = func(command *cobra.Command, paths []string) (err error) {
		options.Window, err = shown.parse()
		options.Detail, options.OnlyWorst = format.value == "html", format.value != "json"
		options.Health = options.Detail
		from.since = options.Window.Since
		if options.Lease != "" {
			from.leases = []string{options.Lease}
		}
		if err := cmp.Or(in.check(paths), err, format.check(command), failOn.check(command), deadlines.read(&options.Deadlines)); err != nil {
			return err
		}
		if options.Brief && options.Detail {
			return flagError("brief", errors.New("is not for the page, which is there to show the lines"))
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
	collector.AddObjects(&in.found.Objects)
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
