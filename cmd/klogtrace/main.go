// Command klogtrace turns a saved kube-apiserver log into OTLP logs and spans, or into a report of its stalls.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const usage = `klogtrace reads a saved kube-apiserver log, in any common wrapper.

Usage:
  klogtrace convert [flags] PATH...   write OTLP logs and spans
  klogtrace report  [flags] PATH...   say what broke, why, and which leases were lost
  klogtrace --version

Examples:
  klogtrace report apiserver.log
  klogtrace convert --out otlp apiserver.log

"klogtrace COMMAND --help" lists a command's flags.
`

// version is set by the Makefile. "go install" leaves it to the build's own record.
var version string

// console is the process's standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer
}

// notice writes one line to standard error. Names and log text in it cannot drive the terminal.
func (c console) notice(format string, args ...any) {
	fmt.Fprintln(c.err, plaintext.Line(fmt.Sprintf(format, args...)))
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends a read that is blocked
	os.Exit(run(ctx, os.Args[1:], console{os.Stdin, os.Stdout, os.Stderr}))
}

func run(ctx context.Context, args []string, c console) (exitCode int) {
	if len(args) == 0 {
		fmt.Fprint(c.err, usage)
		return 2
	}
	var err error
	help := "klogtrace " + args[0] + " --help"
	switch args[0] {
	case "convert":
		err = convert(ctx, args[1:], c)
	case "report":
		err = writeReport(ctx, args[1:], c)
	case "--help", "-help", "-h", "help":
		fmt.Fprint(c.out, usage)
	case "--version", "-version", "version":
		fmt.Fprintln(c.out, "klogtrace", buildVersion())
	default:
		err, help = usageError{fmt.Errorf("unknown command %q", args[0])}, "klogtrace --help"
	}

	if _, isUsage := errors.AsType[usageError](err); isUsage {
		c.notice("klogtrace: %v", err)
		c.notice("See %q.", help)
		return 2
	}
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		c.notice("klogtrace: %v", err)
		return 1
	}
	return 0
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
