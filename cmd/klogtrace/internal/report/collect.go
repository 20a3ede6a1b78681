package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/origin"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/redact"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/status"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/window"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/coverage"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/witness"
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
	// Brief keeps only the worst incidents, which is enough for every format but JSON.
	Brief bool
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

	webhooks           map[string]*Webhook
	clients, resources map[string]*Tally
	unavailable        map[string]*unavailable
}

// NewCollector returns an empty Collector.
func NewCollector(options Options) *Collector {
	c := &Collector{
		options: options, bounds: map[string]bool{}, recurring: recurring{}, unavailable: map[string]*unavailable{},
		report: &Report{found: findings{lost: map[uint64]bool{}}, marks: marks{tenures: map[string][]tenure{}}}, logs: map[logKey]*Log{},
		webhooks: map[string]*Webhook{}, clients: map[string]*Tally{}, resources: map[string]*Tally{},
	}
	c.saved.Keep = witness.Keep{Detail: options.Detail, Errors: true}
	if options.Redact {
		c.redactor = redact.New()
		options.Deadlines = c.redactor.Deadlines(options.Deadlines)
	}
	c.analysis = incident.NewSaved(incident.Options{
		Deadlines: options.Deadlines, Found: c.addIncident, Planned: c.addPlanned, Standing: c.addStanding, Unjudged: c.addGap, Bound: c.addBound,
		Request: c.addRequest, Sign: c.addSign, Run: c.addRun,
	})
	return c
}

// Add takes a batch of the file's entries.
func (c *Collector) Add(batch *telemetry.Batch, file origin.File) {
	name := file.Name
	if c.redactor != nil {
		name = c.redactor.File(name)
	}
	for _, b := range file.Evidence(batch, &c.saved) {
		if c.redactor != nil {
			c.redactor.Evidence(b)
		}
		c.addLog(name, b)
		c.recurring.add(b)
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
	if !c.options.Window.Touches(found.Period) {
		return
	}
	if found.Cause.Name == evidence.Unknown {
		found.Evidence = slices.Concat(found.Evidence, c.recurring.beganWith(found.Period))
	}
	c.report.found.add(found)
	if !c.options.Brief {
		c.report.listing.add(found)
	}
}

func (c *Collector) addPlanned(work explain.Step) {
	if !c.options.Window.Touches(evidence.Instant(work.Time)) {
		return
	}
	if len(c.report.Planned) == maxPlanned {
		c.report.morePlanned++
		return
	}
	c.report.Planned = append(c.report.Planned, work)
}

func (c *Collector) addRun(run *evidence.Run) {
	if c.options.Detail {
		c.report.marks.addRun(run)
	}
}

func (c *Collector) addRequest(r *evidence.Request) {
	if !c.options.Window.Touches(r.Period) {
		return
	}
	if r.Failure != "" {
		c.report.Summary.FailedRequests++
	}
	if r.IsSlow() {
		c.report.Summary.SlowRequests++
		row(c.clients, r.Client()).add(r)
		row(c.resources, r.Resource()).add(r)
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
	switch sign.Kind {
	case evidence.WebhookFailed:
		w := row(c.webhooks, sign.Name)
		w.Failures, w.LastError = w.Failures+1, sign.Error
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

// Finish returns the report. stats are those of all the input, and misread says what of it was not read rightly.
func (c *Collector) Finish(stats decode.Stats, misread []string) *Report {
	r := c.report
	covered, err := c.analysis.Finish()
	if err != nil {
		r.Unjudged = fmt.Errorf("not all of the input could be judged: %w", err)
		misread = append(misread, fmt.Sprintf("Not all of the input could be judged: %v.", err))
	}
	r.Summary.Records, r.Summary.Blocks, r.Summary.Servers = stats.Records, stats.Blocks, []string{}
	for _, w := range covered.Writers {
		c.covered.Cover(w.Logged)
		c.covered.Cover(w.Audited)
		if w.IsServer() {
			r.Summary.Servers = append(r.Summary.Servers, w.Name)
		}
		if w.IsServer() || w.IsEtcd() {
			r.lanes = append(r.lanes, laneOf(w))
		}
	}
	r.watched = coverage.Watched(covered.Writers)
	r.Summary.Start.Time, r.Summary.End.Time = c.covered.Start, c.covered.End
	for _, l := range c.logs {
		r.Logs = append(r.Logs, *l)
	}
	slices.SortFunc(r.Logs, byFile)
	r.Clients, r.Resources = slowest(c.clients), slowest(c.resources)
	r.Webhooks = worstWebhooks(c.webhooks)
	c.finishStanding()
	slices.SortStableFunc(r.Planned, func(a, b explain.Step) int { return a.Time.Compare(b.Time) })
	r.listing.trim()
	r.shown.trim()
	r.window, r.redacted = c.options.Window, c.options.Redact
	if c.redactor != nil {
		misread = c.redactQuotes(misread)
	}
	if c.redactor != nil && c.redactor.RanOut() {
		c.bounds["There are too many names to give each a pseudonym. The later ones share one, and were judged as one."] = true
	}
	if r.found.count > maxListed {
		c.bounds[fmt.Sprintf("The JSON lists only the worst %d of %d incidents. --since and --until show the others.", maxListed, r.found.count)] = true
	}
	within, earlier := c.unseenRestarts(covered.Writers)
	r.conclude(stats, slices.Concat(misread, within, slices.Sorted(maps.Keys(c.bounds)), covered.Unwatched, c.gaps.sentences(), c.beyondLogs()))
	r.BlindSpots = append(append(r.BlindSpots, covered.Unseen...), earlier...)
	if r.morePlanned > 0 {
		r.BlindSpots = append(r.BlindSpots, fmt.Sprintf("The list of planned work leaves out %d later pieces. --since shows them.", r.morePlanned))
	}
	return r
}

// beyondLogs keeps a window that the logs do not reach from passing for a quiet one.
func (c *Collector) beyondLogs() []string {
	const slack = time.Minute
	w := c.options.Window
	early := !w.Since.IsZero() && c.covered.Start.Sub(w.Since) > slack
	if c.covered.Start.IsZero() || w.Touches(c.covered) && !early && w.Until.Sub(c.covered.End) <= slack {
		return nil
	}
	return []string{"The logs cover only " + c.covered.String() + ", which is not all the time asked for."}
}

// redactQuotes goes last, when every name in the input is known.
func (c *Collector) redactQuotes(misread []string) (redacted []string) {
	for _, found := range c.report.found.worst {
		c.redactor.Claims(found.Evidence)
		c.redactor.Claims(found.Harm)
		c.redactSteps(found.Chain)
	}
	c.redactSteps(c.report.Planned)
	c.report.listing.rewriteQuotes(c.redactor.Text)
	for _, problem := range c.report.Standing {
		for i, line := range problem.Lines {
			problem.Lines[i].Text = c.redactor.Text(line.Text)
		}
	}
	for _, sign := range c.report.marks.signs {
		sign.Line.Text = c.redactor.Text(sign.Line.Text)
	}
	for _, tenures := range c.report.marks.tenures {
		for i := range tenures {
			tenures[i].Line.Text = c.redactor.Text(tenures[i].Line.Text)
		}
	}
	for _, shown := range c.report.shown.kept {
		c.redactor.Detail(shown.Request)
	}
	for _, sentence := range misread {
		redacted = append(redacted, c.redactor.Text(sentence))
	}
	return redacted
}

func (c *Collector) redactSteps(steps []explain.Step) {
	for i := range steps {
		c.redactor.Claim(&steps[i].Claim)
	}
}

func worstWebhooks(byName map[string]*Webhook) []Webhook {
	rows := []Webhook{}
	for name, w := range byName {
		w.Name, w.Failures = name, max(w.Failures, w.audited)
		rows = append(rows, *w)
	}
	slices.SortFunc(rows, func(a, b Webhook) int {
		return cmp.Or(b.Failures+b.SlowCalls-a.Failures-a.SlowCalls, cmp.Compare(b.Slowest, a.Slowest), cmp.Compare(a.Name, b.Name))
	})
	return rows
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

// conclude sets the outcome. unseen lists what could hide a stall.
func (r *Report) conclude(stats decode.Stats, unseen []string) {
	const cutEnds = 2 // any excerpt can start and end inside a block
	if stats.Unparsed > stats.Records/2 {
		unseen = append(unseen, "Most lines are in no format that klogtrace knows. Is this kube-apiserver's log?")
	}
	r.CouldHide = len(unseen) > 0 || stats.Incomplete > cutEnds
	switch {
	case r.found.count > 0:
		r.Outcome = OutcomeIncident
	case r.CouldHide:
		r.Outcome = OutcomeInconclusive
	default:
		r.Outcome = OutcomeClear
	}
	r.BlindSpots = append([]string{}, unseen...)
	if stats.Incomplete > 0 {
		r.BlindSpots = append(r.BlindSpots, "Damaged: "+plaintext.Count(stats.Incomplete, "block")+". Only what is certain in them is counted.")
	}
}
