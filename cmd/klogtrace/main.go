// Command klogtrace turns a control plane's saved logs into OTLP logs and spans, or into a report of what broke.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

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

// findingError says that the report holds what --fail-on names.
type findingError struct{ error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], console{os.Stdin, os.Stdout, os.Stderr}))
}

func newRootCommand(c console) *cobra.Command {
	root := &cobra.Command{
		Use:   "klogtrace",
		Short: "klogtrace says from the logs of a Kubernetes control plane what broke, why, and which leases were lost.",
		Example: `  klogtrace report --cluster
  klogtrace requests --by client logs/
  klogtrace convert --out otlp apiserver.log`,
		Version: buildVersion(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetVersionTemplate("klogtrace {{.Version}}\n")
	root.SetOut(c.out)
	root.SetErr(c.err)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	root.AddCommand(newReportCommand(c), newHealthCommand(c), newCollectCommand(c), newRequestsCommand(c), newShowCommand(c), newConvertCommand(c), newSchemaCommand(c))
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl klogtrace"}
	}
	return root
}

// otherSpellings are first arguments that cobra does not know.
var otherSpellings = map[string]string{"-help": "--help", "-version": "--version", "version": "--version"}

func run(ctx context.Context, args []string, c console) (exitCode int) {
	root := newRootCommand(c)
	if len(args) == 0 {
		fmt.Fprint(c.err, root.UsageString())
		return 2
	}
	root.SetArgs(append([]string{cmp.Or(otherSpellings[args[0]], args[0])}, args[1:]...))
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	c.notice("klogtrace: %v", strings.NewReplacer("\n\n", ". ", "\n\t", " ", "\n", " ").Replace(strings.TrimSpace(err.Error())))
	if _, isFinding := errors.AsType[findingError](err); isFinding {
		return 3
	}
	if _, isUsage := errors.AsType[usageError](err); isUsage || command == root {
		c.notice("See %q.", command.CommandPath()+" --help")
		return 2
	}
	return 1
}

func buildVersion() string {
	if version != "" {
		return version
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "(devel)"
	}
	// Go makes a version of a clone's commit only for some builds.
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" && !strings.HasPrefix(info.Main.Version, "v") {
			return setting.Value
		}
	}
	return cmp.Or(info.Main.Version, "(devel)")
}
