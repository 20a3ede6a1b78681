package report

import (
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/health"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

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
	// IsCut says that Requests lacks some, which Clients and Resources still count.
	IsCut     bool    `json:"isCut"`
	Clients   []Tally `json:"clients"`
	Resources []Tally `json:"resources"`

	Recurrences []Recurrence `json:"recurrences"`
	Standing    []pageClaim  `json:"standing"`
	Planned     []pageClaim  `json:"planned"`
	Health      *pageHealth  `json:"health"`
}

// pageHealth has the first rows of each list.
type pageHealth struct {
	health.Health
	Headline string `json:"headline"`
}

type pageRequest struct {
	Server string `json:"server"`
	Name   string `json:"name"`
	Start  int64  `json:"start"`
	End    int64  `json:"end"`
	// Took is in nanoseconds, so that sums are those of the JSON.
	Took      time.Duration `json:"took"`
	Resource  string        `json:"resource"`
	Webhook   string        `json:"webhook,omitempty"`
	Namespace string        `json:"namespace"`
	Object    string        `json:"object"`
	Lease     bool          `json:"lease,omitempty"`
	Client    string        `json:"client"`
	Address   string        `json:"address,omitempty"`
	Failure   string        `json:"failure,omitempty"`
	Estimated bool          `json:"estimated,omitempty"`
	TraceID   string        `json:"trace,omitempty"`
	Spans     []pageSpan    `json:"spans,omitempty"`
	Totals    []pageTotal   `json:"totals,omitempty"`
	Lines     []*pageLine   `json:"lines,omitempty"`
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
	marks := r.marks.list(r.found.worst)
	data = pageData{
		Start: max(r.Summary.Start.UnixMilli(), 0), End: max(r.Summary.End.UnixMilli(), 0),
		Lanes: fit(left, pageListBytes, r.lanes), Marks: fit(left, pageMarkBytes, marks), Webhooks: fit(left, pageListBytes, r.Webhooks),
		Clients: fit(left, pageListBytes, r.Clients), Resources: fit(left, pageListBytes, r.Resources),
		Recurrences: fit(left, pageListBytes, r.Recurrences), Standing: fit(left, pageClaimBytes, r.pageStanding()),
		Planned: fit(left, pageClaimBytes, newPageSteps(r.Planned)), Health: r.pageHealth(left),
	}
	var leases, shownLeases int
	data.Incidents, shownLeases = r.pageIncidents(left)
	for _, f := range r.found.worst[:len(data.Incidents)] {
		leases += f.leases
	}
	data.Requests = r.pageRequests(left)
	data.IsCut = len(data.Requests) < r.shown.count

	if more := r.shown.count - len(data.Requests); more > 0 {
		leftOut = append(leftOut, fmt.Sprintf("The timeline and the list leave out %d of %d requests. They keep failures first, "+
			"then those for leases, then the slowest. Verdicts count them all, and so do the totals of the whole log.", more, r.shown.count))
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
	for _, list := range []struct {
		of         string
		all, shown int
	}{
		{"webhooks", len(r.Webhooks), len(data.Webhooks)},
		{"causes that recur", len(r.Recurrences), len(data.Recurrences)},
		{"standing problems", len(r.Standing), len(data.Standing)},
		{"pieces of planned work", len(r.Planned), len(data.Planned)},
	} {
		if more := list.all - list.shown; more > 0 {
			leftOut = append(leftOut, fmt.Sprintf("The page leaves out %d of %d %s. --format json has them all.", more, list.all, list.of))
		}
	}
	return data, leftOut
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

func (r *Report) pageStanding() (claims []pageClaim) {
	for _, p := range r.Standing {
		claim := evidence.Claim{Says: p.Says}
		for _, l := range p.Lines {
			claim.Lines = append(claim.Lines, evidence.Line{File: l.File, Number: l.Number, Time: l.Time.Time, Text: l.Text})
		}
		claims = append(claims, newPageClaim(claim))
	}
	return claims
}

// pageHealth is nil beside an incident, which then is the answer.
func (r *Report) pageHealth(left *room) *pageHealth {
	if r.Health == nil || r.found.count > 0 {
		return nil
	}
	h := r.Health
	return &pageHealth{Headline: h.Headline(), Health: health.Health{
		Start: h.Start, End: h.End, Warnings: fit(left, pageListBytes, h.Warnings),
		Leases: fit(left, pageListBytes, h.Leases), Etcd: fit(left, pageListBytes, h.Etcd), Clients: fit(left, pageListBytes, h.Clients),
	}}
}

func newPageRequest(r *evidence.Request) pageRequest {
	out := pageRequest{
		Server: r.Writer.Label(), Name: r.Name, Start: r.Start.UnixMilli(), End: r.End.UnixMilli(),
		Took: r.Duration(), Resource: r.Resource(), Webhook: r.Webhook,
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
