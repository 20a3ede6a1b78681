package detect

import (
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/incident/traffic"
	"github.com/klogtrace/klogtrace/internal/problem"
)

const (
	// A burst is at least minBurst failed requests or error lines, each close to the one before.
	minBurst             = 5
	failureGap, errorGap = 5 * time.Second, 10 * time.Second
	// maxMembers bounds the etcd members whose nodes are remembered.
	maxMembers = 256
	// MaxSubjects bounds the webhooks and the failing resources that are told apart at one time. The rest count as one, with no name.
	MaxSubjects = 256
)

// Detector counts one cluster's evidence into spells. It expects that in order of time, and copes with what is late.
type Detector struct {
	// Servers has the traffic beside which requests are judged.
	Servers traffic.Servers
	// Silent has those of which nothing comes now.
	Silent map[*evidence.Writer]Hush

	full     func()
	subjects map[string]time.Time

	// Changes are the latest, in order of time.
	Changes []evidence.Change

	spells  spells
	crowds  map[key]*crowd
	habits  map[loopKey]*habit
	members map[string]string
}

// New returns a Detector that has seen nothing, and calls full whenever it has no room for a name.
func New(full func()) *Detector {
	return &Detector{
		full: full, subjects: map[string]time.Time{},
		spells: spells{}, crowds: map[key]*crowd{}, habits: map[loopKey]*habit{}, members: map[string]string{},
	}
}

// AddRequest takes one that was slow or failed. For a lease, retryGap is how soon after a failure its client asks again.
func (d *Detector) AddRequest(r *evidence.Request, retryGap time.Duration, now time.Time) {
	if isInLoop := d.addObstructed(r, now); !isInLoop {
		d.addToCrowd(r, retryGap, now)
	}
	d.addList(r, now)
	d.addStorageWait(r, now)
	d.addAbandoned(r, now)
}

// signGaps has the kinds of sign that detectors read, and how far apart two of one spell can lie.
var signGaps = map[evidence.SignKind]time.Duration{
	evidence.EtcdError: errorGap, evidence.EtcdNoSpace: errorGap, evidence.EtcdNoLeader: errorGap, evidence.EtcdLeaderChanged: errorGap,
	evidence.SlowSync: errorGap, evidence.SlowApply: errorGap, evidence.SlowSQL: errorGap,
	evidence.EtcdCallExpired: evidence.Skew, evidence.ProbeExpired: evidence.Skew,
	evidence.WebhookFailed: errorGap, evidence.WebhookAudited: errorGap, evidence.WebhookBlamed: errorGap,
	evidence.LeaderLost: 0, evidence.LeaderElected: 0, evidence.EtcdStopping: 0,
	evidence.ServerStarted: evidence.ShortestHole, evidence.ServerStopping: errorGap, evidence.OwnWatchesEnded: 0, evidence.Exited: evidence.Skew,
	evidence.EtcdStarted: 0, evidence.LateHeartbeat: errorGap, evidence.LeaseEdited: time.Minute,
}

// AddSign takes any sign.
func (d *Detector) AddSign(s *evidence.Sign, now time.Time) {
	if s.Member != "" && len(d.members) < maxMembers {
		d.members[s.Member] = s.Writer.Label()
	}
	if s.Change != nil {
		d.addChange(s)
	}
	gap, isRead := signGaps[s.Kind]
	if known := problem.Named(s.Problem); known != nil {
		gap, isRead = known.Pause, true
	}
	if isRead {
		d.spells.extend(key{of: signs, sign: s.Kind, writer: s.Writer, subject: d.subject(s.Name, now), problem: s.Problem}, s.Period, gap, now).addSign(s)
	}
}

func (d *Detector) subject(name string, now time.Time) string {
	if _, isKnown := d.subjects[name]; !isKnown && len(d.subjects) >= MaxSubjects {
		d.full()
		return ""
	}
	d.subjects[name] = now
	return name
}

// Trim lets go of the spells that are settled, and of those that have gained nothing since that time.
func (d *Detector) Trim(before time.Time) {
	d.spells.drop(func(s *spell) bool { return s.isSettled || s.noticed.Before(before) })
}

// Expire lets go of what no later request can continue.
func (d *Detector) Expire(now time.Time) {
	maps.DeleteFunc(d.subjects, func(_ string, noticed time.Time) bool { return now.Sub(noticed) > 2*evidence.LongestRequest })
	maps.DeleteFunc(d.habits, func(_ loopKey, h *habit) bool { return now.Sub(h.noticed) > 2*evidence.LongestRequest })
	maps.DeleteFunc(d.crowds, func(_ key, c *crowd) bool { return c.expire(now.Add(-2 * evidence.LongestRequest)) })
}

// scene is what the detectors read.
type scene struct {
	*Detector
	// all is in order of time.
	all []*spell
}

// detectors find the symptoms that need no lease. None reads what another has found.
var detectors = []func(*scene) []*Symptom{
	findFloods, findQueueing, findSlowSyncs, findSlowSQL, findNoSpace, findWebhooks, findOutages, findSilentServers, findStops,
	findStorageWaits, findStalls, findFailures, findLoops, findKnown, findExits, findHostStalls, findPausedHosts, findOverwrites,
}

// Symptoms returns those that are not settled. It can be called again when more has come.
func (d *Detector) Symptoms() (found []*Symptom) {
	s := &scene{d, d.spells.sorted()}
	for _, find := range detectors {
		found = append(found, find(s)...)
	}
	return found
}

func (s *scene) madeOf(m matter) []*spell {
	return pick.Where(s.all, func(part *spell) bool { return part.of == m })
}

func (s *scene) signs(kinds ...evidence.SignKind) []*spell {
	return ofKinds(s.all, kinds...)
}

func ofKinds(parts []*spell, kinds ...evidence.SignKind) []*spell {
	return pick.Where(parts, func(part *spell) bool { return part.of == signs && slices.Contains(kinds, part.sign) })
}

// obstructedBy leaves out the loops.
func (s *scene) obstructedBy(obstacle evidence.Obstacle) []*spell {
	return pick.Where(s.all, func(part *spell) bool {
		return part.of == obstructed && part.obstacle == obstacle && !part.habit.isLoop()
	})
}

func near(parts []*spell, p evidence.Period, gap time.Duration) []*spell {
	return pick.Where(parts, func(part *spell) bool { return part.Near(p, gap) })
}

func writerOf(part *spell) *evidence.Writer {
	return part.writer
}
