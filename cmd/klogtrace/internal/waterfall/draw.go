package waterfall

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/witness"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const (
	barWidth   = 40
	longestRow = 56
	timeLayout = "2006-01-02 15:04:05.000"
)

// Write draws each trace, and then quotes its records.
func (f *Finder) Write(w io.Writer) error {
	var out bytes.Buffer
	for _, t := range f.traces {
		if len(t.records) == 0 {
			continue
		}
		fmt.Fprintf(&out, "Trace %s\n", t.id)
		if len(t.spans) == 0 {
			out.WriteString("It has no span, since no log shows that it was slow or failed.\n")
		} else {
			t.describe(&out)
			t.draw(&out)
			t.latencies(&out)
		}
		t.quote(&out)
	}
	if f.leftOut > 0 {
		fmt.Fprintf(&out, "Left out: %s with this id, past the first %d.\n", plaintext.Count(f.leftOut, "record"), maxRecords)
	}
	_, err := out.WriteTo(w)
	return err
}

// attribute returns the first value that any span has for key.
func (t *trace) attribute(key string) string {
	for _, span := range t.spans {
		if value, ok := span.Attributes().Get(key); ok {
			return plaintext.Line(value.AsString())
		}
	}
	return ""
}

func (t *trace) whole() (whole evidence.Period) {
	for _, span := range t.spans {
		whole.Cover(periodOf(span))
	}
	return whole
}

func periodOf(span ptrace.Span) evidence.Period {
	return evidence.Period{Start: span.StartTimestamp().AsTime(), End: span.EndTimestamp().AsTime()}
}

func (t *trace) describe(out io.Writer) {
	for _, fact := range [][2]string{
		{"Start", t.whole().Start.UTC().Format(timeLayout) + " UTC"},
		{"Request", t.attribute(attr.HTTPRequestMethod) + " " + t.attribute(attr.URLPath)},
		{"Status", t.attribute(attr.HTTPResponseStatusCode)},
		{"User", t.attribute(attr.UserName)},
		{"Client", t.attribute(attr.UserAgentOriginal)},
		{"Address", t.attribute(attr.ClientAddress)},
	} {
		if value := strings.TrimSpace(fact[1]); value != "" {
			fmt.Fprintf(out, "  %-8s %s\n", fact[0], value)
		}
	}
	fmt.Fprintln(out)
}

func (t *trace) draw(out io.Writer) {
	slices.SortStableFunc(t.spans, func(a, b ptrace.Span) int { return cmp.Compare(a.StartTimestamp(), b.StartTimestamp()) })
	known, children := map[pcommon.SpanID]bool{}, map[pcommon.SpanID][]ptrace.Span{}
	for _, span := range t.spans {
		known[span.SpanID()] = true
	}
	for _, span := range t.spans {
		parent := span.ParentSpanID()
		if !known[parent] {
			parent = pcommon.SpanID{}
		}
		children[parent] = append(children[parent], span)
	}

	table, whole := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), t.whole()
	var drawBelow func(parent pcommon.SpanID, indent string)
	drawBelow = func(parent pcommon.SpanID, indent string) {
		below := children[parent]
		delete(children, parent)
		for _, span := range below {
			p := periodOf(span)
			fmt.Fprintf(table, "%s\t%8.3f s\t%s%s\n", plaintext.Shorten(indent+nameOf(span), longestRow), p.Duration().Seconds(), bar(p, whole), failureOf(span))
			drawBelow(span.SpanID(), indent+"  ")
		}
	}
	drawBelow(pcommon.SpanID{}, "")
	_ = table.Flush() // out is a buffer
}

func nameOf(span ptrace.Span) string {
	if item, _ := span.Attributes().Get(attr.TraceItem); item.Str() == attr.ItemAudit {
		return plaintext.Line(span.Name()) + " (audit log)"
	}
	return plaintext.Line(span.Name())
}

func failureOf(span ptrace.Span) string {
	if span.Status().Code() != ptrace.StatusCodeError {
		return ""
	}
	return "  failed: " + plaintext.Shorten(plaintext.Line(span.Status().Message()), longestRow)
}

// bar is never empty, so that the shortest step still shows where it was.
func bar(p, whole evidence.Period) string {
	column := func(t time.Time) int {
		return int(barWidth * t.Sub(whole.Start).Seconds() / max(whole.Duration(), 1).Seconds())
	}
	from := min(column(p.Start), barWidth-1)
	to := max(column(p.End), from+1)
	return strings.Repeat("·", from) + strings.Repeat("█", to-from) + strings.Repeat("·", barWidth-to)
}

func (t *trace) latencies(out io.Writer) {
	var totals []string
	for _, span := range t.spans {
		for _, total := range witness.Totals(span.Attributes()) {
			totals = append(totals, fmt.Sprintf("%s %.3f s", plaintext.Line(total.Name), total.Length.Seconds()))
		}
	}
	if len(totals) > 0 {
		fmt.Fprintf(out, "\nThe audit log's totals, which have no order: %s.\n", strings.Join(totals, ", "))
	}
}

func (t *trace) quote(out io.Writer) {
	slices.SortStableFunc(t.records, func(a, b record) int { return a.at.Compare(b.at) })
	for _, r := range t.records {
		fmt.Fprintf(out, "\n%s:%d, at %s\n", plaintext.Line(r.file), r.line, r.at.UTC().Format(timeLayout))
		for line := range strings.SplitSeq(r.text, "\n") {
			fmt.Fprintln(out, "  "+plaintext.Line(line))
		}
	}
}
