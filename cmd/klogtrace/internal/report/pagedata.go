package report

import (
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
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

// pageData returns what fits into the room, and a sentence for each thing that it left out.
func (r *Report) pageData(left *room) (data pageData, leftOut []string) {
	marks := r.marks.list()
	data = pageData{
		Start: max(r.Summary.Start.UnixMilli(), 0), End: max(r.Summary.End.UnixMilli(), 0),
		Lanes: fit(left, pageListBytes, r.lanes), Marks: fit(left, pageMarkBytes, marks), Webhooks: fit(left, pageListBytes, r.Webhooks),
		Clients: fit(left, pageListBytes, r.Clients), Resources: fit(left, pageListBytes, r.Resources),
	}
	var leases, shownLeases int
	data.Incidents, shownLeases = r.pageIncidents(left)
	for _, f := range r.found.worst[:len(data.Incidents)] {
		leases += f.leases
	}
	data.Requests = r.pageRequests(left)

	if more := r.shown.count - len(data.Requests); more > 0 {
		leftOut = append(leftOut, fmt.Sprintf("The timeline and the list leave out %d of %d requests. They keep failures first, "+
			"then those for leases, then the slowest. Verdicts and totals count them all.", more, r.shown.count))
	}
	if len(data.Incidents) < r.found.count || shownLeases < leases {
		leftOut = append(leftOut, fmt.Sprintf("The page keeps the worst %d of %d incidents, and %d of their %d verdicts. --format json has them all.",
			len(data.Incidents), r.found.count, shownLeases, leases))
	}
	if r.marks.cut || len(data.Marks) < len(marks) {
		leftOut = append(leftOut, "The timeline leaves out the later of its many marks.")
	}
	if more := len(r.lanes) - len(data.Lanes); more > 0 {
		leftOut = append(leftOut, fmt.Sprintf("The timeline has no lane for %d servers and etcd members, unless it shows a request or a mark of theirs.", more))
	}
	if more := len(r.Webhooks) - len(data.Webhooks); more > 0 {
		leftOut = append(leftOut, fmt.Sprintf("The page leaves out %d of %d webhooks. --format json has them all.", more, len(r.Webhooks)))
	}
	return data, leftOut
}

// pageIncidents returns the worst that fit, and how many verdicts they have.
func (r *Report) pageIncidents(left *room) (incidents []pageIncident, leases int) {
	for _, f := range r.found.worst {
		incidents = append(incidents, newPageIncident(f))
	}
	incidents = fit(left, pageIncidentBytes, incidents)

	var verdicts []pageLease
	for _, f := range r.found.worst[:len(incidents)] {
		for _, l := range f.Leases[:min(len(f.Leases), maxPageLeases-len(verdicts))] {
			verdicts = append(verdicts, newPageLease(l))
		}
	}
	verdicts = fit(left, pageLeaseBytes, verdicts)
	for n := range incidents {
		own := min(len(r.found.worst[n].Leases), len(verdicts)-leases)
		incidents[n].Leases = verdicts[leases : leases+own]
		leases += own
	}
	return incidents, leases
}

// pageRequests returns those that matter most and fit, in order of time.
func (r *Report) pageRequests(left *room) []pageRequest {
	n := 0
	for n < len(r.shown.kept) && left.take(newPageRequest(r.shown.kept[n].Request)) {
		n++
	}
	requests := []pageRequest{}
	for _, s := range slices.SortedStableFunc(slices.Values(r.shown.kept[:n]), func(a, b shownRequest) int { return a.Start.Compare(b.Start) }) {
		requests = append(requests, newPageRequest(s.Request))
	}
	return requests
}

// newPageIncident leaves its leases empty.
func newPageIncident(f *finding) pageIncident {
	out := pageIncident{
		Start: f.Start.UnixMilli(), End: f.End.UnixMilli(), Severity: f.Severity, Symptom: f.Symptom, Cause: f.Label(), Culprits: culpritsOf(&f.Incident),
		Servers: f.ServerLabels(), Requests: f.Requests, Failed: f.Failed, Advice: append([]string{}, f.Advice...), Claims: []pageClaim{},
	}
	for _, c := range f.Claims() {
		out.Claims = append(out.Claims, pageClaim{c.Says, newPageLines(c.Lines)})
	}
	return out
}

// newPageLease draws the time between two renewals, where that is known.
func newPageLease(g *lease.Gap) pageLease {
	p := g.Period
	if !g.RenewedAgain.Time.IsZero() {
		p = g.Unrenewed
	}
	return pageLease{g.Lease.FullName(), g.Verdict(), g.Holder, g.Why(), p.Start.UnixMilli(), p.End.UnixMilli(), g.Deadline.Length.Milliseconds()}
}

func newPageLine(l evidence.Line) *pageLine {
	return &pageLine{l.File, l.Number, l.Time.UnixMilli(), l.Severity, l.Text}
}

func newPageLines(lines []evidence.Line) []*pageLine {
	out := []*pageLine{}
	for _, l := range lines {
		out = append(out, newPageLine(l))
	}
	return out
}

func newPageRequest(r *evidence.Request) pageRequest {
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
