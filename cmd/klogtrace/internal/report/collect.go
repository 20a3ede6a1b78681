package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/redact"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/window"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/witness"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/fromotlp"
	"github.com/klogtrace/klogtrace/internal/plaintext"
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

// Options say what a Report holds.
type Options struct {
	Deadlines incident.Deadlines
	// Window narrows what is shown. The analysis still has all the input.
	Window window.Window
	// Detail keeps single requests, which HTML needs.
	Detail bool
	// Redact puts pseudonyms in place of names.
	Redact bool
}

// Collector builds a Report from batches.
type Collector struct {
	analyzer *incident.Analyzer
	options  Options
	// redactor is nil unless names are replaced.
	redactor *redact.Redactor
	report   Report
	covered  incident.Period
	// bounds holds a sentence for each bound that was reached.
	bounds map[string]bool

	webhooks           map[string]*Webhook
	clients, resources map[string]*Tally
	inStall            map[*incident.Request]bool
	unavailable        map[string]*unavailable
}

// NewCollector returns an empty Collector.
func NewCollector(options Options) *Collector {
	c := &Collector{
		options: options, bounds: map[string]bool{}, unavailable: map[string]*unavailable{},
		report:   Report{Logs: []Log{}, Incidents: []Incident{}, Stalls: []Stall{}, OtherLeases: []Lease{}, marks: marks{tenures: map[string][]tenure{}}},
		webhooks: map[string]*Webhook{}, clients: map[string]*Tally{}, resources: map[string]*Tally{}, inStall: map[*incident.Request]bool{},
	}
	if options.Redact {
		c.redactor = redact.New()
		options.Deadlines = c.redactor.Deadlines(options.Deadlines)
	}
	c.analyzer = incident.NewAnalyzer(incident.Options{
		Deadlines: options.Deadlines, Found: c.addIncident, Done: c.addRequest, Sign: c.addSign,
		Bound: func(bound incident.Bound) { c.bounds[bound.Sentence()] = true },
	})
	return c
}

// Add takes a batch of the file's entries.
func (c *Collector) Add(batch *telemetry.Batch, file witness.File) {
	name := file.Name
	if c.redactor != nil {
		name = c.redactor.File(name)
	}
	for _, evidence := range file.Evidence(batch, fromotlp.Keep{Detail: c.options.Detail}) {
		if c.redactor != nil {
			c.redactor.Evidence(evidence)
		}
		c.covered.Cover(evidence.Logged)
		c.covered.Cover(evidence.Audited)
		c.report.addLog(name, evidence)
		if c.options.Detail {
			c.report.marks.addPulses(evidence.Pulses)
		}
		c.analyzer.Add(evidence, time.Time{})
	}
}

func (c *Collector) addIncident(found *incident.Incident) {
	if !c.options.Window.Touches(found.Period) {
		return
	}
	r := &c.report
	r.found = append(r.found, found)
	for _, lease := range found.OtherLeases {
		r.OtherLeases = append(r.OtherLeases, newLease(lease.Server, lease))
	}
	for _, s := range found.Stalls {
		r.Stalls = append(r.Stalls, newStall(s, &found.Diagnosis))
		for _, request := range s.Requests {
			c.inStall[request] = true
		}
	}
}

func (c *Collector) addRequest(r *incident.Request) {
	defer delete(c.inStall, r)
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
	c.report.total++
	if c.options.Detail {
		c.report.shown = append(c.report.shown, shownRequest{Request: r, inStall: c.inStall[r]})
	}
	if len(c.report.shown) >= 2*maxShown {
		c.report.trimShown()
	}
}

func (t *Tally) add(r *incident.Request) {
	t.Requests++
	t.Total += Seconds(r.Duration())
	t.Slowest = max(t.Slowest, Seconds(r.Duration()))
	if r.Failure != "" {
		t.Failed++
	}
}

func (c *Collector) addSign(sign *incident.Sign) {
	if !c.options.Window.Touches(sign.Period) {
		return
	}
	if c.options.Detail {
		c.report.marks.addSign(sign)
	}
	switch sign.Kind {
	case incident.WebhookFailed:
		w := row(c.webhooks, sign.Name)
		w.Failures++
		w.LastError = sign.Error
	case incident.WebhookAudited:
		row(c.webhooks, sign.Name).audited++
	case incident.APIUnavailable:
		row(c.unavailable, sign.Name).add(sign)
	case incident.WebhookRejected:
		row(c.webhooks, sign.Name).Rejections++
	case incident.WebhookSlow:
		w := row(c.webhooks, sign.Name)
		w.SlowCalls++
		w.Slowest = max(w.Slowest, Seconds(sign.Duration()))
	}
}

func row[T any](rows map[string]*T, name string) *T {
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
	c.analyzer.Flush()
	r := &c.report
	r.Summary.Records, r.Summary.Blocks, r.Summary.Servers = stats.Records, stats.Blocks, []string{}
	r.Summary.Start.Time, r.Summary.End.Time = c.covered.Start, c.covered.End
	for _, w := range c.analyzer.Writers() {
		if w.IsServer() {
			r.Summary.Servers = append(r.Summary.Servers, w.Name)
		}
		if w.IsServer() || w.Program == decode.Etcd {
			r.lanes = append(r.lanes, laneOf(w))
		}
	}
	slices.SortFunc(r.Logs, byFile)
	slices.SortStableFunc(r.found, incident.WorstFirst)
	slices.SortStableFunc(r.Stalls, func(a, b Stall) int { return a.Start.Compare(b.Start.Time) })
	r.Clients, r.Resources = slowest(c.clients), slowest(c.resources)
	r.Webhooks, r.Standing = worstWebhooks(c.webhooks), standingProblems(c.unavailable)
	r.trimShown()
	r.window, r.redacted = c.options.Window, c.options.Redact
	if c.redactor != nil {
		misread = c.redactQuotes(misread)
	}
	for _, found := range r.found {
		r.Incidents = append(r.Incidents, newIncident(found))
	}
	slices.SortStableFunc(r.Incidents, func(a, b Incident) int { return a.Start.Compare(b.Start.Time) })
	r.conclude(stats, slices.Concat(misread, slices.Sorted(maps.Keys(c.bounds)), c.analyzer.Unwatched(), c.beyondLogs()))
	r.BlindSpots = append(r.BlindSpots, c.analyzer.Unseen()...)
	r.Notes = r.BlindSpots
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
	for _, found := range c.report.found {
		for _, claims := range [][]incident.Claim{found.Evidence, found.Harm, found.Before} {
			c.redactor.Claims(claims)
		}
	}
	for _, problem := range c.report.Standing {
		problem.Lines[0].Text = c.redactor.Text(problem.Lines[0].Text)
	}
	for _, sign := range c.report.marks.signs {
		sign.Line.Text = c.redactor.Text(sign.Line.Text)
	}
	for _, tenures := range c.report.marks.tenures {
		for i := range tenures {
			tenures[i].Line.Text = c.redactor.Text(tenures[i].Line.Text)
		}
	}
	for _, shown := range c.report.shown {
		c.redactor.Detail(shown.Request)
	}
	for _, sentence := range misread {
		redacted = append(redacted, c.redactor.Text(sentence))
	}
	return redacted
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
	switch {
	case len(r.found) > 0:
		r.Outcome = incident.OutcomeIncident
	case len(unseen) > 0 || stats.Incomplete > cutEnds:
		r.Outcome = incident.OutcomeInconclusive
	default:
		r.Outcome = incident.OutcomeClear
	}
	r.BlindSpots = append([]string{}, unseen...)
	if stats.Incomplete > 0 {
		r.BlindSpots = append(r.BlindSpots, "Damaged: "+plaintext.Count(stats.Incomplete, "block")+". Only what is certain in them is counted.")
	}
}
