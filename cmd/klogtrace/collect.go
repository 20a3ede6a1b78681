package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/collect"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/status"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/window"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const (
	// usualReach is how far back logs are gathered, unless --since says.
	usualReach = 3 * time.Hour
	// leadUp is gathered before --since, for the change that came first.
	leadUp = 5 * time.Minute
)

// source is the flags that say where logs are gathered from.
type source struct {
	cluster, node bool
	root          string
	rules         *clientcmd.ClientConfigLoadingRules
	overrides     clientcmd.ConfigOverrides
	since         time.Time
	leases        []string
}

// newSource adds kubectl's flags, but for --cluster and --namespace, which have other meanings here.
func newSource(command *cobra.Command) *source {
	s, flags := &source{rules: clientcmd.NewDefaultClientConfigLoadingRules()}, command.Flags()
	flags.BoolVar(&s.node, "node", false, "gather the logs from this control-plane node's own disk and journal, for when the API is down")
	flags.StringVar(&s.root, "root", "/", "with --node, the `DIR` at which the node's file system lies")
	flags.StringVar(&s.rules.ExplicitPath, "kubeconfig", "", "the kubeconfig `FILE` (default: as kubectl finds it)")
	flags.StringVar(&s.overrides.CurrentContext, "context", "", "the kubeconfig's context `NAME`")
	kubectl := clientcmd.RecommendedConfigOverrideFlags("")
	kubectl.ClusterOverrideFlags.APIServer.ShortName = "s"
	clientcmd.BindClusterFlags(&s.overrides.ClusterInfo, flags, kubectl.ClusterOverrideFlags)
	clientcmd.BindAuthInfoFlags(&s.overrides.AuthInfo, flags, kubectl.AuthOverrideFlags)
	kubectl.ContextOverrideFlags.AuthInfoName.BindStringFlag(flags, &s.overrides.Context.AuthInfo)
	kubectl.Timeout.BindStringFlag(flags, &s.overrides.Timeout)
	hideKubectlFlags(command)
	return s
}

// hideKubectlFlags keeps the help to one screen. Those flags are known from kubectl.
func hideKubectlFlags(command *cobra.Command) {
	for _, name := range []string{
		clientcmd.FlagAPIServer, clientcmd.FlagTLSServerName, clientcmd.FlagInsecure, clientcmd.FlagCAFile, clientcmd.FlagProxyURL, clientcmd.FlagDisableCompression,
		clientcmd.FlagCertFile, clientcmd.FlagKeyFile, clientcmd.FlagBearerToken, clientcmd.FlagImpersonate, clientcmd.FlagImpersonateUID, clientcmd.FlagImpersonateGroup,
		"as-user-extra", clientcmd.FlagUsername, clientcmd.FlagPassword, clientcmd.FlagAuthInfoName, clientcmd.FlagTimeout,
	} {
		_ = command.Flags().MarkHidden(name) // one that a version of client-go lacks needs no hiding
	}
}

// newLiveSource is newSource for a command that also reads paths.
func newLiveSource(in *input) *source {
	in.source = newSource(in.command)
	in.command.Flags().BoolVar(&in.source.cluster, "cluster", false, "gather the logs through the API, with kubectl's usual flags, such as --server and --as")
	return in.source
}

func (s *source) isUsed() bool {
	return s != nil && (s.cluster || s.node)
}

func (s *source) check(command *cobra.Command) error {
	switch changed := command.Flags().Changed; {
	case s.cluster && s.node:
		return usageError{errors.New("give --cluster or --node, and not both")}
	case changed("root") && !s.node:
		return flagError("root", errors.New("needs --node"))
	case (changed("kubeconfig") || changed("context")) && !s.cluster:
		return usageError{errors.New("--kubeconfig and --context are for gathering through the API, as with --cluster")}
	default:
		return nil
	}
}

// gather writes a tar.
func (s *source) gather(ctx context.Context, c console, w io.Writer) (status.Gaps, error) {
	since := time.Now().Add(-usualReach)
	if !s.since.IsZero() {
		since = s.since.Add(-leadUp)
	}
	archive := collect.NewArchive(w, since)
	progress := showProgress(c, func() string {
		return fmt.Sprintf("gathering: %s, %d MB", plaintext.Count(archive.Logs.Load(), "log"), archive.Bytes.Load()/1e6)
	})
	err := s.fill(ctx, archive)
	progress.stop()
	gaps, closeErr := archive.Close()
	if err := cmp.Or(err, closeErr); err != nil {
		return gaps, err
	}
	c.notice("Gathered %s since %s UTC, from %.1f MB.", plaintext.Count(archive.Logs.Load(), "log"), since.UTC().Format(time.DateTime), float64(archive.Bytes.Load())/1e6)
	return gaps, nil
}

func (s *source) fill(ctx context.Context, archive *collect.Archive) error {
	if s.node {
		return collect.FromNode(ctx, archive, s.root)
	}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(s.rules, &s.overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return errors.New("found no kubeconfig: set KUBECONFIG, or give --kubeconfig")
	}
	if err != nil {
		return err
	}
	config.UserAgent = "klogtrace/" + buildVersion()
	return collect.FromCluster(ctx, archive, config, s.leases)
}

func newCollectCommand(c console) *cobra.Command {
	command := &cobra.Command{
		Use:   "collect [flags] --out FILE",
		Short: "Gather a cluster's logs into one archive",
		Long: `Gather the logs that say what broke into a tar.gz: those of the control plane and of each lease's contenders, the audit log, and the journal.
It only reads, and keeps no Secret, environment or audit object. It takes kubectl's usual flags, such as --server and --as.`,
		Example: `  klogtrace collect --context prod --since 12h --out prod.tar.gz

  # On a control-plane node, when the API is down
  sudo klogtrace collect --node --out cp-1.tar.gz`,
	}
	from, flags := newSource(command), command.Flags()
	out := flags.String("out", "", "write the archive to `FILE`, or with - to standard output")
	since := flags.String("since", "", "gather from `TIME` on, such as \"2026-04-07 09:40\" or 12h (default 3h)")
	flags.StringArrayVar(&from.leases, "lease", nil, "be sure to get the contenders of this `NAMESPACE/NAME` (repeatable)")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		from.cluster = !from.node
		if from.since, _, err = window.Parse(*since, time.Now()); err != nil {
			return flagError("since", err)
		}
		if *out == "" || len(args) > 0 {
			return usageError{errors.New("name the archive to write with --out, and nothing else")}
		}
		if err := from.check(command); err != nil {
			return err
		}
		return collectInto(command.Context(), c, from, *out)
	}
	return command
}

// collectInto leaves an earlier file of that name alone until the new one is whole. The new one is for its owner only.
func collectInto(ctx context.Context, c console, from *source, out string) error {
	if out == "-" {
		return collectTo(ctx, c, from, c.out)
	}
	file, err := os.CreateTemp(filepath.Dir(out), ".klogtrace-*")
	if err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	defer func() { _ = os.Remove(file.Name()) }() // it is gone if all went well
	if err := cmp.Or(collectTo(ctx, c, from, file), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), out); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	c.notice("Now run: klogtrace report %s", out)
	return nil
}

func collectTo(ctx context.Context, c console, from *source, w io.Writer) error {
	packed := gzip.NewWriter(w)
	gaps, err := from.gather(ctx, c, packed)
	if err != nil {
		return err
	}
	for _, sentence := range slices.Concat(gaps.Missing, gaps.Lacking) {
		c.notice("Blind spot: %s", sentence)
	}
	return packed.Close()
}
