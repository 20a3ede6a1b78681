package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident"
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
}

func escape(text string) string {
	return markup.ReplaceAllStringFunc(plaintext.Line(text), func(mark string) string {
		return mark[:len(mark)-1] + `\` + mark[len(mark)-1:]
	})
}

// WriteMarkdown writes a post-mortem.
func (r *Report) WriteMarkdown(w io.Writer) error {
	var d document
	d.WriteString("# Control plane post-mortem\n\n## Summary\n\n")
	d.list(r.headline())
	d.WriteString(escape(r.scope()) + "\n\n")
	if len(r.BlindSpots) > 0 {
		d.WriteString("What these logs cannot show:\n\n")
		d.list(r.BlindSpots)
	}
	for _, problem := range r.Standing[:min(len(r.Standing), markdownRows)] {
		d.WriteString("Standing problem: " + escape(problem.Says) + "\n\n")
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

// timeline has the worst incidents, and what came just before the very worst.
func (d *document) timeline(found []*finding, total int) {
	type event struct {
		at   time.Time
		says string
	}
	var events []event
	for _, i := range found[:min(len(found), markdownRows)] {
		events = append(events, event{i.Start, fmt.Sprintf("Incident (%s): %s. Cause: %s.", i.Severity, i.symptom, i.Label())})
	}
	for _, c := range found[0].Before {
		if len(c.Lines) == 1 && !strings.HasPrefix(c.Says, "Another incident") {
			events = append(events, event{c.Lines[0].Time, c.Says})
		}
	}
	events = append(events, event{found[0].End, "The worst incident ended."})
	slices.SortStableFunc(events, func(a, b event) int { return a.at.Compare(b.at) })

	d.WriteString("## Timeline\n\n| Time (UTC) | What happened |\n|---|---|\n")
	for _, e := range events {
		d.row(e.at.UTC().Format(timeLayout), e.says)
	}
	d.WriteByte('\n')
	d.more(total-markdownRows, "incident")
}

func (d *document) incident(i *finding) {
	fmt.Fprintf(d, "## %s UTC: %s\n\n", i.Start.UTC().Format(timeLayout), escape(i.Label()))
	fmt.Fprintf(d, "Severity %s: %s, on %s.\n\n", i.Severity, i.symptom, escape(cmp.Or(strings.Join(i.ServerLabels(), ", "), "no server whose log was given")))
	if len(i.Leases) > 0 {
		d.WriteString("### Leases\n\n| Verdict | Lease | Holder | Gap | Deadline |\n|---|---|---|---|---|\n")
		for _, l := range i.Leases[:min(len(i.Leases), markdownRows)] {
			d.row(strings.ReplaceAll(l.Verdict, "_", " "), l.FullName(), l.Holder, Seconds(l.Duration()).String(), l.Deadline.Length.String())
		}
		d.WriteByte('\n')
		d.more(i.leases-markdownRows, "lease")
	}
	d.WriteString("### Evidence\n\n")
	for _, c := range i.Claims() {
		d.WriteString(escape(c.Says) + "\n\n")
		d.quote(c.Lines[:min(len(c.Lines), markdownQuotes)])
	}
	d.WriteString("### What to do\n\n")
	d.list(i.Advice)
}

// quote makes an indented code block, which no text inside it can end.
func (d *document) quote(lines []incident.Line) {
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
