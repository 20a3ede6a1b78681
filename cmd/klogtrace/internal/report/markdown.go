package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Bounds that keep a post-mortem short enough to paste. JSON has the rest.
const (
	markdownIncidents = 5
	markdownRows      = 50
	markdownQuotes    = 2
	markdownQuote     = 400
)

// markup matches what Markdown, or a site that shows it, could take for more than text: its marks, a mention, and the start of a link.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|#~&!$@]|://|\\bwww\\.")

// document gathers Markdown. All log text passes through escape or quote.
type document struct {
	bytes.Buffer
	brief bool
}

func escape(text string) string {
	return markup.ReplaceAllStringFunc(plaintext.Line(text), func(mark string) string {
		return mark[:len(mark)-1] + `\` + mark[len(mark)-1:]
	})
}

// WriteMarkdown writes a post-mortem.
func (r *Report) WriteMarkdown(w io.Writer) error {
	d := document{brief: r.brief}
	d.WriteString("# Control plane post-mortem\n\n## Summary\n\n")
	d.list(r.headline())
	d.WriteString(escape(r.scope()) + "\n\n")
	if len(r.BlindSpots) > 0 {
		d.WriteString("What these logs cannot show:\n\n")
		d.list(r.BlindSpots)
	}
	if r.Lease != nil && r.Lease.Advice != "" {
		d.WriteString("What to do: " + escape(r.Lease.Advice) + "\n\n")
	}
	for _, again := range r.Recurrences[:min(len(r.Recurrences), markdownRows)] {
		d.WriteString("Again and again: " + escape(again.Says) + "\n\n")
	}
	for _, problem := range r.Standing[:min(len(r.Standing), markdownRows)] {
		d.WriteString("Standing problem: " + escape(problem.Says) + "\n\n")
	}
	for _, work := range r.Planned[:min(len(r.Planned), markdownRows)] {
		d.WriteString("Planned work at " + work.Time.UTC().Format(timeLayout) + ": " + escape(work.Says) + "\n\n")
	}
	if r.found.count > 0 {
		d.timeline(r.found.worst, r.found.count)
	}
	for _, i := range r.found.worst[:min(r.found.count, markdownIncidents)] {
		d.incident(i)
	}
	d.more(r.found.count-markdownIncidents, "incident")
	_, err := w.Write(append(bytes.TrimRight(d.Bytes(), "\n"), '\n'))
	return err
}

// timeline has the chain of the very worst incident, and the start of each other.
func (d *document) timeline(found []*finding, total int) {
	events := slices.Clone(found[0].Chain)
	for _, i := range found[1:min(len(found), markdownRows)] {
		says := fmt.Sprintf("Another incident (%s): %s. Cause: %s.", i.Severity, i.Symptom, i.Label())
		events = append(events, explain.Step{Time: i.Start, Claim: evidence.Claim{Says: says}})
	}
	slices.SortStableFunc(events, func(a, b explain.Step) int { return a.Time.Compare(b.Time) })

	d.WriteString("## Timeline\n\n| Time (UTC) | What happened |\n|---|---|\n")
	for _, e := range events {
		d.row(e.Time.UTC().Format(timeLayout), e.Says)
	}
	d.WriteByte('\n')
	d.more(total-markdownRows, "incident")
}

func (d *document) incident(i *finding) {
	fmt.Fprintf(d, "## %s UTC: %s\n\n", i.Start.UTC().Format(timeLayout), escape(i.Label()))
	fmt.Fprintf(d, "Severity %s: %s, on %s.\n\n", i.Severity, i.Symptom, escape(cmp.Or(strings.Join(i.ServerLabels(), ", "), "no server whose log was given")))
	if len(i.Leases) > 0 {
		d.WriteString("### Leases\n\n| Verdict | Lease | Holder | Gap | Deadline |\n|---|---|---|---|---|\n")
		for _, l := range i.Leases[:min(len(i.Leases), markdownRows)] {
			d.row(strings.ReplaceAll(l.Verdict(), "_", " "), l.Lease.FullName(), l.Holder, explain.LengthOf(l), l.Deadline.Length.String())
		}
		d.WriteByte('\n')
		d.more(i.leases-markdownRows, "lease")
	}
	d.WriteString("### Evidence\n\n")
	for _, c := range i.Claims() {
		d.WriteString(escape(c.Says) + "\n\n")
		if !d.brief {
			d.quote(c.Lines[:min(len(c.Lines), markdownQuotes)])
		}
	}
	d.WriteString("### What to do\n\n")
	d.list(i.Advice)
}

// quote makes an indented code block, which no text inside it can end.
func (d *document) quote(lines []evidence.Line) {
	for _, l := range lines {
		fmt.Fprintf(d, "    %s\n", plaintext.Line(fmt.Sprintf("%s:%d: %s", l.File, l.Number, plaintext.Shorten(l.Text, markdownQuote))))
	}
	if len(lines) > 0 {
		d.WriteByte('\n')
	}
}

func (d *document) list(items []string) {
	for _, item := range items {
		d.WriteString("- " + escape(item) + "\n")
	}
	d.WriteByte('\n')
}

func (d *document) row(cells ...string) {
	for _, cell := range cells {
		d.WriteString("| " + escape(cell) + " ")
	}
	d.WriteString("|\n")
}

func (d *document) more(left int, noun string) {
	if left > 0 {
		fmt.Fprintf(d, "Left out: %s. `--format json` has them all.\n\n", plaintext.Count(left, noun))
	}
}
