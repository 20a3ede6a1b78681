package kubestallconnector

import (
	"cmp"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// maxResources bounds the values of kube.api.resource for one server, since any client can make one up.
const maxResources, otherResource = 64, "other"

var durationBounds = []float64{1, 2, 5, 10, 15, 30, 60, 120}

// labels are the attribute values of a series.
type labels [3]string

// meter holds one server's cumulative sums.
type meter struct {
	// server and resource are those of its first line, so that its series stay the same.
	server   string
	resource pcommon.Resource
	since    time.Time
	cluster  string
	// changed asks for its findings' series to go out at once, and counted for those of its traffic to go out soon.
	changed, counted bool
	// shown is false for all but a server.
	shown bool
	// stalled says that the server is in a stall now.
	stalled bool

	stalls, verdicts, slow, failed, records map[labels]int64
	lengths                                 map[string]*histogram
	resources                               map[string]bool
}

type histogram struct {
	buckets []uint64
	count   uint64
	sum     float64
}

// newMeter starts the series that alerts use at zero, since Prometheus cannot see the rise of one that starts at one.
func newMeter(server string, resource pcommon.Resource) *meter {
	m := &meter{
		server: server, resource: resource, since: time.Now(), changed: true, lengths: map[string]*histogram{}, resources: map[string]bool{"leases": true},
		stalls: map[labels]int64{}, verdicts: map[labels]int64{}, slow: map[labels]int64{}, records: map[labels]int64{},
		failed: map[labels]int64{{"leases", attr.PhaseStorage}: 0, {"leases", evidence.Unknown}: 0},
	}
	for _, cause := range explain.StallCauses {
		m.stalls[labels{cause}] = 0
		m.lengths[cause] = &histogram{buckets: make([]uint64, len(durationBounds)+1)}
	}
	for _, verdict := range explain.StallVerdicts {
		for _, purpose := range []string{apipath.LeaderElection, apipath.NodeHeartbeat, apipath.APIServerIdentity} {
			m.verdicts[labels{verdict, purpose}] = 0
		}
	}
	return m
}

// meters holds a meter for each of the analysis's writers, by id.
type meters map[string]*meter

// meet gives the evidence's source a meter.
func (ms meters) meet(e *evidence.Batch, resource pcommon.Resource) {
	m := ms[e.Source.ID]
	if m == nil {
		m = newMeter(e.Source.Title, resource)
		m.shown, m.cluster, ms[e.Source.ID] = e.Source.IsServer(), e.Source.Cluster, m
	}
	if e.Source.IsServer() {
		m.countRecords(e)
	}
}

// countRecords starts a log's series with its first line, so that a log which was never given does not pass for a silent one.
func (m *meter) countRecords(e *evidence.Batch) {
	m.counted = true
	if !e.Logged().IsZero() && !e.IsAuditLog() {
		m.records[labels{attr.KindAPIServer}] += int64(e.Records - e.Events)
	}
	if e.Events > 0 {
		m.records[labels{attr.KindAudit}] += int64(e.Events)
	}
}

// of returns the writer's meter. An open incident can outlive a writer that was forgotten, whose resource is then gone.
func (ms meters) of(w *evidence.Writer) *meter {
	if ms[w.ID] == nil {
		ms[w.ID] = newMeter(w.Title, pcommon.NewResource())
	}
	return ms[w.ID]
}

func (m *meter) addFinding(f finding) {
	m.changed, m.shown = true, true
	if f.stall != nil && !f.continues {
		m.stalls[labels{f.whole.StallCause()}]++
		h, seconds := m.lengths[f.whole.StallCause()], f.stall.Duration().Seconds()
		bucket, _ := slices.BinarySearch(durationBounds, seconds)
		h.buckets[bucket]++
		h.count++
		h.sum += seconds
	}
	countVerdicts(m.verdicts, f)
}

func countVerdicts(counts map[labels]int64, f finding) {
	for _, g := range f.leases {
		counts[labels{explain.StallVerdict(g), g.Purpose()}]++
	}
}

func (ms meters) addRequest(r *evidence.Request) {
	if r.IsInternal() {
		return
	}
	m := ms.of(r.Writer)
	if r.IsSlow() {
		m.count(m.slow, r)
	}
	if r.Failure != "" {
		m.count(m.failed, r)
	}
}

func (m *meter) count(series map[labels]int64, r *evidence.Request) {
	resource := cmp.Or(r.Target.Resource, evidence.Unknown)
	if !m.resources[resource] && len(m.resources) >= maxResources {
		resource = otherResource
	} else {
		m.resources[resource] = true
	}
	series[labels{resource, r.Phase()}]++
	m.counted = true
}

// reading is a meter that is due to go out. Its gauge always does, and the flags say what else.
type reading struct {
	*meter
	withFindings, withTraffic bool
}

// track returns the meters that are due, and then keeps only those whose writers are tracked.
func (ms meters) track(isTracked func(cluster, id string) bool, stalled map[string]bool, refresh, traffic bool) (due []reading) {
	for id, m := range ms {
		r := reading{meter: m, withFindings: refresh || m.changed, withTraffic: refresh || m.changed || traffic && m.counted}
		turned := m.stalled != stalled[id]
		m.stalled = stalled[id]
		if m.shown && (turned || r.withTraffic) {
			due = append(due, r)
			m.changed, m.counted = false, m.counted && !r.withTraffic
		}
		if !isTracked(m.cluster, id) {
			delete(ms, id)
		}
	}
	return due
}
