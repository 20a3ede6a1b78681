package deliver

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// FromEnvironment is the address that stands for the environment's endpoints.
const FromEnvironment = "env"

type signal string

const tracesSignal, logsSignal signal = "traces", "logs"

var signals = []signal{tracesSignal, logsSignal}

func (s signal) path() string { return "/v1/" + string(s) }

func (s signal) variable(option string) string {
	return variablePrefix + strings.ToUpper(string(s)) + "_" + option
}

// Options are what all endpoints of a run share.
type Options struct {
	Flags       Settings
	Environment Environment
	UserAgent   string
	// Warn is also called from Send.
	Warn func(string)
}

// endpoint sends OTLP over HTTP.
type endpoint struct {
	name      string
	exporters map[signal]*exporter // none for a signal that is not sent
}

// NewEndpoints makes a destination of each address: a base URL for both signals,
// a URL that ends in one signal's path, or FromEnvironment. It connects to none.
func NewEndpoints(addresses []string, o Options) ([]Destination, error) {
	var warnings []string
	var destinations []Destination
	for _, address := range addresses {
		e, err := newEndpoint(address, o, func(warning string) { warnings = append(warnings, warning) })
		if err != nil {
			return nil, err
		}
		destinations = append(destinations, e)
	}
	// Every signal of every endpoint finds the same fault in a general variable.
	slices.Sort(warnings)
	for _, warning := range slices.Compact(warnings) {
		o.Warn(warning)
	}
	return destinations, nil
}

func newEndpoint(address string, o Options, warn func(string)) (*endpoint, error) {
	name, targets, err := findTargets(address, o.Environment)
	if err != nil {
		return nil, err
	}
	e := &endpoint{name: name, exporters: map[signal]*exporter{}}
	for _, s := range signals {
		target := targets[s]
		if target == nil && address == FromEnvironment {
			warn(fmt.Sprintf("the environment has no endpoint for %s, so --otlp %s leaves them out", s, address))
		}
		if target == nil {
			continue
		}
		v := variables{env: o.Environment, signal: s, target: target, warn: warn}
		variable, protocol := v.lookup("PROTOCOL")
		if address == FromEnvironment && o.Flags.Protocol == "" && strings.EqualFold(protocol, "grpc") {
			return nil, fmt.Errorf("%s: %s is grpc, and this command speaks OTLP/HTTP; give the server's HTTP URL, usually on port 4318", address, variable)
		}
		if e.exporters[s], err = newExporter(target, v.complete(o.Flags), o); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return e, nil
}

func findTargets(address string, env Environment) (name string, targets map[signal]*url.URL, err error) {
	if address == FromEnvironment {
		if targets, err = env.targets(); err != nil {
			return "", nil, fmt.Errorf("%s: %w", address, err)
		}
		return shownTargets(targets), targets, nil
	}
	base, err := parseAddress(address)
	if err != nil {
		return "", nil, err
	}
	targets = map[signal]*url.URL{}
	for _, s := range signals {
		if strings.HasSuffix(base.Path, s.path()) {
			return shownURL(base), map[signal]*url.URL{s: base}, nil
		}
		targets[s] = base.JoinPath(s.path())
	}
	return shownURL(base), targets, nil
}

func shownTargets(targets map[signal]*url.URL) string {
	var shown []string
	for _, s := range signals {
		if targets[s] != nil {
			shown = append(shown, shownURL(targets[s]))
		}
	}
	return strings.Join(shown, " and ")
}

func parseAddress(address string) (*url.URL, error) {
	const want = "must be an OTLP/HTTP URL such as http://localhost:4318"
	u, err := url.Parse(address)
	switch {
	case err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https"):
		return u, nil
	case strings.ContainsAny(address, "@?"): // not quoted, since it may hold a credential
		return nil, errors.New(want + ", with any special character of a password percent-encoded")
	default:
		return nil, fmt.Errorf("%s, got %q", want, address)
	}
}

func (e *endpoint) Encode(logs plog.Logs, traces ptrace.Traces) (p Payload, err error) {
	if x := e.exporters[logsSignal]; x != nil && logs.LogRecordCount() > 0 {
		p.Logs, err = x.compress(x.format.logs.MarshalLogs(logs))
	}
	if x := e.exporters[tracesSignal]; err == nil && x != nil && traces.SpanCount() > 0 {
		p.Traces, err = x.compress(x.format.traces.MarshalTraces(traces))
	}
	return p, err
}

func (e *endpoint) Send(ctx context.Context, p Payload) (err error) {
	if p.Traces != nil {
		err = e.exporters[tracesSignal].export(ctx, p.Traces)
	}
	if err == nil && p.Logs != nil {
		err = e.exporters[logsSignal].export(ctx, p.Logs)
	}
	return sendError(err)
}

// Close fails if the server rejected part of what it was sent.
func (e *endpoint) Close() (err error) {
	for _, s := range signals {
		if x := e.exporters[s]; x != nil {
			err = errors.Join(err, x.close())
		}
	}
	return err
}

func (e *endpoint) String() string { return e.name }
