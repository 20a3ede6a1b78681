package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/report"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/savedlog"
	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

const reportHelp = `Say what stalled in saved kube-apiserver logs, and which leases were likely lost.
Each file is one server's, unless its name or its lines' prefixes say otherwise.

Usage:
  klogtrace report [flags] FILE...     ("-" is standard input)

Examples:
  klogtrace report apiserver.log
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
		collector.Add(batch, serverOf(log))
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

// serverOf tells the logs of different servers apart, and keeps the rotated files of one together.
func serverOf(log *savedlog.Log) pcommon.Resource {
	resource := telemetry.FileResource(log.Path(), nil)
	if _, isPod := resource.Attributes().Get(attr.K8sPodName); !isPod {
		resource.Attributes().PutStr("service.instance.id", telemetry.ValidName(logfile.LiveName(log.String())))
	}
	return resource
}
