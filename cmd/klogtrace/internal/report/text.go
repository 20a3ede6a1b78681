package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf8"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Bounds that keep the text to one screen. JSON and HTML have the rest.
const (
	textWidth  = 110
	textLeases = 12
	textRows   = 3
	textCell   = 56
)

// page gathers text. All log text passes through line or table, which make it safe for a terminal.
type page struct {
	bytes.Buffer
}

// WriteText writes the report for a terminal, with the answer first.
func (r *Report) WriteText(w io.Writer) error {
	var p page
	for _, line := range r.headline() {
		p.line("", line)
	}
	for _, spot := range r.BlindSpots {
		p.line("", "Blind spot: "+spot)
	}
	stalls := r.worstFirst()
	if len(stalls) > 0 {
		p.worstStall(&stalls[0], len(r.Summary.Servers) > 1)
		p.otherStalls(stalls[1:], len(r.Summary.Servers) > 1)
	}
	if len(r.OtherLeases) > 0 {
		p.WriteString("\nLikely lost outside any stall\n")
		p.leases(r.OtherLeases)
	}
	p.webhooks(r.Webhooks)
	if len(r.Clients) > 0 {
		p.WriteByte('\n')
		p.line("", "Slowest clients: "+tallies(r.Clients))
		p.line("", "Slowest resources: "+tallies(r.Resources))
	}
	p.WriteByte('\n')
	p.line("", r.scope())
	_, err := p.WriteTo(w)
	return err
}

func (p *page) worstStall(s *Stall, named bool) {
	title := fmt.Sprintf("Worst stall, %s to %s", s.Start.UTC().Format("15:04:05.0"), s.End.UTC().Format("15:04:05.0"))
	if named {
		title += ", on " + s.Server
	}
	p.WriteByte('\n')
	p.line("", title)
	p.line("  ", "Evidence: "+strings.Join(s.Evidence, "; ")+".")
	hit := fmt.Sprintf("Hit: %s, of which %d failed", plaintext.Count(s.Requests, "request"), s.Failed)
	if !s.Estimated {
		hit += ", from " + plaintext.Count(len(s.Clients), "client")
	}
	if len(s.Namespaces) > 0 {
		hit += ", in " + plaintext.Some(s.Namespaces, textRows)
	}
	p.line("  ", hit+".")
	p.leases(s.Leases)
}

func (p *page) leases(leases []Lease) {
	rows := [][]string{{"VERDICT", "LEASE", "NO ANSWER", "DEADLINE", "ASKED BY"}}
	for _, l := range leases[:min(len(leases), textLeases)] {
		rows = append(rows, []string{
			strings.ReplaceAll(l.Verdict, "_", " "), l.fullName(), l.Unanswered.String(),
			fmt.Sprintf("%.0f s", time.Duration(l.Deadline).Seconds()), plaintext.Shorten(plaintext.Some(l.Clients, 1), textCell/2),
		})
	}
	p.table(rows, len(leases))
	for _, l := range leases[:min(len(leases), textLeases)] {
		if l.Why != "" {
			p.line("  ", l.fullName()+" is only at risk: "+l.Why+".")
		}
	}
}

func (p *page) otherStalls(stalls []Stall, named bool) {
	if len(stalls) == 0 {
		return
	}
	p.WriteString("\nOther stalls\n")
	rows := [][]string{{"START", "LENGTH", "CAUSE", "REQUESTS", "LIKELY LOST", "SERVER"}}
	for _, s := range stalls[:min(len(stalls), textRows)] {
		var lost []string
		for _, lease := range s.lost() {
			lost = append(lost, lease.Name)
		}
		rows = append(rows, []string{
			s.Start.UTC().Format(timeLayout), s.Duration.String(), s.label, strconv.Itoa(s.Requests), cmp.Or(plaintext.Some(lost, 1), "none"), s.Server,
		})
	}
	for i := range rows {
		if !named {
			rows[i] = rows[i][:len(rows[i])-1]
		}
	}
	p.table(rows, len(stalls))
}

func (p *page) webhooks(webhooks []Webhook) {
	webhooks = slices.DeleteFunc(slices.Clone(webhooks), func(w Webhook) bool { return w.SlowCalls+w.Failures == 0 })
	if len(webhooks) == 0 {
		return
	}
	p.WriteString("\nSlow or failing webhooks\n")
	rows := [][]string{{"WEBHOOK", "SLOW", "SLOWEST", "FAILED", "LAST ERROR"}}
	for _, w := range webhooks[:min(len(webhooks), 2*textRows)] {
		slowest := "-"
		if w.SlowCalls > 0 {
			slowest = w.Slowest.String()
		}
		rows = append(rows, []string{w.Name, strconv.Itoa(w.SlowCalls), slowest, strconv.Itoa(w.Failures), plaintext.Shorten(w.LastError, textCell/2)})
	}
	p.table(rows, len(webhooks))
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
	if more := total - (len(rows) - 1); more > 0 {
		fmt.Fprintf(p, "  and %d more; --format json or html has them all\n", more)
	}
}

// line writes text, folded between words.
func (p *page) line(indent, text string) {
	width := 0
	for word := range strings.SplitSeq(plaintext.Line(text), " ") {
		word = plaintext.Shorten(word, textWidth-len(indent))
		n := utf8.RuneCountInString(word)
		if width > 0 && width+1+n > textWidth {
			p.WriteByte('\n')
			width = 0
		}
		if width == 0 {
			width, _ = p.WriteString(indent)
		} else {
			p.WriteByte(' ')
			width++
		}
		p.WriteString(word)
		width += n
	}
	p.WriteByte('\n')
}
