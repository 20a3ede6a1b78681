package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/health"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/incident/coverage"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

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
	misread, lacking := slices.Concat(c.ungathered.Missing, misread), c.ungathered.Lacking
	if c.redactor != nil {
		c.redactQuotes()
		misread, lacking = c.redactEach(misread), c.redactEach(lacking)
	}
	if c.redactor != nil && c.redactor.RanOut() {
		c.bounds["There are too many names to give each a pseudonym. The later ones share one, and were judged as one."] = true
	}
	if r.found.count > maxListed {
		c.bounds[fmt.Sprintf("The JSON lists only the worst %d of %d incidents. --since and --until show the others.", maxListed, r.found.count)] = true
	}
	r.Recurrences = c.recurrences.list()
	if c.history != nil {
		var unseen []string
		r.Lease, unseen = c.history.finish()
		misread = slices.Concat(unseen, misread)
	}
	within, earlier := c.unseenRestarts(covered.Writers)
	r.conclude(stats, slices.Concat(misread, within, slices.Sorted(maps.Keys(c.bounds)), covered.Unwatched, c.gaps.sentences(), c.beyondLogs()))
	r.BlindSpots = append(r.BlindSpots, slices.Concat(lacking, covered.Unseen, earlier)...)
	if r.morePlanned > 0 {
		r.BlindSpots = append(r.BlindSpots, fmt.Sprintf("The list of planned work leaves out %d later pieces. --since shows them.", r.morePlanned))
	}
	if c.health != nil {
		c.finishHealth()
	}
	return r
}

// finishHealth adds what the report found, since no figure may pass for healthy beside an incident or a blind spot.
func (c *Collector) finishHealth() {
	r, shown := c.report, c.covered
	shown.Start, shown.End = evidence.Later(shown.Start, r.window.Since), evidence.Earlier(shown.End, cmp.Or(r.window.Until, shown.End))
	var webhooks []health.Webhook
	for _, w := range r.Webhooks {
		webhooks = append(webhooks, health.Webhook{Name: w.Name, SlowCalls: w.SlowCalls, Slowest: time.Duration(w.Slowest).Truncate(time.Millisecond).Seconds(), Failures: w.Failures})
	}
	r.Health = c.health.Finish(shown, webhooks)
	r.Health.BlindSpots = append(r.Health.BlindSpots, r.BlindSpots...)
	if r.found.count > 0 {
		said := fmt.Sprintf("These logs have %s, the worst %s: %s. klogtrace report tells of them.", plaintext.Count(r.found.count, "incident"), r.Gravest(), r.found.worst[0].Label())
		r.Health.Warnings = slices.Insert(r.Health.Warnings, 0, said)
	}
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
func (c *Collector) redactQuotes() {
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
}

func (c *Collector) redactEach(sentences []string) (redacted []string) {
	for _, sentence := range sentences {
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
		w.Name, w.Failures, w.SlowCalls = name, max(w.Failures, w.audited), max(w.SlowCalls, w.heldUp, w.hung)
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
