package report

import (
	"errors"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/health"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/origin"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/redact"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/status"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/window"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/witness"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/plaintext"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

const (
	// maxNames bounds the clients, resources and webhooks that are told apart. The rest share a row.
	maxNames  = 10_000
	otherName = "(others)"
	maxRows   = 20
	// maxPlanned bounds the pieces of planned work that are listed.
	maxPlanned = 1000
	// maxName bounds, in characters, such a name, and that of a lease or holder outside the JSON. Kubernetes allows 253.
	maxName = 512
)

// Options say what a Report holds.
type Options struct {
	Deadlines lease.Deadlines
	// Window narrows what is shown. The analysis still has all the input.
	Window window.Window
	// Detail keeps single requests, which HTML needs.
	Detail bool
	// OnlyWorst keeps as many incidents as every format but JSON shows.
	OnlyWorst bool
	// Brief leaves out the quoted lines, and each server's view.
	Brief bool
	// Lease, as [NAMESPACE/]NAME, narrows the incidents to those that touched it.
	Lease string
	// Health counts the ordinary requests too.
	Health bool
	// Redact puts pseudonyms in place of names.
	Redact bool
}

// Collector builds a Report from batches.
type Collector struct {
	saved    witness.Saved
	analysis *incident.Saved
	options  Options
	// redactor is nil unless names are replaced.
	redactor *redact.Redactor
	report   *Report
	logs     map[logKey]*Log
	covered  evidence.Period
	// bounds holds a sentence for each bound that was reached.
	bounds    map[string]bool
	gaps      gaps
	recurring recurring
	restarts  []status.Restart
	// ungathered is what "klogtrace collect" could not get.
	ungathered status.Gaps

	recurrences recurrences
	// These are nil unless the options ask for them.
	history *history
	health  *health.Gatherer

	webhooks           map[string]*Webhook
	clients, resources map[string]*Tally
	unavailable        map[string]*unavailable
}

// NewCollector returns an empty Collector.
func NewCollector(options Options) *Collector {
	c := &Collector{
		options: options, bounds: map[string]bool{}, recurring: recurring{}, recurrences: recurrences{}, unavailable: map[string]*unavailable{},
		report: &Report{found: findings{lost: map[uint64]bool{}}, marks: marks{tenures: map[string][]tenure{}, losses: map[string][]evidence.Period{}}}, logs: map[logKey]*Log{},
		webhooks: map[string]*Webhook{}, clients: map[string]*Tally{}, resources: map[string]*Tally{},
	}
	c.saved.Keep = witness.Keep{Detail: options.Detail, Errors: true, Ordinary: options.Health}
	c.report.brief, c.report.listing.brief = options.Brief, options.Brief
	if options.Redact {
		c.redactor = redact.New()
		options.Deadlines = c.redactor.Deadlines(options.Deadlines)
		options.Lease = c.redactor.Lease(options.Lease)
	}
	if options.Lease != "" {
		c.history = &history{name: options.Lease, seen: map[apipath.Target]bool{}}
	}
	if options.Health {
		c.health = health.NewGatherer(options.Window.Touches)
	}
	c.analysis = incident.NewSaved(incident.Options{
		Deadlines: options.Deadlines, Found: c.addIncident, Planned: c.addPlanned, Standing: c.addStanding, Unjudged: c.addGap, Bound: c.addBound,
		Handover: c.addHandover, Request: c.addRequest, Sign: c.addSign, Run: c.addRun,
	})
	return c
}

// Add takes a batch of the file's entries.
func (c *Collector) Add(batch *telemetry.Batch, file origin.File) {
	for _, b := range file.Evidence(batch, &c.saved) {
		name := file.Name
		if c.redactor != nil {
			c.redactor.Evidence(b)
			name = c.redactor.Log(name, b)
		}
		c.addLog(name, b)
		c.recurring.add(b)
		if c.health != nil {
			c.health.AddBatch(b)
		}
		c.analysis.Add(b)
	}
}

// Close releases a Collector that will not be finished.
func (c *Collector) Close() error {
	return errors.Join(c.analysis.Close(), c.report.Close())
}

func (c *Collector) addBound(bound incident.Bound) {
	c.bounds[bound.Sentence()] = true
}

func (c *Collector) addIncident(found *explain.Incident) {
	if c.health != nil {
		for _, g := range found.Leases {
			c.health.AddGap(g)
		}
	}
	if c.options.Detail {
		c.report.marks.addLosses(found)
	}
	if !c.options.Window.Touches(found.Period) || c.history != nil && !c.history.add(found) {
		return
	}
	c.recurrences.add(found)
	if found.Cause.Name == evidence.Unknown {
		found.Evidence = slices.Concat(found.Evidence, c.recurring.beganWith(found.Period))
	}
	c.report.found.add(found)
	if !c.options.OnlyWorst {
		c.report.listing.add(found)
	}
}

func (c *Collector) addHandover(g *lease.Gap) {
	if c.health != nil {
		c.health.AddGap(g)
	}
	if c.history != nil && g.Lease.IsNamed(c.history.name) {
		c.keepPlanned(explain.Handover(g))
	}
}

func (c *Collector) addPlanned(work explain.Step) {
	if c.history == nil {
		c.keepPlanned(work)
	}
}

func (c *Collector) keepPlanned(work explain.Step) {
	if !c.options.Window.Touches(evidence.Instant(work.Time)) {
		return
	}
	if len(c.report.Planned) == maxPlanned {
		c.report.morePlanned++
		return
	}
	c.report.Planned = append(c.report.Planned, work)
}

func (c *Collector) addRun(run *evidence.Run, deadline time.Duration) {
	if c.health != nil {
		c.health.AddRun(run, deadline)
	}
	if c.history != nil {
		c.history.see(run.Lease)
	}
	if c.options.Detail {
		c.report.marks.addRun(run)
	}
}

func (c *Collector) addRequest(r *evidence.Request) {
	if !c.options.Window.Touches(r.Period) {
		return
	}
	if r.Failure != "" && !r.IsInternal() {
		c.report.Summary.FailedRequests++
	}
	if r.IsSlow() {
		c.report.Summary.SlowRequests++
	}
	row(c.clients, r.Client()).add(r)
	row(c.resources, r.Resource()).add(r)
	if r.Webhook != "" && r.IsSlow() && r.Obstacle() == evidence.Webhook {
		w := row(c.webhooks, r.Webhook)
		w.heldUp, w.Slowest = w.heldUp+1, max(w.Slowest, Seconds(max(r.LongestCall, r.AuditedInWebhooks)))
	}
	if name, isLease := r.Lease(); isLease && c.history != nil {
		c.history.see(name)
	}
	if c.health != nil {
		c.health.AddRequest(r)
	}
	if c.options.Detail {
		c.report.shown.add(r)
	}
}

func (t *Tally) add(r *evidence.Request) {
	t.Requests++
	t.Total += Seconds(r.Duration())
	t.Slowest = max(t.Slowest, Seconds(r.Duration()))
	if r.Failure != "" {
		t.Failed++
	}
}

func (c *Collector) addSign(sign *evidence.Sign) {
	if !c.options.Window.Touches(sign.Period) {
		return
	}
	if c.options.Detail {
		c.report.marks.addSign(sign)
	}
	if c.health != nil {
		c.health.AddSign(sign)
	}
	if c.history != nil {
		c.history.see(sign.Lease)
	}
	switch sign.Kind {
	case evidence.WebhookFailed:
		w := row(c.webhooks, sign.Name)
		w.Failures, w.LastError = w.Failures+1, sign.Error
		if sign.Hung {
			w.hung++
		}
	case evidence.WebhookAudited:
		row(c.webhooks, sign.Name).audited++
	case evidence.APIUnavailable:
		row(c.unavailable, sign.Name).add(sign)
	case evidence.WebhookRejected:
		row(c.webhooks, sign.Name).Rejections++
	case evidence.WebhookSlow:
		w := row(c.webhooks, sign.Name)
		w.SlowCalls++
		w.Slowest = max(w.Slowest, Seconds(sign.Duration()))
	}
}

func row[T any](rows map[string]*T, name string) *T {
	name = plaintext.Shorten(name, maxName)
	if rows[name] == nil && len(rows) >= maxNames {
		name = otherName
	}
	if rows[name] == nil {
		rows[name] = new(T)
	}
	return rows[name]
}
