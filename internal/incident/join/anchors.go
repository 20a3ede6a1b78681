package join

import (
	"maps"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

const (
	// A log keeps so many events of each kind, and so many times of one that recurs.
	maxAnchors, maxRecurrences = 256, 32
	// agreement is how closely the events that show one offset agree on it.
	agreement = 250 * time.Millisecond
	// zoneStep divides the offset of every time zone.
	zoneStep = 15 * time.Minute
	// longWait is one that is seldom a request's own doing.
	longWait = 3 * time.Second
)

// anchorKind is a kind of event that two logs show at the same moment.
type anchorKind uint8

const (
	oneRequest anchorKind = iota
	etcdElection
	// acquisition is a client's line that it has a lease, and its first write in an audit log.
	acquisition
	// endOfStall lets the requests of all servers go at once.
	endOfStall
)

// leastSupport is how many events of a kind show an offset. A member that was away learns of one election late, and the others recur.
var leastSupport = [...]int{oneRequest: 1, etcdElection: 2, acquisition: 3, endOfStall: 3}

// Anchors gathers the events by which a cluster's clocks are compared. Its zero value has none.
type Anchors struct {
	byClock map[evidence.Clock]map[anchorKind]*anchors
}

// anchors has the events whose keys end in at least so many zero bits. Two logs that leave some out then keep the same.
type anchors struct {
	times map[uint64][]time.Time
	zeros int
}

// AddRequest takes one sight.
func (a *Anchors) AddRequest(clock evidence.Clock, r *evidence.Request) {
	if r.TraceID != [16]byte{} && r.Seen != evidence.AsPart {
		a.add(clock, oneRequest, xxhash.Sum64(r.TraceID[:]), r.End)
	}
	if r.IsAudited() && r.Seen != evidence.AsPart && r.Failure == "" && r.Duration() >= longWait && !r.IsList() && !r.DeletesMany() && r.Obstacle() == evidence.Unnamed {
		a.add(clock, endOfStall, 0, r.End)
	}
}

// AddSign takes any sign.
func (a *Anchors) AddSign(clock evidence.Clock, s *evidence.Sign) {
	if s.Kind == evidence.LeaderElected && s.Term != "" {
		a.add(clock, etcdElection, xxhash.Sum64String(s.Term+" "+s.Name), s.End)
	}
	if s.Kind == evidence.ElectorAcquired {
		a.AddAcquisition(clock, s.Lease, s.End)
	}
}

// AddAcquisition takes the moment at which a client got a lease.
func (a *Anchors) AddAcquisition(clock evidence.Clock, lease apipath.Target, at time.Time) {
	a.add(clock, acquisition, xxhash.Sum64String(lease.FullName()), at)
}

// Forget lets go of a writer's events.
func (a *Anchors) Forget(w *evidence.Writer) {
	maps.DeleteFunc(a.byClock, func(clock evidence.Clock, _ map[anchorKind]*anchors) bool { return clock.Writer == w })
}

func (a *Anchors) add(clock evidence.Clock, kind anchorKind, key uint64, at time.Time) {
	if a.byClock == nil {
		a.byClock = map[evidence.Clock]map[anchorKind]*anchors{}
	}
	if a.byClock[clock] == nil {
		a.byClock[clock] = map[anchorKind]*anchors{}
	}
	pick.Entry(a.byClock[clock], kind).add(key, at)
}

func (own *anchors) add(key uint64, at time.Time) {
	if own.leavesOut(key, nil) {
		return
	}
	times := own.times[key]
	if slices.ContainsFunc(times, func(known time.Time) bool { return at.Sub(known).Abs() < time.Second }) {
		return
	}
	if own.times == nil {
		own.times = map[uint64][]time.Time{}
	}
	own.times[key] = append(times[max(len(times)+1-maxRecurrences, 0):], at)
	if len(own.times) > maxAnchors {
		own.zeros++
		maps.DeleteFunc(own.times, own.leavesOut)
	}
}

func (own *anchors) leavesOut(key uint64, _ []time.Time) bool {
	return key&(1<<own.zeros-1) != 0
}

// compare returns the offset that most of the events agree on.
func (kind anchorKind) compare(ours, theirs *anchors, from, to evidence.Clock) tie {
	if theirs == nil || kind == acquisition && (from.Stamp == evidence.InEvent) == (to.Stamp == evidence.InEvent) {
		return tie{}
	}
	var distances []time.Duration
	shared := 0
	for key, times := range ours.times {
		shared += min(len(times), len(theirs.times[key]))
		for _, our := range times {
			for _, their := range theirs.times[key] {
				distances = append(distances, their.Sub(our))
			}
		}
	}
	ahead, support := densest(distances)
	_, byChance := densest(pick.Where(distances, func(d time.Duration) bool { return (d - ahead).Abs() > evidence.Skew }))
	ahead = kind.rounded(ahead)
	isUnique := kind == oneRequest || kind == etcdElection
	standsOut := support*2 > shared || support > 2*byChance || isUnique && ahead == 0
	if !standsOut && byChance >= leastSupport[endOfStall] {
		return tie{} // among so many, some agree on any offset
	}
	isPlausible := ahead == 0 || ahead%zoneStep == 0 && (!isInUTC(from) || !isInUTC(to))
	return tie{from, to, ahead, support, standsOut && (isPlausible || support >= leastSupport[kind])}
}

// rounded makes a distance that of a time zone, or none, if two logs can differ from that by so little.
func (kind anchorKind) rounded(distance time.Duration) time.Duration {
	const farthestZone = 14 * time.Hour
	slack := evidence.Skew + agreement
	if kind == oneRequest {
		slack = SightsApart
	}
	if zone := distance.Round(zoneStep); (distance-zone).Abs() <= slack && zone.Abs() <= farthestZone {
		return zone
	}
	return distance
}

// densest returns the distance that most others agree with, and of two such the smaller.
func densest(distances []time.Duration) (best time.Duration, support int) {
	slices.Sort(distances)
	from := 0
	for to, distance := range distances {
		for distance-distances[from] > agreement {
			from++
		}
		middle, n := distances[(from+to)/2], to-from+1
		if n > support || n == support && middle.Abs() < best.Abs() {
			best, support = middle, n
		}
	}
	return best, support
}
