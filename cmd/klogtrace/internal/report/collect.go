package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/plaintext"
	"github.com/klogtrace/klogtrace/internal/stall"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

const (
	// maxNames bounds the clients, resources and webhooks that are told apart. The rest share a row.
	maxNames  = 10_000
	otherName = "(others)"
	maxRows   = 20
	// maxShown bounds the requests on the HTML page.
	maxShown = 10_000
)

// Collector builds a Report from batches.
type Collector struct {
	analyzer   *stall.Analyzer
	keepDetail bool
	report     Report

	webhooks           map[string]*Webhook
	clients, resources map[string]*Tally
	inStall            map[*stall.Request]bool
}

// NewCollector returns an empty Collector. keepDetail is needed for HTML.
func NewCollector(deadlines stall.Deadlines, keepDetail bool) *Collector {
	c := &Collector{
		keepDetail: keepDetail, report: Report{Stalls: []Stall{}, OtherLeases: []Lease{}, Notes: []string{}},
		webhooks: map[string]*Webhook{}, clients: map[string]*Tally{}, resources: map[string]*Tally{}, inStall: map[*stall.Request]bool{},
	}
	c.analyzer = stall.NewAnalyzer(stall.Options{
		Deadlines: deadlines, KeepDetail: keepDetail, Found: c.addFinding, Done: c.addRequest, Webhook: c.addWebhook,
	})
	return c
}

// Add takes a batch from the server that resource describes.
func (c *Collector) Add(batch *telemetry.Batch, resource pcommon.Resource) {
	summary := &c.report.Summary
	for i := range batch.Entries() {
		if at := batch.Entries()[i].Time; !at.IsZero() {
			if summary.Start.IsZero() || at.Before(summary.Start.Time) {
				summary.Start.Time = at
			}
			if at.After(summary.End.Time) {
				summary.End.Time = at
			}
		}
	}
	c.analyzer.AddTraces(batch.Traces(resource, telemetry.StepSpans), time.Time{})
	c.analyzer.AddLogs(batch.Logs(resource, "", time.Time{}), time.Time{})
}

func (c *Collector) addFinding(f stall.Finding) {
	if f.Stall == nil {
		c.report.OtherLeases = append(c.report.OtherLeases, newLease(f.Server.Name, f.Lease))
		return
	}
	c.report.Stalls = append(c.report.Stalls, newStall(f.Server.Name, f.Stall))
	for _, r := range f.Stall.Requests {
		c.inStall[r] = true
	}
}

func (c *Collector) addRequest(server *stall.Server, r *stall.Request) {
	if r.Failure != "" {
		c.report.Summary.FailedRequests++
	}
	if !r.Estimated {
		c.report.Summary.SlowRequests++
		row(c.clients, r.Client()).add(r)
		row(c.resources, r.Resource()).add(r)
	}
	if c.report.total++; c.keepDetail {
		c.report.shown = append(c.report.shown, shownRequest{Request: r, server: server.Name, inStall: c.inStall[r]})
		if len(c.report.shown) >= 2*maxShown {
			c.report.trimShown()
		}
	}
	delete(c.inStall, r)
}

func (t *Tally) add(r *stall.Request) {
	t.Requests, t.Total, t.Slowest = t.Requests+1, t.Total+Seconds(r.Duration()), max(t.Slowest, Seconds(r.Duration()))
	if r.Failure != "" {
		t.Failed++
	}
}

func (c *Collector) addWebhook(event stall.WebhookEvent) {
	switch w := row(c.webhooks, event.Name); {
	case event.Failed:
		w.Failures++
		w.LastError = strings.Clone(rootCause(event.Text))
	case event.Rejected:
		w.Rejections++
	default:
		w.SlowCalls, w.Slowest = w.SlowCalls+1, max(w.Slowest, Seconds(event.Duration))
	}
}

// rootCause returns the innermost error of a wrapped one.
func rootCause(text string) string {
	const longest = 200
	if at := strings.LastIndex(text, ": "); at >= 0 {
		text = text[at+len(": "):]
	}
	return strings.ToValidUTF8(text[:min(len(text), longest)], "")
}

func row[T any](rows map[string]*T, name string) *T {
	if rows[name] == nil && len(rows) >= maxNames {
		name = otherName
	}
	if rows[name] == nil {
		rows[strings.Clone(name)] = new(T)
	}
	return rows[name]
}

// Finish returns the report. stats are those of all the input.
func (c *Collector) Finish(stats decode.Stats, warnings []string) *Report {
	c.analyzer.Flush()
	r := &c.report
	r.Summary.Records, r.Summary.Blocks, r.Summary.Servers = stats.Records, stats.Blocks, []string{}
	for _, server := range c.analyzer.Servers() {
		r.Summary.Servers = append(r.Summary.Servers, server.Name)
	}
	slices.SortStableFunc(r.Stalls, func(a, b Stall) int { return a.Start.Compare(b.Start.Time) })
	r.Clients, r.Resources = slowest(c.clients), slowest(c.resources)
	r.Webhooks = []Webhook{}
	for _, name := range slices.Sorted(maps.Keys(c.webhooks)) {
		c.webhooks[name].Name = name
		r.Webhooks = append(r.Webhooks, *c.webhooks[name])
	}
	slices.SortStableFunc(r.Webhooks, func(a, b Webhook) int {
		return cmp.Or(b.Failures+b.SlowCalls-a.Failures-a.SlowCalls, cmp.Compare(b.Slowest, a.Slowest))
	})
	r.trimShown()
	r.addNotes(stats, warnings)
	return r
}

func slowest(tallies map[string]*Tally) []Tally {
	rows := []Tally{}
	for name, tally := range tallies {
		tally.Name = name
		rows = append(rows, *tally)
	}
	slices.SortFunc(rows, func(a, b Tally) int { return cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(a.Name, b.Name)) })
	return rows[:min(len(rows), maxRows)]
}

func (r *Report) addNotes(stats decode.Stats, warnings []string) {
	note := func(when bool, text string) {
		if when {
			r.Notes = append(r.Notes, text)
		}
	}
	note(len(r.lost()) > 0, "The log names no holder, so a standby that was waiting for a lease looks the same as one that lost it.")
	estimated := slices.ContainsFunc(r.Stalls, func(s Stall) bool { return s.Estimated })
	note(stats.Records > stats.Unparsed && (stats.Blocks == 0 || estimated),
		"Without Trace blocks there is less to go on: only time-out lines show a stall, its times are estimates, "+
			"and a short one leaves no sign. Note that "+decode.VerbosityAdvice+".")
	note(stats.Incomplete > 0, fmt.Sprintf("Damaged: %s; what was certain in them is counted.", plaintext.Count(stats.Incomplete, "block")))
	r.Notes = append(r.Notes, warnings...)
	r.readable = stats.Records > stats.Unparsed || stats.Blocks > 0
}
