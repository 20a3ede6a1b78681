package report

import (
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/incident"
)

// maxPageIncidents bounds the incidents on the page, and maxPageLeases their leases in all.
const maxPageIncidents, maxPageLeases = 500, 20_000

// pageData is what the page's script reads. Its times are milliseconds.
type pageData struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	// Incidents are the worst first, and Requests in order of time.
	Incidents []pageIncident `json:"incidents"`
	Requests  []pageRequest  `json:"requests"`
	Lanes     []pageLane     `json:"lanes"`
	Marks     []pageMark     `json:"marks"`
	Webhooks  []Webhook      `json:"webhooks"`
	Clients   []Tally        `json:"clients"`
	Resources []Tally        `json:"resources"`
}

type pageIncident struct {
	Start    int64       `json:"start"`
	End      int64       `json:"end"`
	Severity string      `json:"severity"`
	Symptom  string      `json:"symptom"`
	Cause    string      `json:"cause"`
	Culprits []Culprit   `json:"culprits"`
	Servers  []string    `json:"servers"`
	Requests int         `json:"requests"`
	Failed   int         `json:"failed"`
	Claims   []pageClaim `json:"claims"`
	Advice   []string    `json:"advice"`
	Leases   []pageLease `json:"leases"`
}

type pageClaim struct {
	Says  string      `json:"says"`
	Lines []*pageLine `json:"lines"`
}

type pageLine struct {
	File     string `json:"file"`
	Number   int    `json:"number"`
	Time     int64  `json:"time"`
	Severity string `json:"severity"`
	Text     string `json:"text"`
}

type pageLease struct {
	Name     string `json:"name"`
	Verdict  string `json:"verdict"`
	Holder   string `json:"holder"`
	Why      string `json:"why,omitempty"`
	Start    int64  `json:"start"`
	End      int64  `json:"end"`
	Deadline int64  `json:"deadline"`
}

type pageRequest struct {
	Server    string      `json:"server"`
	Name      string      `json:"name"`
	Start     int64       `json:"start"`
	End       int64       `json:"end"`
	Namespace string      `json:"namespace"`
	Object    string      `json:"object"`
	Lease     bool        `json:"lease,omitempty"`
	Client    string      `json:"client"`
	Address   string      `json:"address,omitempty"`
	Failure   string      `json:"failure,omitempty"`
	Estimated bool        `json:"estimated,omitempty"`
	TraceID   string      `json:"trace,omitempty"`
	Spans     []pageSpan  `json:"spans,omitempty"`
	Totals    []pageTotal `json:"totals,omitempty"`
	Lines     []*pageLine `json:"lines,omitempty"`
}

type pageSpan struct {
	Name    string `json:"name"`
	From    int64  `json:"from"`
	To      int64  `json:"to"`
	Depth   int    `json:"depth,omitempty"`
	Failure string `json:"failure,omitempty"`
}

type pageTotal struct {
	Name   string `json:"name"`
	Length int64  `json:"length"`
}

// pageData also returns a sentence for each thing that it left out.
func (r *Report) pageData() (data pageData, leftOut []string) {
	data = pageData{
		Start: max(r.Summary.Start.UnixMilli(), 0), End: max(r.Summary.End.UnixMilli(), 0), Incidents: []pageIncident{}, Requests: []pageRequest{},
		Lanes: append([]pageLane{}, r.lanes...), Marks: r.marks.list(), Webhooks: r.Webhooks, Clients: r.Clients, Resources: r.Resources,
	}
	room, leases := maxPageLeases, 0
	for _, i := range r.found[:min(len(r.found), maxPageIncidents)] {
		shown := newPageIncident(i, room)
		room, leases = room-len(shown.Leases), leases+len(i.Leases)
		data.Incidents = append(data.Incidents, shown)
	}
	for _, s := range slices.SortedStableFunc(slices.Values(r.shown), func(a, b shownRequest) int { return a.Start.Compare(b.Start) }) {
		data.Requests = append(data.Requests, newPageRequest(s.Request))
	}

	if left := r.total - len(r.shown); left > 0 {
		leftOut = append(leftOut, fmt.Sprintf("The timeline and the list leave out %d of %d requests. They keep failures first, "+
			"then requests in stalls, then those for leases, then the slowest. Verdicts and totals count them all.", left, r.total))
	}
	if len(r.found) > maxPageIncidents || leases > maxPageLeases {
		leftOut = append(leftOut, fmt.Sprintf("The page keeps the worst %d incidents and %d verdicts. --format json has them all.", maxPageIncidents, maxPageLeases))
	}
	if r.marks.cut {
		leftOut = append(leftOut, "The timeline leaves out the later of its many marks.")
	}
	return data, leftOut
}

func newPageIncident(i *incident.Incident, room int) pageIncident {
	out := pageIncident{
		Start: i.Start.UnixMilli(), End: i.End.UnixMilli(), Severity: i.Severity, Symptom: symptom(i), Cause: i.Label(), Culprits: culpritsOf(i),
		Servers: i.ServerLabels(), Requests: len(i.Requests), Failed: incident.Failures(i.Requests),
		Advice: append([]string{}, i.Advice...), Claims: []pageClaim{}, Leases: []pageLease{},
	}
	for _, c := range i.Claims() {
		out.Claims = append(out.Claims, pageClaim{c.Says, newPageLines(c.Lines)})
	}
	for _, l := range i.Leases[:min(len(i.Leases), room)] {
		out.Leases = append(out.Leases, pageLease{l.FullName(), l.Verdict, l.Holder, l.Why, l.Start.UnixMilli(), l.End.UnixMilli(), l.Deadline.Length.Milliseconds()})
	}
	return out
}

func newPageLine(l incident.Line) *pageLine {
	return &pageLine{l.File, l.Number, l.Time.UnixMilli(), l.Severity, l.Text}
}

func newPageLines(lines []incident.Line) []*pageLine {
	out := []*pageLine{}
	for _, l := range lines {
		out = append(out, newPageLine(l))
	}
	return out
}

func newPageRequest(r *incident.Request) pageRequest {
	out := pageRequest{
		Server: r.Writer.Label(), Name: r.Name, Start: r.Start.UnixMilli(), End: r.End.UnixMilli(),
		Namespace: r.Target.Namespace, Object: r.Target.Name, Lease: r.Target.IsLock(r.UserAgent), Client: r.Client(), Address: r.Address,
		Failure: r.Failure, Estimated: r.Estimated(), TraceID: pcommon.TraceID(r.TraceID).String(), Lines: newPageLines(r.Lines),
	}
	offset := func(t time.Time) int64 { return t.Sub(r.Start).Milliseconds() }
	depthOfChildren := map[[8]byte]int{}
	for _, span := range r.Spans {
		depth := depthOfChildren[span.Parent]
		depthOfChildren[span.ID] = depth + 1
		out.Spans = append(out.Spans, pageSpan{span.Name, offset(span.Start), offset(span.End), depth, span.Failure})
	}
	for _, total := range r.Totals {
		out.Totals = append(out.Totals, pageTotal{total.Name, total.Length.Milliseconds()})
	}
	return out
}
