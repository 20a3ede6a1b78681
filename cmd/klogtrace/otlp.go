package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/deliver"
)

// otlpFlags say where convert sends its output, and how.
type otlpFlags struct {
	addresses, headers    []string
	protocol, compression *choice
	timeout               time.Duration
	ca, cert, key         string
}

func newOTLPFlags(command *cobra.Command) *otlpFlags {
	f, flags := new(otlpFlags), command.Flags()
	flags.StringArrayVar(&f.addresses, "otlp", nil, "send to this OTLP/HTTP `URL`, or with \"env\" to OTEL_EXPORTER_OTLP_ENDPOINT; a URL that ends in /v1/traces or /v1/logs gets that signal alone (repeatable)")
	flags.StringArrayVar(&f.headers, "header", nil, "add a `HEADER` to each OTLP request: 'Name: value', NAME=VALUE, or @FILE with one a line (repeatable)")
	f.protocol = newChoice(command, "protocol", "", "encode OTLP requests as %s (default: http/protobuf)", deliver.Protocols...)
	f.compression = newChoice(command, "compression", "", "compress OTLP requests with %s (default: none)", deliver.Compressions...)
	flags.DurationVar(&f.timeout, "timeout", deliver.DefaultTimeout, "wait this long for the answer to an OTLP request; 0 is no limit")
	flags.StringVar(&f.ca, "cacert", "", "trust the CA certificates in this PEM `FILE` too")
	flags.StringVar(&f.cert, "cert", "", "present the client certificate in this PEM `FILE`")
	flags.StringVar(&f.key, "key", "", "the PEM `FILE` with the key for --cert (default: the same file)")
	return f
}

func (f *otlpFlags) endpoints(command *cobra.Command, c console) ([]deliver.Destination, error) {
	settings, err := f.settings(command)
	if err != nil {
		return nil, err
	}
	endpoints, err := deliver.NewEndpoints(f.addresses, deliver.Options{
		Flags: settings, Environment: os.Getenv, Warn: c.warnOverProgress,
		UserAgent: "klogtrace/" + strings.Trim(buildVersion(), "()"),
	})
	if err != nil {
		return nil, flagError("otlp", err)
	}
	return endpoints, nil
}

func (f *otlpFlags) settings(command *cobra.Command) (s deliver.Settings, err error) {
	if err := errors.Join(f.protocol.check(command), f.compression.check(command)); err != nil {
		return s, err
	}
	if f.timeout < 0 {
		return s, flagError("timeout", errors.New("must not be negative"))
	}
	s = deliver.Settings{Protocol: f.protocol.value, Compression: f.compression.value, CAFile: f.ca, CertFile: f.cert, KeyFile: f.key}
	if command.Flags().Changed("timeout") {
		s.Timeout = &f.timeout
	}
	if s.Header, err = deliver.ParseHeaders(f.headers); err != nil {
		return s, flagError("header", err)
	}
	return s, nil
}

// checkQuoted catches --header Name: value without its quotes, before the value is reported as a missing file.
func (f *otlpFlags) checkQuoted(paths []string) error {
	endsInColon := func(header string) bool { return strings.HasSuffix(header, ":") && !strings.Contains(header, "=") }
	isMissing := func(path string) bool {
		_, err := os.Stat(path)
		return err != nil && path != "-"
	}
	if slices.ContainsFunc(f.headers, endsInColon) && slices.ContainsFunc(paths, isMissing) {
		return flagError("header", errors.New("has no value, and a path names no file: put 'Name: value' in quotes"))
	}
	return nil
}

// warnOverProgress clears the line that progress may be showing.
func (c console) warnOverProgress(warning string) {
	if file, ok := c.err.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		fmt.Fprint(file, eraseLine)
	}
	c.notice("warning: %s", warning)
}
