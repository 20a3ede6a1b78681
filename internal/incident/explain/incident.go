package explain

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
)

// Severities of an incident.
const (
	Minor    = "minor"
	Major    = "major"
	Critical = "critical"
)

// Severities lists them from mild to grave.
var Severities = []string{Minor, Major, Critical}

// ID is the same for the same input, saved or live.
type ID [16]byte

func (id ID) String() string {
	return hex.EncodeToString(id[:])
}

// Incident is one root, and all that followed from it.
type Incident struct {
	evidence.Period
	Diagnosis
	ID       ID
	Cluster  string
	Severity string
	// Symptom says in a few words what was felt.
	Symptom string
	// Servers are those that felt it.
	Servers          evidence.Writers
	Requests, Failed int
	// Leases has the worst gap of each, and the worst hit first.
	Leases []*lease.Gap
	// Harm says what it did, and Chain is its story in order of time.
	Harm  []evidence.Claim
	Chain []Step
	// Changes are the writes before it that bear on its cause, the likeliest first.
	Changes []evidence.Change
	// Rescues has the renew deadline that would have kept a lease, by its name, where one would.
	Rescues map[string]time.Duration
	// Links are some of the requests that it hit, failures first.
	Links []evidence.Link
	// Overlaps are the other incidents of its time.
	Overlaps []ID
	// Stalls are each server's view of it.
	Stalls []*Stall
	// Noticed is the analysis's time when the last of its evidence came.
	Noticed time.Time
}

// Step is one event of a story.
type Step struct {
	Time time.Time
	evidence.Claim
}

// Stall is one server's view of an incident.
type Stall struct {
	*detect.Stall
	// Leases are those that it kept waiting, the worst hit first.
	Leases []*lease.Gap
	// Noticed is as that of an incident.
	Noticed time.Time
}

// StallVerdicts are those that one server's view can have.
var StallVerdicts = lease.Verdicts[:3]

// StallVerdict is the gap's verdict in that view.
func StallVerdict(g *lease.Gap) string {
	if g.IsLost() {
		return lease.LikelyLost
	}
	return g.Verdict()
}

// Headline is the incident in one sentence.
func (i *Incident) Headline() string {
	return strings.ToUpper(i.Symptom[:1]) + i.Symptom[1:] + ". Likely cause: " + i.Label() + "."
}

// Claims returns all that is said of it: why it happened, and what it did.
func (i *Incident) Claims() []evidence.Claim {
	return slices.Concat(i.Evidence, i.Harm)
}

// ServerLabels names the servers that felt it. It never returns nil.
func (i *Incident) ServerLabels() []string {
	return pick.Names(i.Servers, (*evidence.Writer).Label)
}

// Lost returns the leases that were lost, or likely lost.
func (i *Incident) Lost() []*lease.Gap {
	return pick.Where(i.Leases, (*lease.Gap).IsLost)
}

// Gravity is what incidents are ranked by.
type Gravity struct {
	severity int
	// Lost counts the leases that were lost, or likely lost.
	Lost int
	// harm is the length in seconds, taken once for each lost lease, and once for the servers unless only a client was at fault.
	harm float64
}

// Gravity returns the incident's.
func (i *Incident) Gravity() Gravity {
	lost := len(i.Lost())
	victims := lost
	if !i.BlamesClient() {
		victims++
	}
	return Gravity{slices.Index(Severities, i.Severity), lost, i.Duration().Seconds() * float64(victims)}
}

// WorstFirst orders by severity, and then by harm.
func WorstFirst(a, b Gravity) int {
	return cmp.Or(b.severity-a.severity, cmp.Compare(b.harm, a.harm), b.Lost-a.Lost)
}

// worstOfEach keeps the worst gap of each lease, with the count of the requests of all, and sorts them worst first.
func worstOfEach(gaps []*lease.Gap) (worst []*lease.Gap) {
	for _, own := range pick.Groups(gaps, func(g *lease.Gap) [2]string { return [2]string{g.Lease.Namespace, g.Lease.Name} }) {
		kept := slices.MinFunc(own, lease.WorstFirst)
		if len(own) > 1 {
			kept = new(*kept)
			kept.Tries.Count, kept.Tries.Failed = 0, 0
			for _, g := range own {
				kept.Tries.Count, kept.Tries.Failed = kept.Tries.Count+g.Tries.Count, kept.Tries.Failed+g.Tries.Failed
			}
		}
		worst = append(worst, kept)
	}
	slices.SortFunc(worst, lease.WorstFirst)
	return worst
}
