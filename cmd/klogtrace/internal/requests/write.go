package requests

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/report"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Result has one of its two lists.
type Result struct {
	Requests []*Request
	Groups   []Group
	// OnlySlow says that some server has no log of its ordinary requests.
	OnlySlow bool
	Notes    []string
}

// Request is one row of the list.
type Request struct {
	TraceID  string         `json:"trace_id"`
	Start    report.Time    `json:"start"`
	Duration report.Seconds `json:"duration_seconds"`
	// Estimated says that only a time-out line shows it, so that its start and length are guesses.
	Estimated bool   `json:"estimated,omitempty"`
	Failed    bool   `json:"failed"`
	Status    int    `json:"status,omitempty"`
	Error     string `json:"error,omitempty"`
	Verb      string `json:"verb"`
	Resource  string `json:"resource"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Client    string `json:"client"`
	Address   string `json:"address"`
	Server    string `json:"server"`
}

func newRequest(r *evidence.Request) *Request {
	row := &Request{
		TraceID: pcommon.TraceID(r.TraceID).String(), Start: report.Time{Time: r.Start}, Duration: lengthOf(r), Estimated: r.Estimated(),
		Failed: r.Failure != "", Status: r.Status, Error: r.Failure, Verb: r.Verb(), Resource: r.Resource(),
		Namespace: r.Target.Namespace, Name: r.Target.Name, Client: r.Client(), Address: r.Address, Server: r.Writer.Label(),
	}
	if _, path, _ := strings.Cut(r.Name, " "); r.Target.Resource == "" && strings.HasPrefix(path, "/") {
		row.Resource = path
	}
	return row
}

// bytes is about how much memory the row takes.
func (q *Request) bytes() int {
	const fixed = 256
	return fixed + len(q.Error) + len(q.Resource) + len(q.Namespace) + len(q.Name) + len(q.Client) + len(q.Address)
}

func lengthOf(r *evidence.Request) report.Seconds {
	return report.Seconds(r.Duration().Truncate(time.Millisecond))
}

// WriteJSON writes the result for programs. Its keys are fixed.
func (r *Result) WriteJSON(w io.Writer) error {
	o := report.NewObject(w)
	if r.Groups != nil {
		report.PutEach(o, "groups", r.Groups)
	} else {
		report.PutEach(o, "requests", r.Requests)
	}
	o.Put("only_slow", r.OnlySlow)
	o.Put("notes", r.Notes)
	return o.Close()
}

// WriteText writes a table, and then the notes.
func (r *Result) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		const longest = 64
		for i := range cells {
			cells[i] = plaintext.Shorten(plaintext.Line(cmp.Or(cells[i], "-")), longest)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	switch {
	case len(r.Groups) > 0:
		row("NAME", "REQUESTS", "FAILED", "429", "P50", "P99", "MAX")
	case len(r.Requests) > 0:
		row("START (UTC)", "TOOK", "RESULT", "VERB", "RESOURCE", "OBJECT", "CLIENT", "TRACE ID")
	default:
		row("No request matches.")
	}
	for _, g := range r.Groups {
		row(g.Name, strconv.Itoa(g.Requests), strconv.Itoa(g.Failed), strconv.Itoa(g.Throttled), exactly(g.P50), exactly(g.P99), exactly(g.Max))
	}
	for _, q := range r.Requests {
		took := exactly(q.Duration)
		if q.Estimated {
			took = "~" + took
		}
		row(q.Start.UTC().Format("2006-01-02 15:04:05.000"), took, q.result(), q.Verb, q.Resource, strings.Trim(q.Namespace+"/"+q.Name, "/"), q.Client, q.TraceID)
	}
	for _, note := range r.Notes {
		fmt.Fprintln(table, "\n"+plaintext.Line(note))
	}
	return table.Flush()
}

func (q *Request) result() string {
	switch {
	case q.Status != 0:
		return strconv.Itoa(q.Status)
	case q.Failed:
		return "failed"
	default:
		return ""
	}
}

func exactly(length report.Seconds) string {
	return fmt.Sprintf("%.3f s", time.Duration(length).Seconds())
}
