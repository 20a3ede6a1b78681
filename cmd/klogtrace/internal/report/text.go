package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/podlog"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Bounds that keep the text to one screen. JSON and HTML have the rest.
const (
	textHeight = 48
	textWidth  = 110
	textLeases = 7
	textSteps  = 6
	textRows   = 3
	textCell   = 56
	textHolder = 38
)

// page gathers text. All log text passes through line or table, which make it safe for a terminal.
type page struct {
	bytes.Buffer
	brief bool
}

// WriteText writes the report for a terminal, with the answer first.
func (r *Report) WriteText(w io.Writer) error {
	if r.Lease != nil && len(r.Lease.Losses) > 0 {
		return r.writeLeaseText(w)
	}
	p, foot := page{brief: r.brief}, page{}
	p.head(r)

	foot.WriteByte('\n')
	for _, problem := range r.Standing[:min(len(r.Standing), textRows)] {
		foot.line("", "Standing problem: "+problem.inBrief())
	}
	r.planned(&foot)
	foot.webhooks(r.Webhooks)
	if len(r.Clients) > 0 {
		foot.line("", "Slowest clients: "+tallies(r.Clients))
	}
	foot.line("", r.scope())

	if r.found.count > 0 {
		p.worst(r.found.worst[0])
		r.others(&p, textHeight-foot.height())
	}
	_, err := io.Copy(w, io.MultiReader(&p, &foot))
	return err
}

func (p *page) head(r *Report) {
	for _, line := range r.headline() {
		p.line("", line)
	}
	p.some("", "Blind spot: ", r.BlindSpots)
}

func (r *Report) planned(p *page) {
	if len(r.Planned) > 0 {
		p.line("", "Planned work: "+r.Planned[0].Says+andMore(len(r.Planned)+r.morePlanned-1))
	}
}

func (p *page) height() int {
	return bytes.Count(p.Bytes(), []byte("\n"))
}

func (p *page) worst(i *finding) {
	title := fmt.Sprintf("From %s to %s", i.Start.UTC().Format("15:04:05.0"), i.End.UTC().Format("15:04:05.0"))
	if servers := i.ServerLabels(); len(servers) > 0 {
		title += ", on " + plaintext.Some(servers, textRows)
	}
	if i.Requests > 0 {
		title += fmt.Sprintf(": %s hit, of which %d failed", plaintext.Count(i.Requests, "request"), i.Failed)
	}
	p.WriteByte('\n')
	p.line("", title)
	p.chain(i.Chain)
	if i.Cause.Name == evidence.Unknown && !p.brief {
		p.quotes(i.Claims())
	}
	p.leases(i.Leases)
	p.WriteString("\nWhat to do\n")
	p.some("  ", "- ", i.Advice)
}

// chain gives each step with the place of its first line. Of a long one it leaves out the middle.
func (p *page) chain(steps []explain.Step) {
	for n, step := range steps {
		if left := len(steps) - textSteps; left > 1 && n >= textSteps/2 && n < textSteps/2+left {
			if n == textSteps/2 {
				p.more(left)
			}
			continue
		}
		says := step.Time.UTC().Format("15:04:05.0") + " " + step.Says
		if len(step.Lines) > 0 && step.Lines[0].Number > 0 && !p.brief {
			says += fmt.Sprintf(" [%s:%d]", lastTwo(step.Lines[0].File), step.Lines[0].Number)
		}
		p.line("  ", says)
	}
}

// quotes gives the errors that no rule knows, which are all that there is to go on.
func (p *page) quotes(claims []evidence.Claim) {
	const mostQuoted, longestQuote = 3, 2 * textWidth
	errors := pick.Where(claims, func(c evidence.Claim) bool { return c.Quotes })
	for _, c := range errors[:min(len(errors), mostQuoted)] {
		p.line("  ", c.Says+" "+plaintext.Shorten(c.Lines[0].Text, longestQuote))
	}
}

// lastTwo shortens a path to its file, and its pod or else its folder.
func lastTwo(path string) string {
	if pod := podlog.ParseSavedPath(path).Pod; pod != "" {
		return pod + "/" + filepath.Base(path)
	}
	return filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path))
}

// leases lists those that were more than delayed.
func (p *page) leases(leases []*lease.Gap) {
	leases = slices.DeleteFunc(slices.Clone(leases), func(l *lease.Gap) bool { return l.Verdict() == lease.Delayed })
	rows := [][]string{{"VERDICT", "LEASE", "GAP", "DEADLINE", "HOLDER"}}
	for _, l := range leases[:min(len(leases), textLeases)] {
		rows = append(rows, []string{
			strings.ReplaceAll(l.Verdict(), "_", " "), l.Lease.FullName(), explain.LengthOf(l),
			fmt.Sprintf("%.0f s", l.Deadline.Length.Seconds()), plaintext.Shorten(cmp.Or(l.Holder, "-"), textHolder),
		})
	}
	p.table(rows, len(leases))
	if at := slices.IndexFunc(leases, func(l *lease.Gap) bool { return l.Why() != "" }); at >= 0 {
		p.line("  ", leases[at].Lease.FullName()+" is only at risk: "+leases[at].Why()+".")
	}
}

// others says once what recurs, and gives a line to each of the worst of the rest that fit, in order of time.
func (r *Report) others(p *page, height int) {
	const heading = 4
	incidents, total := r.found.worst[1:], r.found.count-1
	if total > 0 {
		p.WriteString("\nOther incidents\n")
	}
	for _, again := range r.Recurrences[:min(len(r.Recurrences), textRows)] {
		p.line("  ", "Again and again: "+again.Says)
		incidents = pick.Where(incidents, func(i *finding) bool { return recurrenceKey(&i.Incident) != again.key })
		total -= again.Count
		if recurrenceKey(&r.found.worst[0].Incident) == again.key {
			total++
		}
	}
	shown := slices.Clone(incidents[:min(len(incidents), max(height-p.height()-heading+2, textRows))])
	slices.SortStableFunc(shown, func(a, b *finding) int { return a.Start.Compare(b.Start) })
	rows := [][]string{{"START", "LENGTH", "SEVERITY", "LOST", "CAUSE"}}
	for _, i := range shown {
		rows = append(rows, []string{i.Start.UTC().Format(timeLayout), Seconds(i.Duration()).String(), i.Severity, strconv.Itoa(i.gravity.Lost), i.Label()})
	}
	p.table(rows, total)
}

func (p *page) webhooks(webhooks []Webhook) {
	var items []string
	for _, w := range webhooks {
		if w.SlowCalls+w.Failures > 0 {
			items = append(items, fmt.Sprintf("%s (%d slow, %d failed)", plaintext.Shorten(w.Name, textCell), w.SlowCalls, w.Failures))
		}
	}
	if len(items) > 0 {
		p.line("", "Slow or failing webhooks: "+plaintext.Some(items, textRows)+".")
	}
}

// some writes the first few sentences, each behind lead.
func (p *page) some(indent, lead string, sentences []string) {
	const most = textRows + 1
	for _, sentence := range sentences[:min(len(sentences), most)] {
		p.line(indent, lead+sentence)
	}
	p.more(len(sentences) - most)
}

func (p *page) more(left int) {
	if left > 0 {
		fmt.Fprintf(p, "  and %d more; --format json has them all\n", left)
	}
}

func andMore(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" And %d more.", n)
}

func tallies(rows []Tally) string {
	var items []string
	for _, t := range rows[:min(len(rows), textRows)] {
		items = append(items, fmt.Sprintf("%s (%s in %d)", plaintext.Shorten(t.Name, textCell), t.Total, t.Requests))
	}
	return strings.Join(items, ", ") + "."
}

// table writes a header and its rows, of total that there are.
func (p *page) table(rows [][]string, total int) {
	if total == 0 {
		return
	}
	w := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = plaintext.Shorten(plaintext.Line(row[i]), textCell)
		}
		fmt.Fprintln(w, "  "+strings.Join(row, "\t"))
	}
	_ = w.Flush() // a buffer cannot fail
	p.more(total - (len(rows) - 1))
}

// line writes text, folded between words.
func (p *page) line(indent, text string) {
	p.WriteString(plaintext.Fold(indent, text, textWidth))
}
