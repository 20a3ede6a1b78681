package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/report"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/savedlog"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

const reportHelp = `Say what broke in a control plane, why, and which leases were lost.
Give it any of the logs of kube-apiserver, its audit log, etcd and the controllers.
A file's name, or else its folder's, says which node it is from.

Usage:
  klogtrace report [flags] PATH...     (files or folders; "-" is standard input)

Examples:
  klogtrace report apiserver.log
  klogtrace report logs/               # with cp-1/audit.log, cp-1/etcd.log, cp-2/...
  journalctl -u k3s --since today | klogtrace report -

  # One page to attach to a ticket
  klogtrace report --format html node1.log node2.log node3.log > incident.html

  # For an operator that runs with a renew deadline of 30 s
  klogtrace report --deadline shop/leader=30s --format json apiserver.log
`

var reportFormats = map[string]func(*report.Report, io.Writer) error{
	"text": (*report.Report).WriteText, "json": (*report.Report).WriteJSON, "html": (*report.Report).WriteHTML,
}

func writeReport(ctx context.Context, args []string, c console) error {
	in := newInput(c, reportHelp)
	format := in.flags.String("format", "text", "write `text|json|html` to standard output")
	var deadlines incident.Deadlines
	in.flags.DurationVar(&deadlines.Election, "election-deadline", 0, "how long every leader can go without renewing its lease (default: from its requests, or else 10s)")
	in.flags.DurationVar(&deadlines.Node, "node-deadline", 0, "how long a node can (default: 40s, and 50s from Kubernetes 1.32)")
	byLease := in.flags.StringArray("deadline", nil, "one lease's own, as `NAMESPACE/NAME=DURATION` (repeatable)")
	if err := in.parse(args); err != nil {
		return err
	}
	write, ok := reportFormats[*format]
	if !ok {
		return flagError("format", fmt.Errorf("must be text, json or html, got %q", *format))
	}
	if err := readDeadlines(in.flags, &deadlines, *byLease); err != nil {
		return err
	}
	defer in.close()
	if err := in.open(); err != nil {
		return err
	}

	collector := report.NewCollector(deadlines, *format == "html")
	var batch telemetry.Batch
	readErr := in.read(ctx, func() *telemetry.Batch { return &batch }, func(log *savedlog.Log, batch *telemetry.Batch) {
		collector.Add(batch, report.File{Name: telemetry.ValidName(log.String()), Path: log.Path(), Alone: len(in.logs) == 1})
		batch.Reset()
	})
	if ctx.Err() != nil {
		return readErr
	}
	if readErr != nil {
		in.misread = append(in.misread, fmt.Sprintf("Not all of the input could be read: %v.", readErr))
	}
	if err := write(collector.Finish(in.stats, in.misread), c.out); err != nil {
		return err
	}
	return readErr
}

func readDeadlines(flags *pflag.FlagSet, deadlines *incident.Deadlines, byLease []string) error {
	if err := incident.CheckDeadline(deadlines.Election); err != nil && flags.Changed("election-deadline") {
		return flagError("election-deadline", err)
	}
	if err := incident.CheckDeadline(deadlines.Node); err != nil && flags.Changed("node-deadline") {
		return flagError("node-deadline", err)
	}
	deadlines.ByLease = map[string]time.Duration{}
	for _, pair := range byLease {
		lease, text, _ := strings.Cut(pair, "=")
		length, err := time.ParseDuration(text)
		if err != nil {
			return flagError("deadline", fmt.Errorf("must be NAMESPACE/NAME=DURATION, such as shop/leader=30s, got %q", pair))
		}
		if err := incident.CheckLeaseDeadline(lease, length); err != nil {
			return flagError("deadline", err)
		}
		deadlines.ByLease[lease] = length
	}
	return nil
}
