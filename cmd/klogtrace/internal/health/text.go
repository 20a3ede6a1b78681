package health

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Bounds that keep the text to one screen.
const textLeases, textRows, textSentences, textName, barWidth = 6, 3, 4, 44, 20

type screen struct {
	bytes.Buffer
}

// WriteText writes it for a terminal, with what needs a look first.
func (h *Health) WriteText(w io.Writer) error {
	var s screen
	s.sentences("", []string{h.Headline()})
	s.sentences("Worse: ", h.Worse)
	s.sentences("Warning: ", h.Warnings)
	s.sentences("Blind spot: ", h.BlindSpots)
	table(&s, "LEASE\tDEADLINE\tLONGEST GAP\tHEADROOM", h.Leases, textLeases, func(l Lease) string {
		return fmt.Sprintf("%s\t%.0f s\t%.1f s\t%s %.0f%%", name(l.FullName()), l.Deadline, l.LongestGap, bar(l.Headroom), 100*l.Headroom)
	})
	table(&s, "ETCD ON\tSYNCS OVER 1 S\t\tSLOW REQUESTS", h.Etcd, textRows+2, func(m Member) string {
		return fmt.Sprintf("%s\t%s\t%s\t%s\t%s", name(m.Name), upTo(m.SlowSyncs, m.SlowestSync), sparks(m.SyncPlot), upTo(m.SlowApplies, m.SlowestApply), sparks(m.ApplyPlot))
	})
	ofClient := func(c Client) string {
		return fmt.Sprintf("%s\t%.2f\t%.1f s\t%d\t%s", name(c.Name), c.Rate, c.Total, c.Failed, sparks(c.Plot))
	}
	table(&s, "CLIENT, BY RATE\tA SECOND\tTIME\tFAILED", h.Clients, textRows, ofClient)
	byTime := slices.SortedStableFunc(slices.Values(h.Clients), func(a, b Client) int { return cmp.Compare(b.Total, a.Total) })
	table(&s, "CLIENT, BY TIME\tA SECOND\tTIME\tFAILED", byTime, textRows, ofClient)
	table(&s, "WEBHOOK\tSLOW CALLS\tFAILED", h.Webhooks, textRows, func(w Webhook) string {
		return fmt.Sprintf("%s\t%s\t%d", name(w.Name), upTo(w.SlowCalls, w.Slowest), w.Failures)
	})
	fmt.Fprintf(&s, "\nThe plots run from %s to %s UTC. --format json has every row.\n", h.Start.Format("2006-01-02 15:04"), h.End.Format("2006-01-02 15:04"))
	_, err := s.WriteTo(w)
	return err
}

// Headline is the answer in a line.
func (h *Health) Headline() string {
	switch {
	case h.Worse == nil:
		return h.tightest()
	case len(h.Worse) == 0:
		return "Nothing that was compared has got worse. " + h.tightest()
	default:
		return plaintext.Count(len(h.Worse), "thing") + " got worse. " + h.tightest()
	}
}

func (h *Health) tightest() string {
	if len(h.Leases) == 0 {
		return "These logs do not show how tight the leases are."
	}
	l := h.Leases[0]
	return fmt.Sprintf("The tightest lease is %s, with %.0f%% of its deadline to spare.", l.FullName(), 100*l.Headroom)
}

func (s *screen) sentences(lead string, all []string) {
	const width = 110
	for _, sentence := range all[:min(len(all), textSentences)] {
		s.WriteString(plaintext.Fold("", lead+sentence, width))
	}
	if more := len(all) - textSentences; more > 0 {
		fmt.Fprintf(s, "  and %d more\n", more)
	}
}

func table[T any](s *screen, heading string, rows []T, most int, cells func(T) string) {
	if len(rows) == 0 {
		return
	}
	w := tabwriter.NewWriter(s, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\n"+heading+"\t")
	for _, row := range rows[:min(len(rows), most)] {
		fmt.Fprintln(w, cells(row))
	}
	_ = w.Flush() // a buffer cannot fail
}

func name(text string) string {
	return plaintext.Shorten(plaintext.Line(text), textName)
}

func upTo(count int, slowest float64) string {
	if count == 0 {
		return "0"
	}
	return fmt.Sprintf("%d, up to %.1f s", count, slowest)
}

func bar(share float64) string {
	full := int(math.Round(share * barWidth))
	return strings.Repeat("█", full) + strings.Repeat("·", barWidth-full)
}

// sparks is empty for a plot with nothing in it.
func sparks(plot []int) string {
	levels, highest := []rune("·▁▂▃▄▅▆▇█"), slices.Max(plot)
	if highest == 0 {
		return ""
	}
	var line strings.Builder
	for _, n := range plot {
		line.WriteRune(levels[(n*(len(levels)-1)+highest-1)/highest])
	}
	return line.String()
}
