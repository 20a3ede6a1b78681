package report

import (
	"cmp"
	"fmt"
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
	// maxName bounds, in characters, such a name, and that of a lease or holder outside the JSON. Kubernetes allows 253.
	maxName = 512
)

// Options say what a Report holds.
type Options struct {
	Deadlines incident.Deadlines
	Memory    incident.Memory
	// Window narrows what is shown. The analysis still has all the input.
	Window window.Window
	// Detail keeps single requests, which HTML needs.
	Detail bool
	// Brief keeps only the worst incidents, which is enough for every format but JSON.
	Brief bool
	// Redact puts pseudonyms in place of names.
	Redact bool
	// ExpectOrder takes the input for one audit log in order of time, which is quicker. See MustStartOver.
	ExpectOrder bool
}

// Collector builds a Report from batches.
type Collector struct {
	saved    fromotlp.Saved
	analyzer *incident.Analyzer
	order    order
	// backlog is nil until several logs have begun to fill the analyzer.
	backlog *backlog
	options Options
	// redactor is nil unless names are replaced.
	redactor *redact.Redactor
	report   *Report
	logs     map[logKey]*Log
	covered  incident.Period
	// bounds holds a sentence for each bound that was reached.
	bounds map[string]bool
	gaps   gaps

	webhooks           map[string]*Webhook
	clients, resources map[string]*Tally
	inStall            map[requestKey]bool
	unavailable        map[string]*unavailable
}

// requestKey is the same for a request and its copy.
type requestKey struct {
	writer *incident.Writer
	id     uint64
}

func keyOf(r *incident.Request) requestKey {
	return requestKey{r.Writer, r.ID}
}

// NewCollector returns an empty Collector.
func NewCollector(options Options) *Collector {
	c := &Collector{
		options: options, bounds: map[string]bool{}, unavailable: map[string]*unavailable{},
		report: &Report{found: findings{lost: map[uint64]bool{}}, marks: marks{tenures: map[string][]tenure{}}}, logs: map[logKey]*Log{},
		webhooks: map[string]*Webhook{}, clients: map[string]*Tally{}, resources: map[string]*Tally{}, inStall: map[requestKey]bool{},
	}
	c.saved.Keep.Detail = options.Detail
	if options.Redact {
		c.redactor = redact.New()
		options.Deadlines = c.redactor.Deadlines(options.Deadlines)
	}
	c.analyzer = incident.NewAnalyzer(incident.Options{
		Deadlines: options.Deadlines, Memory: options.Memory, Found: c.addIncident, Done: c.addRequest, Sign: c.addSign, Bound: c.addBound,
		Unjudged: c.addGap,
	})
	c.order = order{analyzer: c.analyzer, holds: options.ExpectOrder}
	return c
}

// Add takes a batch of the file's entries.
func (c *Collector) Add(batch *telemetry.Batch, file witness.File) {
	name := file.Name
	if c.redactor != nil {
		name = c.redactor.File(name)
	}
	all := file.Evidence(batch, &c.saved)
	c.order.check(all)
	for _, evidence := range all {
		if c.redactor != nil {
			c.redactor.Evidence(evidence)
		}
		c.covered.Cover(evidence.Logged)
		c.covered.Cover(evidence.Audited)
		c.addLog(name, evidence)
		if c.options.Detail {
			c.report.marks.addPulses(evidence.Pulses)
		}
		if c.backlog == nil && !file.Alone && !c.order.holds && c.analyzer.IsFilling() {
			c.backlog = new(backlog)
		}
		if c.backlog != nil {
			c.backlog.take(name, evidence)
		}
		c.analyzer.Add(evidence, time.Time{})
	}
	c.order.advance(all)
}

func (c *Collector) addBound(bound incident.Bound) {
	c.bounds[bound.Sentence()] = true
	c.order.giveUp() // with more held, the bound may not be reached
}

func (c *Collector) addIncident(found *incident.Incident) {
	if !c.options.Window.Touches(found.Period) {
		return
	}
	c.report.found.add(found)
	if !c.options.Brief {
		c.report.listing.add(found)
	}
	if !c.options.Detail {
		return
	}
	for _, s := range found.Stalls {
		for _, request := range s.Requests {
			c.inStall[keyOf(request)] = true
		}
	}
}

func (c *Collector) addRequest(r *incident.Request) {
	defer delete(c.inStall, keyOf(r))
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
		c.report.shown.add(r, c.inStall[keyOf(r)], c.analyzer.Readable)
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
		if !sign.End.Before(w.lastFailed) { // logs are read one after another
			w.LastError, w.lastFailed = sign.Error, sign.End
		}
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
	if c.backlog != nil {
		if err := c.backlog.replay(c.analyzer); err != nil {
			c.report.Unjudged = fmt.Errorf("not all of the input could be judged: %w", err)
			misread = append(misread, fmt.Sprintf("Not all of the input could be judged: %v.", err))
		}
		c.backlog = nil
	}
	c.analyzer.Flush()
	r := c.report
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
	for _, l := range c.logs {
		r.Logs = append(r.Logs, *l)
	}
	slices.SortFunc(r.Logs, byFile)
	r.Clients, r.Resources = slowest(c.clients), slowest(c.resources)
	r.Webhooks, r.Standing = worstWebhooks(c.webhooks), standingProblems(c.unavailable)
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
	r.conclude(stats, slices.Concat(misread, slices.Sorted(maps.Keys(c.bounds)), c.analyzer.Unwatched(), c.gaps.sentences(), c.beyondLogs()))
	r.BlindSpots = append(r.BlindSpots, c.analyzer.Unseen()...)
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
		for _, claims := range [][]incident.Claim{found.Evidence, found.Harm, found.Before} {
			c.redactor.Claims(claims)
		}
	}
	c.report.listing.rewriteQuotes(c.redactor.Text)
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
	for _, shown := range c.report.shown.kept {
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
	r.CouldHide = len(unseen) > 0 || stats.Incomplete > cutEnds
	switch {
	case r.found.count > 0:
		r.Outcome = incident.OutcomeIncident
	case r.CouldHide:
		r.Outcome = incident.OutcomeInconclusive
	default:
		r.Outcome = incident.OutcomeClear
	}
	r.BlindSpots = append([]string{}, unseen...)
	if stats.Incomplete > 0 {
		r.BlindSpots = append(r.BlindSpots, "Damaged: "+plaintext.Count(stats.Incomplete, "block")+". Only what is certain in them is counted.")
	}
}
