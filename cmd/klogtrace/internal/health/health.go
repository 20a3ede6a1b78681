// Package health says what in a control plane is closest to breaking, and what has got worse.
package health

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// Health is what some logs show. Its JSON's keys are fixed, and no list is null.
type Health struct {
	Start time.Time `json:"start,omitzero"`
	End   time.Time `json:"end,omitzero"`
	// Warnings are what needs a look. Worse is set only against a baseline.
	Warnings   []string `json:"warnings"`
	Worse      []string `json:"worse,omitzero"`
	BlindSpots []string `json:"blind_spots"`
	// Each list has the worst first.
	Leases   []Lease   `json:"leases"`
	Etcd     []Member  `json:"etcd"`
	Clients  []Client  `json:"clients"`
	Webhooks []Webhook `json:"webhooks"`
	// OnlySlow says that no log has the ordinary requests.
	OnlySlow bool `json:"only_slow"`

	// kinds has the lengths of each verb and resource.
	kinds map[string]*lengths
	// served is the time that the logs of requests cover.
	served evidence.Period
}

// Lease is how near one came to its deadline. A handover is no gap.
type Lease struct {
	Namespace  string    `json:"namespace"`
	Name       string    `json:"name"`
	Deadline   float64   `json:"deadline_seconds"`
	LongestGap float64   `json:"longest_gap_seconds"`
	At         time.Time `json:"longest_gap_start"`
	Headroom   float64   `json:"headroom"`
}

// FullName is NAMESPACE/NAME.
func (l Lease) FullName() string {
	return l.Namespace + "/" + l.Name
}

// Member is one of etcd, or kine. Its plots count the lines in equal parts of the whole time.
type Member struct {
	Name        string  `json:"name"`
	SlowSyncs   int     `json:"slow_syncs"`
	SlowestSync float64 `json:"slowest_sync_seconds"`
	SyncPlot    []int   `json:"slow_syncs_over_time"`
	// An apply is slow from 100 ms, which is when etcd logs it.
	SlowApplies  int     `json:"slow_applies"`
	SlowestApply float64 `json:"slowest_apply_seconds"`
	ApplyPlot    []int   `json:"slow_applies_over_time"`
}

// Client sums up one's requests, streams aside.
type Client struct {
	Name     string  `json:"name"`
	Requests int     `json:"requests"`
	Rate     float64 `json:"requests_per_second"`
	Total    float64 `json:"total_seconds"`
	Slow     int     `json:"slow_requests"`
	Failed   int     `json:"failed_requests"`
	Plot     []int   `json:"requests_over_time"`
}

// Webhook sums up the calls that were slow or failed, since no log has the others.
type Webhook struct {
	Name      string  `json:"name"`
	SlowCalls int     `json:"slow_calls"`
	Slowest   float64 `json:"slowest_seconds"`
	Failures  int     `json:"failures"`
}

func seconds(d time.Duration) float64 {
	return float64(d.Milliseconds()) / 1000
}

func (h *Health) length() time.Duration {
	return max(h.End.Sub(h.Start), time.Second)
}
