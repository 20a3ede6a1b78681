package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/window"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
)

func flagError(name string, err error) error {
	return usageError{fmt.Errorf("--%s %w", name, err)}
}

// choice is a flag that takes one of a few words, which the shell can complete.
type choice struct {
	name, value string
	words       []string
}

func newChoice(command *cobra.Command, name, fallback, usage string, words ...string) *choice {
	c := &choice{name: name, words: words}
	command.Flags().StringVar(&c.value, name, fallback, fmt.Sprintf(usage, "`"+strings.Join(words, "|")+"`"))
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
	return c
}

func (c *choice) check(command *cobra.Command) error {
	if !command.Flags().Changed(c.name) || slices.Contains(c.words, c.value) {
		return nil
	}
	last := len(c.words) - 1
	return flagError(c.name, fmt.Errorf("must be %s or %s, got %q", strings.Join(c.words[:last], ", "), c.words[last], c.value))
}

type windowFlags struct {
	since, until string
}

func newWindowFlags(command *cobra.Command) *windowFlags {
	var f windowFlags
	command.Flags().StringVar(&f.since, "since", "", "show only what lasted past `TIME`, such as \"2026-04-07 09:40\" (UTC unless it names an offset), or 2h for two hours ago")
	command.Flags().StringVar(&f.until, "until", "", "show only what began before `TIME`")
	return &f
}

func (f *windowFlags) parse() (w window.Window, err error) {
	now := time.Now()
	if w.Since, _, err = window.Parse(f.since, now); err != nil {
		return w, flagError("since", err)
	}
	if _, w.Until, err = window.Parse(f.until, now); err != nil {
		return w, flagError("until", err)
	}
	if !w.Until.IsZero() && w.Until.Before(w.Since) {
		return w, flagError("until", errors.New("is before --since"))
	}
	return w, nil
}

type deadlineFlags struct {
	flags          *pflag.FlagSet
	election, node time.Duration
	byLease        []string
}

func newDeadlineFlags(command *cobra.Command) *deadlineFlags {
	f := &deadlineFlags{flags: command.Flags()}
	f.flags.DurationVar(&f.election, "election-deadline", 0, "how long every leader can go without renewing its lease (default: from its requests, or else 10s)")
	f.flags.DurationVar(&f.node, "node-deadline", 0, "how long a node can (default: 40s, and 50s from Kubernetes 1.32)")
	f.flags.StringArrayVar(&f.byLease, "deadline", nil, "one lease's own, as `NAMESPACE/NAME=DURATION` (repeatable)")
	return f
}

func (f *deadlineFlags) read(deadlines *lease.Deadlines) error {
	deadlines.Election, deadlines.Node = f.election, f.node
	if err := lease.CheckDeadline(deadlines.Election); err != nil && f.flags.Changed("election-deadline") {
		return flagError("election-deadline", err)
	}
	if err := lease.CheckDeadline(deadlines.Node); err != nil && f.flags.Changed("node-deadline") {
		return flagError("node-deadline", err)
	}
	deadlines.ByLease = map[string]time.Duration{}
	for _, pair := range f.byLease {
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
