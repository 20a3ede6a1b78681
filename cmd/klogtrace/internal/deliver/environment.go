package deliver

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

const variablePrefix = "OTEL_EXPORTER_OTLP_"

// Environment looks up the variables of the OTLP exporter specification, for which empty means unset.
type Environment func(name string) string

// EndpointVariable names a variable that gives logs or spans an endpoint, or returns "".
func (env Environment) EndpointVariable() string {
	return cmp.Or(env.endpointVariable(tracesSignal), env.endpointVariable(logsSignal))
}

func (env Environment) endpointVariable(s signal) string {
	return env.firstSet(s.variable("ENDPOINT"), variablePrefix+"ENDPOINT")
}

func (env Environment) firstSet(names ...string) string {
	for _, name := range names {
		if env.value(name) != "" {
			return name
		}
	}
	return ""
}

func (env Environment) value(name string) string {
	return strings.TrimSpace(env(name))
}

// targets follows the specification: a signal's own URL is used as it is, and the general one is a base.
func (env Environment) targets() (map[signal]*url.URL, error) {
	targets := map[signal]*url.URL{}
	for _, s := range signals {
		name := env.endpointVariable(s)
		if name == "" {
			continue
		}
		target, err := parseAddress(env.value(name))
		if err != nil {
			return nil, fmt.Errorf("%s %w", name, err)
		}
		if name != s.variable("ENDPOINT") {
			target = target.JoinPath(s.path())
		}
		targets[s] = target
	}
	if len(targets) == 0 {
		return nil, errors.New(variablePrefix + "ENDPOINT is not set, nor is its form for traces or logs")
	}
	return targets, nil
}

// variablesFor lists the variables that may give target an option, by precedence.
// They hold credentials, so they apply only to the server that they were set for.
func (env Environment) variablesFor(s signal, target *url.URL, option string) []string {
	// General options may have been set for any signal's server, even one that this command never sends.
	endpoints := []string{
		variablePrefix + "ENDPOINT", tracesSignal.variable("ENDPOINT"), logsSignal.variable("ENDPOINT"),
		variablePrefix + "METRICS_ENDPOINT", variablePrefix + "PROFILES_ENDPOINT",
	}
	namesTarget := func(name string) bool { return sameServer(env.value(name), target) }
	if env.firstSet(endpoints...) != "" && !slices.ContainsFunc(endpoints, namesTarget) {
		return nil
	}
	if own := env.endpointVariable(s); own != "" && !namesTarget(own) {
		return []string{variablePrefix + option}
	}
	return []string{s.variable(option), variablePrefix + option}
}

func sameServer(address string, target *url.URL) bool {
	u, err := parseAddress(address)
	return err == nil && u.Scheme == target.Scheme && strings.EqualFold(u.Hostname(), target.Hostname()) && port(u) == port(target)
}

func port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}
