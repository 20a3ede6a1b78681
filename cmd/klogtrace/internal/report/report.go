// Package report gathers the analysis of saved logs, and writes it as text, Markdown, JSON or HTML.
package report

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/health"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/window"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
)

// Outcomes of a report.
const (
	OutcomeIncident     = "incident"
	OutcomeClear        = "clear"
	OutcomeInconclusive = "inconclusive"
)

// Report is what was found. Close releases it.
type Report struct {
	// watched is the time that a clear outcome holds for.
	watched evidence.Period
	// Outcome is "incident", "clear" or "inconclusive". BlindSpots say what the input could not show.
	Outcome    string
	BlindSpots []string
	// CouldHide says that the input could hide an incident, beside any that was found.
	CouldHide bool
	// Unjudged says why some evidence was lost, if any was.
	Unjudged error
	Summary  Summary
	Logs     []Log
	// These two are set only if the options ask for them.
	Lease  *LeaseHistory
	Health *health.Health

	Recurrences []Recurrence
	// Standing are faults that go on all the time, and belong to no incident.
	Standing []StandingProblem
	// Planned is the work that was done in order.
	Planned            []explain.Step
	morePlanned        int
	Webhooks           []Webhook
	Clients, Resources []Tally

	// found has the incidents for a person, and listing for the JSON.
	found   findings
	listing listing
	// shown, lanes and marks are for the HTML page.
	shown shownRequests
	lanes []pageLane
	marks marks

	window          window.Window
	redacted, brief bool
}

// Close releases the report's temporary file, if it has one.
func (r *Report) Close() error {
	return r.listing.spool.Close()
}

// Summary describes the input.
type Summary struct {
	Servers        []string `json:"servers"`
	Start          Time     `json:"start,omitzero"`
	End            Time     `json:"end,omitzero"`
	Records        int64    `json:"records"`
	Blocks         int64    `json:"blocks"`
	SlowRequests   int      `json:"slow_requests"`
	FailedRequests int      `json:"failed_requests"`
}

// Stall is one server's view of an incident.
type Stall struct {
	Server   string   `json:"server"`
	Start    Time     `json:"start"`
	End      Time     `json:"end"`
	Duration Seconds  `json:"duration_seconds"`
	Cause    string   `json:"cause"`
	Webhook  string   `json:"webhook,omitempty"`
	Evidence []string `json:"evidence"`
	// Estimated says that it is known from time-out lines alone.
	Estimated  bool     `json:"estimated"`
	Requests   int      `json:"requests"`
	Failed     int      `json:"failed_requests"`
	Namespaces []string `json:"namespaces"`
	Clients    []string `json:"clients"`
	Leases     []Lease  `json:"leases"`
}

// Lease is the worst stretch of one lease.
type Lease struct {
	Server         string   `json:"server"`
	Namespace      string   `json:"namespace"`
	Name           string   `json:"name"`
	Purpose        string   `json:"purpose"`
	Verdict        string   `json:"verdict"`
	Since          Time     `json:"since"`
	Unanswered     Seconds  `json:"unanswered_seconds"`
	Deadline       Seconds  `json:"deadline_seconds"`
	DeadlineSource string   `json:"deadline_source"`
	Why            string   `json:"why,omitempty"`
	Clients        []string `json:"clients"`
	Addresses      []string `json:"addresses"`
	Requests       int      `json:"requests"`
	Failed         int      `json:"failed_requests"`
}

// Webhook sums up one that was slow, failed or said no.
type Webhook struct {
	Name       string  `json:"name"`
	SlowCalls  int     `json:"slow_calls"`
	Slowest    Seconds `json:"slowest_seconds"`
	Failures   int     `json:"failures"`
	Rejections int     `json:"rejections"`
	LastError  string  `json:"last_error,omitempty"`

	// These count the same failures and slow calls in the audit log.
	audited, heldUp int
	// hung counts the calls that failed by taking too long.
	hung int
}

// Tally sums up the slow or failed requests of one client or resource.
type Tally struct {
	Name     string  `json:"name"`
	Requests int     `json:"requests"`
	Failed   int     `json:"failed_requests"`
	Total    Seconds `json:"total_seconds"`
	Slowest  Seconds `json:"slowest_seconds"`
}

// Time is written in UTC, to the millisecond.
type Time struct{ time.Time }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	return []byte(t.UTC().Format(`"2006-01-02T15:04:05.000Z"`)), nil
}

// Seconds is written as a number, to the millisecond.
type Seconds time.Duration

// MarshalJSON implements json.Marshaler.
func (s Seconds) MarshalJSON() ([]byte, error) {
	return json.Marshal(float64(time.Duration(s).Milliseconds()) / 1000)
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Seconds) UnmarshalJSON(text []byte) error {
	var seconds float64
	err := json.Unmarshal(text, &seconds)
	*s = Seconds(time.Duration(math.Round(seconds*1000)) * time.Millisecond)
	return err
}

func (s Seconds) String() string {
	return fmt.Sprintf("%.1f s", time.Duration(s).Seconds())
}

func newStall(s *explain.Stall, d *explain.Diagnosis) Stall {
	out := Stall{
		Server: s.Server.Name, Start: Time{s.Start}, End: Time{s.End}, Duration: Seconds(s.Duration()),
		Cause: d.StallCause(), Webhook: d.Webhook(), Evidence: d.Reasons(), Estimated: s.Estimated,
		Requests: s.Requests, Failed: s.Failed, Namespaces: s.Namespaces(), Clients: s.Clients(), Leases: []Lease{},
	}
	for _, g := range s.Leases {
		out.Leases = append(out.Leases, Lease{
			Server: s.Server.Name, Namespace: g.Lease.Namespace, Name: g.Lease.Name, Purpose: g.Purpose(), Verdict: explain.StallVerdict(g), Why: g.Why(),
			Since: Time{g.Unanswered().Start}, Unanswered: Seconds(g.Unanswered().Duration()), Deadline: Seconds(g.Deadline.Length), DeadlineSource: g.Deadline.Source,
			Clients: []string{g.Tries.Client}, Addresses: pick.Sorted(map[string]bool{g.Tries.Process.Address: true}), Requests: g.Tries.Count, Failed: g.Tries.Failed,
		})
	}
	return out
}
