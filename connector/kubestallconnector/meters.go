package kubestallconnector

import (
	"cmp"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/stall"
)

// maxResources bounds the values of kube.api.resource for one server, since any client can make one up.
const maxResources, otherResource = 64, "other"

var durationBounds = []float64{1, 2, 5, 10, 15, 30, 60, 120}

// labels are the one or two attribute values of a series.
type labels [2]string

// meter holds one server's cumulative sums.
type meter struct {
	server  *stall.Server
	since   time.Time
	changed bool

	stalls, verdicts, slow, failed map[labels]int64
	lengths                        map[string]*histogram
	resources                      map[string]bool
}

type histogram struct {
	buckets []uint64
	count   uint64
	sum     float64
}

// newMeter starts the series that alerts use at zero, since Prometheus cannot see the rise of one that starts at one.
func newMeter(server *stall.Server) *meter {
	m := &meter{
		server: server, since: time.Now(), changed: true, lengths: map[string]*histogram{}, resources: map[string]bool{"leases": true},
		stalls: map[labels]int64{}, verdicts: map[labels]int64{}, slow: map[labels]int64{},
		failed: map[labels]int64{{"leases", "storage"}: 0, {"leases", stall.Unknown}: 0},
	}
	for _, cause := range []string{stall.CauseStorage, stall.CauseWebhook, stall.Unknown} {
		m.stalls[labels{cause}] = 0
		m.lengths[cause] = &histogram{buckets: make([]uint64, len(durationBounds)+1)}
	}
	for _, verdict := range stall.Verdicts {
		for _, purpose := range []string{apipath.LeaderElection, apipath.NodeHeartbeat, apipath.APIServerIdentity} {
			m.verdicts[labels{verdict, purpose}] = 0
		}
	}
	return m
}

// meters follows the analyzer's servers.
type meters struct {
	byServer map[*stall.Server]*meter
}

func newMeters() *meters {
	return &meters{byServer: map[*stall.Server]*meter{}}
}

func (ms *meters) of(server *stall.Server) *meter {
	if ms.byServer[server] == nil {
		ms.byServer[server] = newMeter(server)
	}
	return ms.byServer[server]
}

func (ms *meters) addFinding(f stall.Finding) {
	m := ms.of(f.Server)
	m.changed = true
	if f.Stall != nil {
		m.stalls[labels{f.Stall.Cause.Kind}]++
		h, seconds := m.lengths[f.Stall.Cause.Kind], f.Stall.End.Sub(f.Stall.Start).Seconds()
		bucket, _ := slices.BinarySearch(durationBounds, seconds)
		h.buckets[bucket]++
		h.count, h.sum = h.count+1, h.sum+seconds
	}
	for _, lease := range f.Leases() {
		m.verdicts[labels{lease.Verdict, lease.Purpose}]++
	}
}

func (ms *meters) addSlow(server *stall.Server, r *stall.Request) {
	m := ms.of(server)
	m.count(m.slow, r)
}

func (ms *meters) addFailed(server *stall.Server, r *stall.Request) {
	m := ms.of(server)
	m.count(m.failed, r)
}

func (m *meter) count(series map[labels]int64, r *stall.Request) {
	resource := cmp.Or(r.Target.Resource, stall.Unknown)
	if !m.resources[resource] && len(m.resources) >= maxResources {
		resource = otherResource
	} else {
		m.resources[resource] = true
	}
	series[labels{resource, r.Phase()}]++
	m.changed = true
}

// track keeps a meter for each of servers and no other. It returns those that changed, or all.
func (ms *meters) track(servers []*stall.Server, all bool) (due []*meter) {
	current := make(map[*stall.Server]*meter, len(servers))
	for _, server := range servers {
		current[server] = ms.of(server)
	}
	for _, m := range ms.byServer {
		if all || m.changed {
			due = append(due, m)
		}
		m.changed = false
	}
	ms.byServer = current
	return due
}
