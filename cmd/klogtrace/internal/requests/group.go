package requests

import (
	"cmp"
	"maps"
	"net/http"
	"slices"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/report"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Groupings are the values of --by.
var Groupings = slices.Sorted(maps.Keys(groupings))

var groupings = map[string]func(*evidence.Request) string{
	"client":    (*evidence.Request).Client,
	"resource":  (*evidence.Request).Resource,
	"verb":      (*evidence.Request).Verb,
	"lease":     func(r *evidence.Request) string { return r.Target.FullName() },
	"namespace": func(r *evidence.Request) string { return cmp.Or(r.Target.Namespace, "(cluster)") },
}

// Group sums up the requests that share a client, lease, resource, verb or namespace.
type Group struct {
	Name      string         `json:"name"`
	Requests  int            `json:"requests"`
	Failed    int            `json:"failed_requests"`
	Throttled int            `json:"throttled_requests"`
	P50       report.Seconds `json:"p50_seconds"`
	P99       report.Seconds `json:"p99_seconds"`
	Max       report.Seconds `json:"max_seconds"`

	// byLength counts them by the millisecond, which gives exact quantiles in little memory.
	byLength map[report.Seconds]int
}

func (c *Collector) group(name string) *Group {
	name = plaintext.Shorten(name, maxName)
	if c.groups[name] == nil && len(c.groups) >= maxGroups {
		name = "(others)"
	}
	if c.groups[name] == nil {
		c.groups[name] = &Group{Name: name, byLength: map[report.Seconds]int{}}
	}
	return c.groups[name]
}

func (g *Group) add(r *evidence.Request) {
	g.Requests++
	if r.Failure != "" {
		g.Failed++
	}
	if r.Status == http.StatusTooManyRequests {
		g.Throttled++
	}
	g.byLength[lengthOf(r)]++
}

// quantile returns the least length that the given percentage of requests do not pass.
func (g *Group) quantile(percent int) (length report.Seconds) {
	counted := 0
	for _, length = range slices.Sorted(maps.Keys(g.byLength)) {
		counted += g.byLength[length]
		if counted*100 >= g.Requests*percent {
			break
		}
	}
	return length
}

func largestFirst(byName map[string]*Group) []Group {
	groups := []Group{}
	for _, g := range byName {
		g.P50, g.P99, g.Max = g.quantile(50), g.quantile(99), g.quantile(100)
		groups = append(groups, *g)
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(b.Requests-a.Requests, cmp.Compare(a.Name, b.Name)) })
	return groups
}
